//! JSON Lines as warpmark writes them: an event a line, with one array for each property of its hits.

use serde::Deserialize;

use super::chunks::Chunk;
use crate::stt::files::read::{
    ReadError, ReadOptions, Reading,
    columns::Columns,
    intake::Piece,
    row::{Cell, Row},
};

const NAMES: [&str; 6] = ["tube", "isochrone", "particle", "px", "py", "pz"];

#[derive(Deserialize)]
struct Line {
    event: i64,
    #[serde(default)]
    format_version: u32,
    tubes: Vec<i64>,
    #[serde(default)]
    isochrones: Vec<Option<f64>>,
    #[serde(default)]
    particles: Vec<Option<i64>>,
    #[serde(default)]
    momenta: Vec<Option<[f64; 3]>>,
}

/// A hit of a line, with the columns of [`NAMES`].
impl Row for (&Line, usize) {
    fn whole(&self, column: usize) -> Cell<i64> {
        let &(line, hit) = self;
        Ok(if column == 0 { Some(line.tubes[hit]) } else { line.particles.get(hit).copied().flatten() })
    }

    fn real(&self, column: usize) -> Cell<f64> {
        let &(line, hit) = self;
        Ok(match column.checked_sub(3) {
            Some(axis) => line.momenta.get(hit).copied().flatten().map(|momentum| momentum[axis]),
            None => line.isochrones.get(hit).copied().flatten(),
        })
    }
}

pub fn parse(chunk: &Chunk, options: &ReadOptions) -> Reading<Piece> {
    let columns = Columns::find(NAMES.map(str::to_owned).into(), options, false)?;
    let mut piece = Piece::default();
    let mut offset = 0;
    for text in chunk.text.split_inclusive(|&byte| byte == b'\n') {
        let place = || format!("line {}", chunk.line_at(offset));
        if !text.trim_ascii().is_empty() {
            let line: Line = serde_json::from_slice(text.trim_ascii_end()).map_err(|cause| {
                ReadError::Bad(cause.to_string().replace("at line 1 column", "at column")).at(place())
            })?;
            ReadError::if_newer(line.format_version).map_err(|error| error.at(place()))?;
            let lengths = [line.isochrones.len(), line.particles.len(), line.momenta.len()];
            if lengths.iter().any(|&length| length != 0 && length != line.tubes.len()) {
                return Err(ReadError::bad("the arrays differ in length").at(place()));
            }
            piece.hits.open(line.event);
            for hit in 0..line.tubes.len() {
                let added = piece.add(&columns, &(&line, hit), line.event);
                added.map_err(|bad| bad.at(format_args!("{}, hit {}", place(), hit + 1), &columns))?;
            }
        }
        offset += text.len();
    }
    Ok(piece)
}
