//! PandaRoot's truth: a hit's `fRefIndex` points to an `STTPoint` in the sim file, and that to an `MCTrack`.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use super::{
    entries::{Entries, Numbers},
    file::File,
    tree::{Branch, Tree},
    trees,
};
use crate::stt::files::{
    HitBatch,
    read::{ReadError, Reading},
};

const SIM_BRANCHES: [&str; 5] =
    ["STTPoint.fTubeID", "STTPoint.fTrackID", "MCTrack.fPx", "MCTrack.fPy", "MCTrack.fPz"];

pub struct Truth {
    name: String,
    file: File,
    references: Branch,
    branches: Vec<Branch>,
}

/// `run_sim.root` for `run_digi.root`, if it is there.
pub fn beside(digi: &Path) -> Option<PathBuf> {
    let (before, after) = digi.file_name()?.to_str()?.rsplit_once("digi")?;
    Some(digi.with_file_name(format!("{before}sim{after}"))).filter(|path| path.exists())
}

impl Truth {
    pub fn open(path: &Path, digi: &Tree) -> Reading<Self> {
        let (name, references) = (path.display().to_string(), digi.branch("STTHit.fRefIndex")?.clone());
        let open = || {
            let file = File::open(path)?;
            let sim = Tree::read(&file, &trees(&file)?[0])?;
            let branches =
                SIM_BRANCHES.iter().map(|name| sim.branch(name).cloned()).collect::<Reading<_>>()?;
            if sim.entries < digi.entries {
                return Err(ReadError::Bad(format!(
                    "it has {} events for {} of hits",
                    sim.entries, digi.entries
                )));
            }
            Ok((file, branches))
        };
        let (file, branches) = open().map_err(|error| error.at(format_args!("truth from {name}")))?;
        Ok(Self { name, file, references, branches })
    }

    /// Fills in the truth of `hits`, which holds every hit of those entries of `digi`.
    pub fn add(&self, digi: &File, entries: Range<u64>, hits: &mut HitBatch) -> Reading {
        let mut references = Entries::new(digi, &self.references)?;
        let mut readers = self
            .branches
            .iter()
            .map(|branch| Entries::new(&self.file, branch))
            .collect::<Reading<Vec<_>>>()?;
        let mut first = 0;
        for entry in entries {
            let references = references.get(entry)?;
            let sim = readers.iter_mut().map(|reader| reader.get(entry)).collect::<Reading<Vec<_>>>();
            let added = sim.and_then(|sim| {
                let fits = (0..references.len())
                    .all(|hit| follow(references, hit, &sim, hits, first + hit).is_some());
                fits.then_some(())
                    .ok_or_else(|| ReadError::Bad(format!("entry {entry} does not belong to these hits")))
            });
            added.map_err(|error| error.at(format_args!("truth from {}", self.name)))?;
            first += references.len();
        }
        Ok(())
    }
}

/// `None` if the hit's point is missing, or in another tube.
fn follow(
    references: Numbers<'_>,
    hit: usize,
    sim: &[Numbers<'_>],
    hits: &mut HitBatch,
    place: usize,
) -> Option<()> {
    let whole =
        |numbers: Numbers<'_>, index| (index < numbers.len()).then(|| numbers.whole(index).ok()?)?;
    // A negative index is noise.
    let Ok(point) = usize::try_from(whole(references, hit)?) else { return Some(()) };
    if whole(sim[0], point)? != i64::from(hits.tubes.get(place)?.get()) {
        return None;
    }
    let particle = whole(sim[1], point)?;
    // So is a negative track: one that the simulation did not keep.
    let Ok(track) = usize::try_from(particle) else { return Some(()) };
    let [x, y, z] =
        [sim[2], sim[3], sim[4]].map(|parts| (track < parts.len()).then(|| parts.real(track) as f32));
    (hits.particles[place], hits.momenta[place]) = (particle, [x?, y?, z?]);
    Some(())
}
