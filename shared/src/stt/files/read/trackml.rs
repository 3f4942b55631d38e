//! TrackML's files of one event: `event0000000012-hits.csv`, and `-cells.csv` and `-truth.csv` beside it.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use super::{
    Detail, MAX_EVENT_HITS, ReadError, ReadOptions, Reading,
    columns::{Columns, Role, same_name},
    intake::{Intake, Piece},
    row::{BadCell, Cells},
    text::{Table, TextRow},
};
use crate::stt::files::batch::NO_PARTICLE;

const HITS: &str = "-hits.csv";
const EVENTS_IN_A_PIECE: usize = 32;
/// TrackML's particle id for noise.
const NOISE: i64 = 0;

/// The number in the name of a hits file.
pub fn event_of(path: &Path) -> Option<i64> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    name.strip_suffix(HITS)?.rsplit_once("event")?.1.trim_start_matches(['_', '-']).parse().ok()
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

pub fn read_folder(folder: &Path, intake: &mut Intake<'_>) -> Reading {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = name(&path).to_ascii_lowercase();
        if name.contains(HITS) && !name.starts_with('.') {
            let unnamed = || ReadError::Bad(format!("{name}: the name is not like event0000000012{HITS}"));
            files.push((event_of(&path).ok_or_else(unnamed)?, path));
        }
    }
    files.sort_unstable();
    if let Some([(event, first), (_, second)]) = files.array_windows().find(|[a, b]| a.0 == b.0) {
        return Err(ReadError::Bad(format!("{} and {} are both event {event}", name(first), name(second))));
    }
    if files.is_empty() {
        return Err(ReadError::Bad(format!(
            "the folder has no TrackML files, such as event0000000012{HITS}"
        )));
    }
    intake.meter.set_size(files.len() as u64);
    for (done, files) in (0..).step_by(EVENTS_IN_A_PIECE).zip(files.chunks(EVENTS_IN_A_PIECE)) {
        read_events(files.iter().map(|(_, path)| path.clone()).collect(), done + files.len() as u64, intake)?;
    }
    Ok(())
}

pub fn read_events(hit_files: Vec<PathBuf>, position: u64, intake: &mut Intake<'_>) -> Reading {
    let options = intake.options.clone();
    intake.submit(position, move || {
        let mut piece = Piece::default();
        hit_files.iter().try_for_each(|path| read_event(path, &options, &mut piece))?;
        Ok(piece)
    })
}

fn read_event(path: &Path, options: &ReadOptions, piece: &mut Piece) -> Reading {
    let places = read_hits(path, options, piece).map_err(|error| error.at(name(path)))?;
    let hits = &mut piece.hits;
    if options.detail >= Detail::Isochrones {
        join(path, "cells", &[Role::Isochrone], options, &places, |hit, cells| {
            hits.isochrones[hit] = cells.isochrone()?;
            Ok(())
        })?;
    }
    if options.detail == Detail::Truth {
        join(
            path,
            "truth",
            &[Role::Particle, Role::Px, Role::Py, Role::Pz],
            options,
            &places,
            |hit, cells| {
                let (particle, momentum) = cells.truth()?;
                (hits.particles[hit], hits.momenta[hit]) =
                    (if particle == NOISE { NO_PARTICLE } else { particle }, momentum);
                Ok(())
            },
        )?;
    }
    Ok(())
}

/// Says where in the piece each `hit_id` went, if there is more to join to it.
fn read_hits(path: &Path, options: &ReadOptions, piece: &mut Piece) -> Reading<HashMap<i64, usize>> {
    let event = event_of(path).unwrap_or_default();
    let table = Table::open(File::open(path)?, |names| options.columns.tube(names))?;
    let columns = Columns::for_trackml_hits(table.names().to_vec(), options)?;
    let mut places = HashMap::new();
    let first = piece.hits.hits();
    piece.hits.open(event);
    table.rows(|row| {
        let (hit, bad) = (piece.hits.hits(), |bad: BadCell| bad.at(row.place(), &columns));
        let id = Cells { columns: &columns, row }.needed(Role::Hit).map_err(bad)?;
        if hit - first == MAX_EVENT_HITS {
            return Err(ReadError::too_many_hits(event));
        }
        piece.add(&columns, row, event).map_err(bad)?;
        match id.filter(|_| piece.hits.hits() > hit) {
            Some(id) if places.insert(id, hit).is_some() => {
                Err(ReadError::Bad(format!("{}: hit {id} comes twice", row.place())))
            }
            _ => Ok(()),
        }
    })?;
    Ok(places)
}

/// Passes each row of the event's other file, if that is there, with the place of the hit that it is about.
fn join(
    hits: &Path,
    kind: &str,
    roles: &[Role],
    options: &ReadOptions,
    places: &HashMap<i64, usize>,
    mut each: impl FnMut(usize, Cells<'_, TextRow<'_>>) -> Result<(), BadCell>,
) -> Reading {
    let hits_name = name(hits);
    let (stem, ending) = hits_name.split_at(hits_name.len() - HITS.len());
    let path = hits.with_file_name(format!("{stem}-{kind}{}", &ending["-hits".len()..]));
    let mut read = || {
        let file = match File::open(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            file => file?,
        };
        let table = Table::open(file, |names| names.iter().position(|name| same_name(name, "hit_id")))?;
        let columns = Columns::for_trackml_join(table.names().to_vec(), options, roles)?;
        if columns.get(roles[0]).is_none() {
            return Ok(());
        }
        table.rows(|row| {
            let (cells, bad) =
                (Cells { columns: &columns, row }, |bad: BadCell| bad.at(row.place(), &columns));
            let hit = cells.needed(Role::Hit).map_err(bad)?.and_then(|id| places.get(&id));
            hit.map_or(Ok(()), |&hit| each(hit, cells).map_err(bad))
        })
    };
    read().map_err(|error| error.at(name(&path)))
}
