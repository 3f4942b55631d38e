//! Finds the few tubes that one step of a particle can cross.

use std::sync::LazyLock;

use crate::stt::geometry::{self, TUBE_RADIUS, Tube};

/// The longest step across the beam, in cm. It is also the side of a cell.
pub const STEP: f64 = 1.0;
const HALF_WIDTH: f64 = 42.0;
const SIDE: usize = (2.0 * HALF_WIDTH / STEP) as usize;
/// A skewed wire moves sideways along z, so the grid has slices.
const SLICE_LENGTH: f64 = 15.0;
const SLICES: usize = 10;
const FIRST_Z: f64 = -40.0;

static CELLS: LazyLock<Vec<Vec<&'static Tube>>> = LazyLock::new(cells);

/// Every tube that a step with this midpoint can cross.
pub fn near([x, y, z]: [f64; 3]) -> &'static [&'static Tube] {
    let slice = (((z - FIRST_Z) / SLICE_LENGTH) as usize).min(SLICES - 1);
    &CELLS[(slice * SIDE + place(y)) * SIDE + place(x)]
}

fn place(coordinate: f64) -> usize {
    (((coordinate + HALF_WIDTH) / STEP) as usize).min(SIDE - 1)
}

fn cells() -> Vec<Vec<&'static Tube>> {
    let mut cells = vec![Vec::new(); SLICES * SIDE * SIDE];
    for (slice, cells) in cells.chunks_mut(SIDE * SIDE).enumerate() {
        let z = FIRST_Z + (slice as f64 + 0.5) * SLICE_LENGTH;
        for tube in geometry::tubes() {
            let [x, y, _] = tube.wire_point(z - tube.centre[2]);
            let stray = if tube.skewed { 0.5 } else { 0.0 };
            // At its closest to the wire, a step is at right angles to the line that joins them.
            let reach = libm::hypot(TUBE_RADIUS, STEP / 2.0) + 0.05 + stray;
            for row in place(y - reach)..=place(y + reach) {
                (place(x - reach)..=place(x + reach))
                    .for_each(|column| cells[row * SIDE + column].push(tube));
            }
        }
    }
    cells
}
