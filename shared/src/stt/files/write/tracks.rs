//! The track finder's result.

use serde::Serialize;

use super::{Column, FORMAT_VERSION, Records, Values, column, json_lines};
use crate::stt::tracks::Track;

/// Each event's number in the user's file, with its tracks.
#[derive(Clone, Debug, Default)]
pub struct Tracks(pub Vec<(i64, Vec<Track>)>);

impl Records for Tracks {
    const NAME: &str = "tracks";

    fn columns(&self) -> Vec<Column> {
        let tracks = || self.0.iter().flat_map(|(_, tracks)| tracks);
        let real = |name, value: fn(&Track) -> Option<f32>| {
            column(name, Values::Reals, tracks().map(|track| value(track).unwrap_or(f32::NAN)))
        };
        let tubes = |track: &Track| track.tubes.iter().map(|tube| tube.get().into()).collect();
        vec![
            column(
                "event",
                Values::Events,
                self.0.iter().flat_map(|(event, tracks)| tracks.iter().map(|_| *event)),
            ),
            column("track", Values::Small, self.0.iter().flat_map(|(_, tracks)| 0..tracks.len() as i32)),
            column("fit", Values::Words, tracks().map(|track| track.fit.name())),
            column("charge", Values::Small, tracks().map(|track| track.charge.into())),
            real("pt", |track| track.pt),
            real("pz", |track| track.pz),
            real("centre_x", |track| track.centre.map(|centre| centre[0])),
            real("centre_y", |track| track.centre.map(|centre| centre[1])),
            real("radius", |track| track.radius),
            real("start_x", |track| Some(track.start[0])),
            real("start_y", |track| Some(track.start[1])),
            real("z", |track| track.z),
            real("phi", |track| Some(track.phi)),
            real("tan_dip", |track| track.tan_dip),
            real("length", |track| Some(track.length)),
            real("chi2", |track| Some(track.chi2)),
            column("ndf", Values::Small, tracks().map(|track| track.ndf as i32)),
            column("tubes", Values::Lists, tracks().map(tubes)),
        ]
    }

    fn json_lines(&self) -> Vec<u8> {
        #[derive(Serialize)]
        struct Line<'a> {
            event: i64,
            tracks: &'a [Track],
            format_version: u32,
        }
        json_lines(self.0.iter().map(|(event, tracks)| Line {
            event: *event,
            tracks,
            format_version: FORMAT_VERSION,
        }))
    }
}
