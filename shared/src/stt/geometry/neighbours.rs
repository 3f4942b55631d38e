//! Which tubes are neighbours, by PandaRoot's rule: wires closer than a limit, in adjacent rows.

use super::{Tube, TubeId};

type Vector = [f64; 3];

pub fn lists(tubes: &[Tube]) -> Vec<Vec<TubeId>> {
    let rows: Vec<&[Tube]> = tubes.chunk_by(|a, b| (a.layer, a.sector) == (b.layer, b.sector)).collect();
    let mut lists = Vec::with_capacity(tubes.len());
    for row in &rows {
        let (layer, sector) = (row[0].layer, row[0].sector);
        let around = |at: u8| [Some(at), Some(at + 1), at.checked_sub(1)].into_iter().flatten();
        // The target pipe separates sectors 0 to 2 from sectors 3 to 5.
        let adjacent: Vec<&[Tube]> = around(layer)
            .flat_map(|layer| {
                around(sector).filter(|near| near / 3 == sector / 3).map(move |near| (layer, near))
            })
            .filter_map(|(layer, sector)| {
                rows.get(usize::from(layer) * super::SECTOR_COUNT + usize::from(sector))
            })
            .copied()
            .collect();
        for tube in *row {
            let near = adjacent.iter().copied().flatten().filter(|other| are_neighbours(tube, other));
            lists.push(near.map(|other| other.id).collect());
        }
    }
    lists
}

fn are_neighbours(a: &Tube, b: &Tube) -> bool {
    let limit: f64 = match (a.skewed, b.skewed) {
        (false, false) => 1.2,
        // The outer axial block stands further from the skewed layers than the inner one does.
        (true, false) | (false, true) if a.layer >= 11 => 1.5,
        _ => 1.3,
    };
    // A skewed wire strays under 4 cm from its middle, which rules most pairs out at once.
    let reach = limit + 4.0 * f64::from(u8::from(a.skewed) + u8::from(b.skewed));
    (0..2).all(|axis| (a.centre[axis] - b.centre[axis]).abs() < reach)
        && a.id != b.id
        && squared_wire_distance(a, b) < limit * limit
}

fn squared_wire_distance(a: &Tube, b: &Tube) -> f64 {
    let apart = minus(a.centre, b.centre);
    let (along_a, along_b) = (dot(apart, a.direction), dot(apart, b.direction));
    let cos = dot(a.direction, b.direction);
    let sin_squared = 1.0 - cos * cos;
    if sin_squared < 1e-9 {
        // Parallel wires count as endless.
        return dot(apart, apart) - along_a * along_a;
    }
    let between = |on_a: f64, on_b: f64| {
        let gap = minus(a.wire_point(on_a), b.wire_point(on_b));
        dot(gap, gap)
    };
    let (on_a, on_b) = ((cos * along_b - along_a) / sin_squared, (along_b - cos * along_a) / sin_squared);
    if on_a.abs() <= a.half_length && on_b.abs() <= b.half_length {
        between(on_a, on_b)
    } else {
        between(-a.half_length, -b.half_length).min(between(a.half_length, b.half_length))
    }
}

fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
