//! From solved events to the rows of a result file, and the tracks' score.

use super::{Process, Product, ResultFormat};
use crate::{
    parallel,
    stt::{
        EventBatch, HitEvent, HitState, Solved,
        files::{Encoded, FileFormat, Records, Tracklets, Tracks, Writer},
        quality::Quality,
        tracks::{Finder, Options, Track},
    },
};

/// What consecutive events add to the result.
#[derive(Debug, Default, PartialEq)]
pub struct Results {
    /// Without the file's header.
    pub rows: Vec<u8>,
    pub quality: Quality,
}

pub fn fired(events: &[HitEvent]) -> EventBatch {
    events.iter().map(|event| event.hits.iter().map(|hit| hit.tube)).collect()
}

/// What `finish` makes of each run of events and their tracks.
pub fn find_tracks<T: Send>(
    options: Options,
    events: &[HitEvent],
    (fired, states): (&EventBatch, &[HitState]),
    finish: impl Fn(&[HitEvent], Vec<Vec<Track>>) -> T + Send + Sync,
) -> Vec<T> {
    let solved: Vec<_> = Solved::each(fired.events(), states).collect();
    // Events differ in cost, so there are more runs than threads.
    let length = events.len().div_ceil(4 * parallel::threads()).max(1);
    parallel::map(events.len().div_ceil(length), 1, |run| {
        let (run, mut finder) = (run * length..events.len().min((run + 1) * length), Finder::new(options));
        finish(&events[run.clone()], run.map(|at| finder.find(solved[at], events[at].readings())).collect())
    })
}

impl Process {
    /// What the result file starts with.
    pub fn header(&self) -> Vec<u8> {
        match self.product {
            Product::Tracklets => self.file(&Tracklets::default()),
            Product::Tracks => self.file(&Tracks::default()),
        }
    }

    pub(super) fn results(&self, events: &[HitEvent], fired: EventBatch, states: Vec<HitState>) -> Results {
        let numbers = |events: &[HitEvent]| events.iter().map(|event| event.number).collect::<Vec<_>>();
        if self.product == Product::Tracklets {
            return self.tracklets(&Tracklets { numbers: numbers(events), events: fired, states });
        }
        let runs = find_tracks(self.tracks, events, (&fired, &states), |events, tracks| {
            let mut quality = Quality::default();
            events.iter().zip(&tracks).for_each(|(event, tracks)| quality.add(event, tracks));
            Results { rows: self.rows(&Tracks(numbers(events).into_iter().zip(tracks).collect())), quality }
        });
        let mut all = Results::default();
        for run in runs {
            all.rows.extend(run.rows);
            all.quality.merge(&run.quality);
        }
        all
    }

    pub(super) fn tracklets(&self, tracklets: &Tracklets) -> Results {
        Results { rows: self.rows(tracklets), ..Results::default() }
    }

    fn file_format(&self) -> FileFormat {
        if self.format == ResultFormat::Csv { FileFormat::Csv } else { FileFormat::JsonLines }
    }

    fn file(&self, records: &impl Records) -> Vec<u8> {
        let mut bytes = Vec::new();
        Writer::whole(&mut bytes, self.file_format(), records).expect("memory takes every write");
        bytes
    }

    fn rows(&self, records: &impl Records) -> Vec<u8> {
        Encoded::new(records, self.file_format()).into_text().expect("a result format is text")
    }
}
