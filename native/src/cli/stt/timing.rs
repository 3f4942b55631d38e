//! What each stage of a job cost.

use std::{
    fmt,
    time::{Duration, Instant},
};

use warpmark_shared::{
    stt::files::Summary,
    table::{Cell, Table},
};

#[derive(Default)]
pub struct Timing {
    pub events: u64,
    pub hits: u64,
    pub tubes: u64,
    pub read: Summary,
    pub sorting: Duration,
    pub solving: Duration,
    /// Only if the job finds tracks.
    pub finding: Option<Duration>,
    pub formatting: Duration,
    pub writing: Duration,
    pub wall: Duration,
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ONE: &str = "one thread";
        const ALL: &str = "all cores, summed";
        let stages = [
            ("read", Some(self.read.reading), ONE),
            ("parse", Some(self.read.parsing), ALL),
            ("sort, remove repeats", Some(self.sorting), ALL),
            ("solve", Some(self.solving), "the device"),
            ("find tracks", self.finding, ALL),
            ("format", Some(self.formatting), ALL),
            ("write", Some(self.writing), ONE),
            ("start to end", Some(self.wall), "stages overlap"),
        ];
        let mut table = Table::new(["Stage", "ms", "ns a hit", "On"]);
        for (stage, time, place) in stages {
            let Some(seconds) = time.as_ref().map(Duration::as_secs_f64) else { continue };
            let figures = [1e3 * seconds, 1e9 * seconds / self.hits.max(1) as f64];
            let [all, each] = figures.map(|figure| Cell::number(format_args!("{figure:.1}")));
            table.row([stage.into(), all, each, place.into()]);
        }
        let Self { events, hits, tubes, .. } = self;
        let rate = *events as f64 / self.wall.as_secs_f64();
        write!(
            f,
            "{}{events} events, {hits} hits, {} repeats, {rate:.0} events/s",
            table.text(),
            hits - tubes
        )
    }
}
