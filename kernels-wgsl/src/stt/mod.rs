//! Dispatches `automaton.wgsl`, once for each size class of a batch.

use warpmark_shared::{
    backend::{Flags, Transfer},
    stt::{
        Automaton, Events,
        packed::{self, CLASS_LIMITS, CLASSES, Directory},
        windows,
    },
};

use crate::queue::{Launcher, Shader};

/// The parents that fit beside the bitmaps in the 16 KiB of workgroup memory that WebGPU guarantees.
const MOST_PARENTS: u32 = 3584;

pub struct AutomatonLauncher {
    events_per_group: [u32; CLASSES],
    directory: Directory,
}

impl Launcher<Automaton> for AutomatonLauncher {
    fn new(flags: &Flags) -> (Self, Shader) {
        let (threads, events_per_group) = packed::group_shapes(flags);
        let constants = |class: usize| {
            vec![
                ("CLASS", class as f64),
                ("THREADS", threads[class].into()),
                ("PARENTS", CLASS_LIMITS[class].min(MOST_PARENTS).into()),
                ("SPILLS", (CLASS_LIMITS[class] > MOST_PARENTS).into()),
            ]
        };
        let shader = Shader {
            source: include_str!("automaton.wgsl").to_owned(),
            pipelines: (0..CLASSES).map(constants).collect(),
            table: windows::table(),
            uniform_input: false,
            uniform_table: false,
        };
        (Self { events_per_group, directory: Directory::default() }, shader)
    }

    fn prepare<'a, 'i: 'a>(&'a mut self, events: Events<'i>) -> Transfer<'a> {
        self.directory.pack(events)
    }

    fn dispatches(&self) -> Vec<(usize, u32)> {
        let groups =
            |class: packed::Class| (class.index, class.events.div_ceil(self.events_per_group[class.index]));
        self.directory.classes().map(groups).collect()
    }
}
