use crate::{
    backend::Workload,
    report::{Input, Task},
};

pub type Batch<'a, L> = <<L as Load>::Work as Workload>::Input<'a>;
pub type Output<L> = [<<L as Load>::Work as Workload>::Item];

/// How much of a batch's output to compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// The clock is running, so only as much as takes a few microseconds.
    Glance,
}

/// An endless supply of one workload's input, whose right answers are quick to recognise.
///
/// Each `round` gives different input, so output left over from an earlier run is wrong output.
/// Sizes are in the units that rates count.
pub trait Load {
    type Work: Workload;

    const TASK: Task;

    fn identity(&self) -> Input;

    /// The mean [`Workload::cost`] of a unit.
    fn unit_cost(&self) -> f64;

    /// The largest job that [`Self::prepare`] accepts.
    fn max_units(&self) -> u64;

    /// A job that even a software adapter finishes in a moment.
    fn first_units(&self) -> u64 {
        (Self::Work::FIRST_BATCH as f64 / self.unit_cost()).ceil() as u64
    }

    fn prepare(&mut self, _units: u64) {}

    fn input(&self, round: u32, units: u64) -> Batch<'_, Self>;

    fn units(batch: Batch<'_, Self>) -> u64;

    /// Checks a batch that starts `done` units into a round's input, and has passed the spot check.
    fn check(
        &self,
        round: u32,
        done: u64,
        batch: Batch<'_, Self>,
        output: &Output<Self>,
        extent: Extent,
    ) -> Result<(), String>;
}
