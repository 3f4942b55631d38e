//! PANDA's straw tube tracker: its geometry, and the automaton that groups fired tubes into tracklets.

mod automaton;
pub mod cpu;
mod events;
pub mod files;
pub mod geometry;
mod hits;
pub mod packed;
pub mod physics;
pub mod quality;
pub mod reference;
pub mod simulate;
mod state;
pub mod sweeps;
pub mod tracks;
pub mod windows;

pub use automaton::Automaton;
pub use events::{EventBatch, Events};
pub use geometry::{TUBE_COUNT, TubeId};
pub use hits::{Hit, HitEvent, Particle, Reading};
pub use state::{HitState, Solved};
