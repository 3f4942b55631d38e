//! Finds the few tubes that one step of a particle can cross.

use std::sync::LazyLock;

use crate::stt::geometry::{self, Tube};

/// The longest step across the beam, in cm. It is also the side of a cell.
pub const STEP: f64 = 1.0;
const HALF_WIDTH: f64 = 42.0;
const SIDE: usize = (2.0 * HALF_WIDTH / STEP) as usize;
/// A skewed wire moves sideways along z, so the grid has slices.
const SLICE_LENGTH: f64 = 15.0;
const SLICES: usize = 10;
const FIRST_Z: f64 = -40.0;
/// At its closest to the wire, a step is at right angles to the line that joins them. So its midpoint is
/// within the hypotenuse of a tube's radius and half a step; the rest allows for its curve.
const REACH: f64 = 0.8;

static GRID: LazyLock<Grid> = LazyLock::new(Grid::new);

/// Flat and narrow, because a step's time goes to waiting for these tables if they miss the cache.
struct Grid {
    /// Where each cell's tubes start in `members`, and where the last one's end.
    starts: Vec<u32>,
    members: Vec<u16>,
    /// Each wire's x and y at z = 0, and their slopes along z.
    wires: Vec<[f32; 4]>,
}

/// Every tube that a step with this midpoint can cross.
pub fn near([x, y, z]: [f64; 3]) -> impl Iterator<Item = &'static Tube> {
    let slice = (((z - FIRST_Z) / SLICE_LENGTH) as usize).min(SLICES - 1);
    let (cell, tubes) = (cell(slice, place(y), place(x)), geometry::tubes());
    let Grid { starts, members, wires } = &*GRID;
    let members = &members[starts[cell] as usize..starts[cell + 1] as usize];
    let [x, y, z] = [x as f32, y as f32, z as f32];
    // A bit for each member in reach, since a branch for each would be mispredicted.
    let mut in_reach = members.iter().rev().fold(0_u32, |bits, &index| {
        let [wire_x, wire_y, slope_x, slope_y] = wires[usize::from(index)];
        let (across, up) = (wire_x + slope_x * z - x, wire_y + slope_y * z - y);
        bits << 1 | u32::from(across * across + up * up < (REACH * REACH) as f32)
    });
    std::iter::from_fn(move || {
        let index = *members.get(in_reach.trailing_zeros() as usize)?;
        in_reach &= in_reach - 1;
        Some(&tubes[usize::from(index)])
    })
}

fn place(coordinate: f64) -> usize {
    (((coordinate + HALF_WIDTH) / STEP) as usize).min(SIDE - 1)
}

fn cell(slice: usize, row: usize, column: usize) -> usize {
    (slice * SIDE + row) * SIDE + column
}

impl Grid {
    fn new() -> Self {
        let mut starts = vec![0; SLICES * SIDE * SIDE + 1];
        memberships(|cell, _| starts[cell + 1] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let (mut members, mut next) = (vec![0; starts[starts.len() - 1] as usize], starts.clone());
        memberships(|cell, tube| {
            members[next[cell] as usize] = tube.id.index() as u16;
            next[cell] += 1;
        });
        let wire = |tube: &Tube| {
            let ([x, y, z], [along_x, along_y, along_z]) = (tube.centre, tube.direction);
            let (slope_x, slope_y) = (along_x / along_z, along_y / along_z);
            [x - slope_x * z, y - slope_y * z, slope_x, slope_y].map(|part| part as f32)
        };
        Self { starts, members, wires: geometry::tubes().iter().map(wire).collect() }
    }
}

/// Gives each cell with each tube that a step from it can reach.
fn memberships(mut member: impl FnMut(usize, &Tube)) {
    for slice in 0..SLICES {
        let z = FIRST_Z + (slice as f64 + 0.5) * SLICE_LENGTH;
        for tube in geometry::tubes() {
            let [x, y, _] = tube.wire_point(z - tube.centre[2]);
            // A skewed wire strays from there within the slice, and along the step.
            let [across, up] = [0, 1].map(|axis| REACH + 0.6 * SLICE_LENGTH * tube.direction[axis].abs());
            for row in place(y - up)..=place(y + up) {
                (place(x - across)..=place(x + across))
                    .for_each(|column| member(cell(slice, row, column), tube));
            }
        }
    }
}
