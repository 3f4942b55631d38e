//! The table of tubes.

use serde::Serialize;

use super::{Column, Records, Values, column, json_lines};
use crate::stt::{TubeId, geometry::Tube};

#[derive(Clone, Copy, Debug, Default)]
pub struct Geometry(pub &'static [Tube]);

/// Adding zero turns -0 into 0.
fn rounded(value: f64) -> f32 {
    value as f32 + 0.0
}

impl Records for Geometry {
    const NAME: &str = "geometry";

    fn columns(&self) -> Vec<Column> {
        let small = |name, value: fn(&Tube) -> i32| column(name, Values::Small, self.0.iter().map(value));
        let real = |name, value: fn(&Tube) -> f64| {
            column(name, Values::Reals, self.0.iter().map(|tube| rounded(value(tube))))
        };
        let neighbours = |tube: &Tube| tube.id.neighbours().iter().map(|near| near.get().into()).collect();
        vec![
            small("id", |tube| tube.id.get().into()),
            small("layer", |tube| tube.layer.into()),
            small("sector", |tube| tube.sector.into()),
            real("x", |tube| tube.centre[0]),
            real("y", |tube| tube.centre[1]),
            real("z", |tube| tube.centre[2]),
            real("direction_x", |tube| tube.direction[0]),
            real("direction_y", |tube| tube.direction[1]),
            real("direction_z", |tube| tube.direction[2]),
            real("half_length", |tube| tube.half_length),
            column("skewed", Values::Flags, self.0.iter().map(|tube| tube.skewed)),
            column("neighbours", Values::Lists, self.0.iter().map(neighbours)),
        ]
    }

    fn json_lines(&self) -> Vec<u8> {
        #[derive(Serialize)]
        struct Line {
            id: TubeId,
            layer: u8,
            sector: u8,
            x: f32,
            y: f32,
            z: f32,
            direction: [f32; 3],
            half_length: f32,
            skewed: bool,
            neighbours: &'static [TubeId],
        }
        json_lines(self.0.iter().map(
            |&Tube { id, layer, sector, centre, direction, half_length, skewed }| {
                let ([x, y, z], direction) = [centre, direction].map(|vector| vector.map(rounded)).into();
                let (half_length, neighbours) = (half_length as f32, id.neighbours());
                Line { id, layer, sector, x, y, z, direction, half_length, skewed, neighbours }
            },
        ))
    }
}
