//! Each feature as a request, from the upload's first byte to the answer's last.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    time::Instant,
};

use serde_json::json;
use warpmark_shared::{
    job::{Decoder, Event, JOB_HEADER},
    stt::simulate::Options,
};
use warpmark_tests::{Served, http};

use crate::{Door, Feature, Inputs, Usage, usage};

impl Door for Served {
    fn offers(&self, feature: Feature) -> bool {
        !matches!(feature, Feature::Geometry | Feature::Hash)
    }

    fn run(&self, feature: Feature, count: u64, inputs: &Inputs) -> Usage {
        let file = || Some(File::open(inputs.file(feature, count)).unwrap());
        let (job, body) = match feature {
            Feature::Devices => return timed(|| assert!(!self.devices().devices.is_empty())),
            Feature::Search => (json!({"search": {"header": inputs.header(), "count": count}}), None),
            Feature::Verify => (json!({"verify": {"network": "regtest"}}), file()),
            Feature::Simulate => {
                let options = Options { seed: inputs.seed.into(), ..Options::default() };
                let source = json!({"simulated": {"events": count, "options": options}});
                (json!({"process": {"source": source}}), None)
            }
            Feature::Tracks | Feature::Quality => (json!({"process": {"product": "tracks"}}), file()),
            _ => (json!({"process": {"product": "tracklets"}}), file()),
        };
        timed(|| {
            let request = http().post(format!("{}api/jobs", self.url)).header(JOB_HEADER, job.to_string());
            let sent = if let Some(file) = body { request.send(file) } else { request.send_empty() };
            let (head, mut answer) = sent.unwrap().into_parts();
            assert!(head.status.is_success(), "{:?}", answer.read_to_string());
            follow(BufReader::with_capacity(1 << 18, answer.into_reader()));
        })
    }
}

fn timed(work: impl FnOnce()) -> Usage {
    usage::of_descendants(|| {
        let start = Instant::now();
        work();
        start.elapsed()
    })
}

/// Reads a job's events until it is done.
fn follow(mut answer: impl BufRead) {
    let mut decoder = Decoder::default();
    loop {
        match decoder.take().unwrap() {
            Some(Event::Done) => return,
            Some(Event::Failed(fault)) => panic!("{fault}"),
            Some(Event::Verdict(report)) => assert!(report.valid, "{report:?}"),
            Some(_) => {}
            None => {
                let bytes = answer.fill_buf().unwrap();
                let length = bytes.len();
                assert!(length > 0, "the answer was cut short");
                decoder.feed(bytes);
                answer.consume(length);
            }
        }
    }
}
