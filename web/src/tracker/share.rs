//! An event as a link: a simulated one by its settings, any other by its hits.

use leptos::{ev, prelude::*};
use warpmark_shared::stt::{Hit, HitEvent, TubeId, simulate::Options};

use super::{source::Source, state::Tracker};
use crate::browser::link;

const MICRONS_PER_CM: f32 = 1e4;

pub fn link_to(tracker: Tracker) -> String {
    let settings = match (&*tracker.source.read(), &*tracker.edited.read()) {
        (Source::Simulated { options: Options { seed, overlay, noise, .. }, .. }, None) => {
            format!("seed={seed}&overlay={overlay}&noise={noise}&event={}", tracker.index.get())
        }
        _ => format!(
            "hits={}",
            tracker.shown.read().event.hits.iter().map(write_hit).collect::<Vec<_>>().join(".")
        ),
    };
    link::replace(&format!("tracker&{settings}"))
}

fn write_hit(hit: &Hit) -> String {
    match hit.isochrone {
        Some(isochrone) => format!("{}_{:.0}", hit.tube, isochrone * MICRONS_PER_CM),
        None => hit.tube.to_string(),
    }
}

fn read_hit(text: &str) -> Option<Hit> {
    let (tube, microns) = text.split_once('_').map_or((text, None), |(tube, rest)| (tube, Some(rest)));
    let microns = microns.map(str::parse::<i32>).transpose().ok()?;
    let isochrone = microns.map(|microns| microns as f32 / MICRONS_PER_CM);
    Some(Hit { tube: TubeId::new(tube.parse().ok()?).ok()?, isochrone, particle: None })
}

/// Opens the event that the address names, now and whenever it changes.
pub fn follow_links(tracker: Tracker) {
    let follow = move || {
        if let Err(why) = open_link(tracker) {
            tracker.open(Source::Empty, 0);
            tracker.problem.set(Some(format!("The link is damaged: {why}")));
        }
    };
    follow();
    window_event_listener(ev::hashchange, move |_| follow());
}

fn open_link(tracker: Tracker) -> Result<(), String> {
    if let Some(hits) = link::value::<String>("hits") {
        let hit = |text| read_hit(text).ok_or_else(|| format!("`{text}` is not a hit"));
        let hits = hits.split_terminator('.').map(hit).collect::<Result<_, _>>()?;
        tracker.open(Source::Empty, 0);
        tracker.edited.set(Some(HitEvent { hits, ..HitEvent::default() }));
    } else if let Some(seed) = link::value("seed") {
        let (overlay, noise) = (link::value("overlay").unwrap_or(1), link::value("noise").unwrap_or(0.0));
        let index = link::value::<u32>("event").unwrap_or(0);
        let options = Options { seed, overlay, noise, ..Options::default() };
        tracker.open(
            Source::simulated(options, Source::SAMPLE_EVENTS.max(u64::from(index) + 1))?,
            index as usize,
        );
    }
    Ok(())
}
