//! One event with all that was found in it.

use warpmark_shared::{
    job::{Event, Fault, Job, packed},
    stt::{
        HitEvent, HitState, Solved, TubeId,
        geometry::Tube,
        sweeps::sweeps,
        tracks::{Options, Track},
    },
};

use crate::{
    engine::{Body, Engine},
    picture::Point,
};

#[derive(Default, PartialEq)]
pub struct Reconstruction {
    pub event: HitEvent,
    /// The fired tubes, ascending. A *hit* below is a place in this list.
    pub tubes: Vec<TubeId>,
    pub states: Vec<HitState>,
    pub tracks: Vec<Track>,
    /// Each hit's label after each sweep.
    pub sweeps: Vec<Vec<u16>>,
    /// For each hit in a skewed tube of a track with z: where the wire is as that track passes it.
    pub crossings: Vec<Option<Point>>,
    pub device: String,
}

/// A row of the table, and what it lights up in the picture.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Track(usize),
    /// A tracklet or a cluster.
    Label(u16),
}

fn crossing(tube: &Tube, path: &[[f64; 3]]) -> Option<Point> {
    let beside = path.iter().map(|&[x, y, z]| {
        let along = (z - tube.centre[2]) / tube.direction[2];
        let [across, up, _] = tube.wire_point(along.max(-tube.half_length).min(tube.half_length));
        ((across - x).powi(2) + (up - y).powi(2), [across, up])
    });
    beside.min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1)
}

impl Reconstruction {
    pub async fn of(event: &HitEvent, options: Options, engine: Engine) -> Result<Self, Fault> {
        let mut found = Self { event: event.clone(), ..Self::default() };
        found.tubes = event.hits.iter().map(|hit| hit.tube).collect();
        found.tubes.sort_unstable();
        found.tubes.dedup();
        let mut bytes = Vec::new();
        packed::write(event, &mut bytes);
        let mut take = |event| match event {
            Event::Started(device) => found.device = device.platform.to_string(),
            Event::Data(states) => found
                .states
                .extend(states.as_chunks().0.iter().map(|&word| HitState(u32::from_le_bytes(word)))),
            Event::Tracks(tracks) => found.tracks = tracks,
            _ => {}
        };
        engine.run(&Job::Solve { tracks: Some(options) }, Body::Bytes(&bytes), &mut take).await?;
        if found.states.len() != found.tubes.len() {
            return Err(Fault::Check("the device did not give a state for each tube".into()));
        }
        found.sweeps = sweeps(found.solved());
        found.crossings = vec![None; found.tubes.len()];
        for track in found.tracks.iter().rev() {
            let path: Vec<_> =
                track.points().filter_map(|([x, y], z)| Some([x, y, z?].map(f64::from))).collect();
            for &tube in track.tubes.iter().filter(|tube| tube.tube().skewed) {
                if let Some(hit) = found.hit(tube) {
                    found.crossings[hit] = crossing(tube.tube(), &path);
                }
            }
        }
        Ok(found)
    }

    pub fn solved(&self) -> Solved<'_> {
        Solved { tubes: &self.tubes, states: &self.states }
    }

    pub fn hit(&self, tube: TubeId) -> Option<usize> {
        self.tubes.binary_search(&tube).ok()
    }

    /// Where a tube is drawn: the middle of its wire, unless it is to be shown `on_track`.
    pub fn place(&self, tube: TubeId, on_track: bool) -> Point {
        let crossing = (on_track && tube.tube().skewed).then(|| self.crossings[self.hit(tube)?]).flatten();
        crossing.unwrap_or([tube.tube().centre[0], tube.tube().centre[1]])
    }

    pub fn label(&self, hit: usize) -> u16 {
        self.states[hit].label(self.tubes[hit])
    }

    pub fn tracks_with(&self, tube: TubeId) -> impl Iterator<Item = usize> {
        (0..self.tracks.len()).filter(move |&track| self.tracks[track].tubes.contains(&tube))
    }

    pub fn holds(&self, group: Group, hit: usize) -> bool {
        match group {
            Group::Track(track) => {
                self.tracks.get(track).is_some_and(|track| track.tubes.contains(&self.tubes[hit]))
            }
            Group::Label(label) => self.label(hit) == label,
        }
    }
}
