//! Where the tubes lie. Each sector is one side of a hexagon, filled with straight rows.

use std::ops::Range;

use super::{LAYER_COUNT, SECTOR_COUNT, Tube, TubeId};

const PITCH: f64 = 1.01;
/// The distance between close-packed rows: √3/2 of the pitch.
const ROW_SPACING: f64 = PITCH * 0.866_025_403_784_438_6;
const CENTRE_Z: f64 = 35.0;
const FULL_HALF_LENGTH: f64 = 75.0;
const SKEWED_LAYERS: Range<usize> = 8..16;
const SKEW_DEGREES: f64 = 3.0;
/// From the outer row of one skewed double layer to the inner row of the next.
const DOUBLE_LAYER_GAP: f64 = 1.254;
const PIPE_CLEARANCE: f64 = 2.1;
/// The round outer wall limits the rows of the last six layers to this many tubes.
const RIM_WIDTHS: [u8; 6] = [38, 33, 30, 25, 18, 9];

/// A sector's place in its half of the detector. The target pipe runs between the halves.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    AfterPipe,
    Middle,
    BeforePipe,
}

/// A wire in its sector's frame.
struct Wire {
    /// The row's distance from the beam.
    depth: f64,
    /// The position along the row, from the sector's middle.
    lateral: f64,
    z: f64,
    /// The sine of the tilt along the row.
    tilt: f64,
    half_length: f64,
}

/// Two skewed rows with the same tilt.
struct DoubleLayer {
    /// How far the shortened tubes end from the hexagon's corner.
    corner_margin: f64,
    /// The inner row's first wire and its number of full-length tubes, beside the pipe.
    beside_pipe: (f64, u8),
    /// The same, in a middle sector.
    middle: (f64, u8),
}

const DOUBLE_LAYERS: [DoubleLayer; 4] = [
    DoubleLayer { corner_margin: 0.700_300, beside_pipe: (-6.487_921, 16), middle: (-9.217_436, 19) },
    DoubleLayer { corner_margin: 0.711_077, beside_pipe: (-8.015_773, 19), middle: (-10.239_595, 21) },
    DoubleLayer { corner_margin: 0.700_300, beside_pipe: (-9.016_386, 21), middle: (-11.240_208, 24) },
    DoubleLayer { corner_margin: 0.711_077, beside_pipe: (-10.544_238, 24), middle: (-12.768_060, 26) },
];

pub fn tubes() -> Vec<Tube> {
    let mut tubes = Vec::new();
    for layer in 0..LAYER_COUNT {
        let skewed = SKEWED_LAYERS.contains(&layer);
        for sector in 0..SECTOR_COUNT {
            let side = [Side::AfterPipe, Side::Middle, Side::BeforePipe][sector % 3];
            let (sin, cos) = (120.0 + 60.0 * sector as f64).to_radians().sin_cos();
            for wire in if skewed { skewed_row(layer, side) } else { axial_row(layer, side) } {
                tubes.push(Tube {
                    id: TubeId(tubes.len() as u16 + 1),
                    layer: layer as u8,
                    sector: sector as u8,
                    centre: [
                        wire.depth * cos - wire.lateral * sin,
                        wire.depth * sin + wire.lateral * cos,
                        wire.z,
                    ],
                    direction: [-wire.tilt * sin, wire.tilt * cos, (1.0 - wire.tilt * wire.tilt).sqrt()],
                    half_length: wire.half_length,
                    skewed,
                });
            }
        }
    }
    tubes
}

/// Axial tubes sit on one hexagonal lattice. Positions here count half pitches.
fn axial_row(layer: usize, side: Side) -> Vec<Wire> {
    let ring = layer as i32 + if layer < SKEWED_LAYERS.start { 19 } else { 21 };
    let (first, last) = match side {
        Side::AfterPipe => (6 - ring, ring),
        Side::Middle => (2 - ring, ring - 2),
        Side::BeforePipe => (-ring, ring - 6),
    };
    let rim = layer.checked_sub(LAYER_COUNT - RIM_WIDTHS.len());
    let reach = rim.map_or(ring, |rim| i32::from(RIM_WIDTHS[rim]) - 1);
    let wire = |position| Wire {
        depth: f64::from(ring) * ROW_SPACING,
        lateral: f64::from(position) * PITCH / 2.0,
        z: CENTRE_Z,
        tilt: 0.0,
        half_length: FULL_HALF_LENGTH,
    };
    (first.max(-reach)..=last.min(reach)).step_by(2).map(wire).collect()
}

/// Full-length tubes, then pairs of ever shorter ones that fill the two wedges the tilt leaves.
fn skewed_row(layer: usize, side: Side) -> Vec<Wire> {
    let (pair, outer) = ((layer - SKEWED_LAYERS.start) / 2, (layer % 2) as f64);
    let double = &DOUBLE_LAYERS[pair];
    let (sin, cos) = SKEW_DEGREES.to_radians().sin_cos();
    let (corner_sin, corner_cos) = 30_f64.to_radians().sin_cos();
    let handedness = if pair % 2 == 0 { -1.0 } else { 1.0 };
    let spacing = PITCH / cos;
    let depth = (26.0 + outer) * ROW_SPACING + PITCH + pair as f64 * (ROW_SPACING + DOUBLE_LAYER_GAP);
    let (first, full) = if side == Side::Middle { double.middle } else { double.beside_pipe };
    let (first, full) = (first - outer * spacing / 2.0, full + outer as u8);
    let pipe_shift = if side == Side::BeforePipe { PIPE_CLEARANCE / corner_cos } else { 0.0 };

    // `shortened` is how far the wire's middle moves along it when one end is cut off.
    let wire = |lateral: f64, shortened: f64| Wire {
        depth,
        lateral: lateral + shortened * sin - pipe_shift,
        z: CENTRE_Z + handedness * shortened * cos,
        tilt: handedness * sin,
        half_length: FULL_HALF_LENGTH - shortened.abs(),
    };
    let lateral = |place: u8| first + f64::from(place) * spacing;
    let mut row: Vec<_> = (0..full).map(|place| wire(lateral(place), 0.0)).collect();
    let wall = depth * corner_sin / corner_cos - double.corner_margin;
    for place in full.. {
        let shortened = (FULL_HALF_LENGTH - (wall - lateral(place)) / sin) / 2.0;
        if shortened >= FULL_HALF_LENGTH {
            break;
        }
        let mirrored = lateral(place) - f64::from(2 * place + 1 - full) * PITCH;
        row.extend([wire(lateral(place), -shortened), wire(mirrored, shortened)]);
    }
    row
}
