//! Several devices as one back end. Each batch is shared among them by their measured speed.

use std::rc::Rc;

use web_time::Instant;

use super::{
    Backend, Build, BuildOption, Device, DeviceError, DeviceKind, Flags, Kernel, KernelKind, Pending, Phases,
    Workload,
};
use crate::{
    lbry::{Digest, Header, Scan, Search, reference},
    stt::{Automaton, Events, HitState},
};

/// How much of a speed estimate survives the next batch.
const MEMORY: f64 = 0.5;
/// A result that takes less of its member's time than this to fetch was already waiting.
const WAITING: f64 = 0.02;
/// A member that was done early is faster than it looked, by an unknown factor.
const HEADROOM: f64 = 3.0;

pub struct Team {
    device: Device,
    members: Vec<(Rc<dyn Backend>, Flags)>,
}

impl Team {
    /// At least one member, each with the flags that suit it.
    pub fn new(mut members: Vec<(Rc<dyn Backend>, Flags)>) -> Self {
        // A CPU works inside `submit`, so the others must have their parts by then.
        members.sort_by_key(|(backend, _)| backend.device().kind == DeviceKind::Cpu);
        let names: Vec<_> = members.iter().map(|(backend, _)| backend.device().name.as_str()).collect();
        let first = members[0].0.device();
        Self { device: Device::new(first.platform, first.kind, names.join(" + ")), members }
    }

    fn kernel<'a, W: Divisible>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<W>>> {
        Box::pin(async move {
            let mut members = Vec::new();
            for (backend, flags) in &self.members {
                let kernel = W::build(&**backend, &flags.clone().with(&build.flags).into()).await?;
                let is_cpu = backend.device().kind == DeviceKind::Cpu;
                members.push(Member { kernel, is_cpu, speed: None, part: None });
            }
            let kernel =
                TeamKernel { built: build.flags.clone().into(), members, whole: None, output: Vec::new() };
            Ok(Box::new(kernel) as Box<dyn Kernel<W>>)
        })
    }
}

impl Backend for Team {
    fn device(&self) -> &Device {
        &self.device
    }

    fn options(&self, kind: KernelKind) -> Vec<BuildOption> {
        self.members.iter().flat_map(|(backend, _)| backend.options(kind)).collect()
    }

    fn search<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Search>>> {
        self.kernel(build)
    }

    fn digest<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Digest>>> {
        self.kernel(build)
    }

    fn automaton<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Automaton>>> {
        self.kernel(build)
    }
}

/// A workload whose parts' outputs can be checked and joined after their input is gone.
///
/// The runner's spot check sees only a few places of a batch, so each part must show here that it ran.
trait Divisible: Workload {
    type Receipt;

    fn receipt(input: Self::Input<'_>) -> Self::Receipt;

    fn check(part: &Self::Receipt, output: &[Self::Item]) -> Result<(), String>;

    /// Turns the parts' outputs, end to end, into the output of the whole.
    fn join(_whole: &Self::Receipt, _parts: &[Self::Receipt], _output: &mut Vec<Self::Item>) {}
}

impl Divisible for Search {
    type Receipt = Scan;

    fn receipt(scan: Scan) -> Scan {
        scan
    }

    fn check(part: &Scan, candidates: &[u32]) -> Result<(), String> {
        if Self::overflowed(candidates) { Ok(()) } else { Self::spot_check(*part, candidates) }
    }

    /// The parts have named their planted nonces, which earns the whole batch its own.
    fn join(whole: &Scan, parts: &[Scan], candidates: &mut Vec<u32>) {
        if Self::overflowed(candidates) {
            return;
        }
        candidates.retain(|&nonce| {
            let word = reference::pow_hash(&whole.header().with_nonce(nonce)).top_word();
            // A false candidate stays, for the caller to find.
            whole.selects(word) || !parts.iter().any(|part| part.selects(word))
        });
        candidates.extend(whole.planted_nonces());
    }
}

impl Divisible for Digest {
    /// The count, and the last header.
    type Receipt = (usize, Header);

    fn receipt(headers: &[Header]) -> Self::Receipt {
        (headers.len(), headers[headers.len() - 1])
    }

    fn check(&(count, last): &Self::Receipt, output: &[Self::Item]) -> Result<(), String> {
        Self::spot_check(&[last], output.get(count - 1..).unwrap_or_default())
    }
}

impl Divisible for Automaton {
    /// The count of hits.
    type Receipt = usize;

    fn receipt(events: Events<'_>) -> usize {
        events.hits()
    }

    fn check(&hits: &usize, states: &[HitState]) -> Result<(), String> {
        let solved = states.len() == hits && !states.contains(&HitState(0));
        solved.then_some(()).ok_or_else(|| "its share of a batch was not solved".into())
    }
}

struct Part<W: Divisible> {
    receipt: W::Receipt,
    cost: u64,
    submitted: Instant,
    submit_seconds: f64,
}

struct Member<W: Divisible> {
    kernel: Box<dyn Kernel<W>>,
    is_cpu: bool,
    /// In cost a second.
    speed: Option<f64>,
    part: Option<Part<W>>,
}

impl<W: Divisible> Member<W> {
    /// Adds the output of its part, if it has one, and learns from the time that took.
    async fn finish(&mut self, joined: &mut Vec<W::Item>) -> Result<Option<W::Receipt>, DeviceError> {
        let Some(Part { receipt, cost, submitted, submit_seconds }) = self.part.take() else {
            return Ok(None);
        };
        let asked = Instant::now();
        let output = self.kernel.finish().await?;
        let (waited, since) = (asked.elapsed().as_secs_f64(), submitted.elapsed().as_secs_f64());
        W::check(&receipt, output).map_err(DeviceError::WrongResult)?;
        joined.extend_from_slice(output);
        let seconds = match self.is_cpu {
            true => submit_seconds,
            false if waited < since * WAITING => since / HEADROOM,
            false => since,
        };
        let seen = cost as f64 / seconds.max(1e-9);
        self.speed = Some(self.speed.map_or(seen, |speed| speed * MEMORY + seen * (1.0 - MEMORY)));
        Ok(Some(receipt))
    }
}

struct TeamKernel<W: Divisible> {
    built: Build,
    members: Vec<Member<W>>,
    whole: Option<W::Receipt>,
    output: Vec<W::Item>,
}

impl<W: Divisible> Kernel<W> for TeamKernel<W> {
    fn built(&self) -> &Build {
        &self.built
    }

    /// One batch at a time, so that each member's time is its own.
    fn depth(&self) -> usize {
        1
    }

    fn submit(&mut self, input: W::Input<'_>) -> Result<(), DeviceError> {
        // Until every speed is known, the shares are equal.
        let speeds: Option<Vec<_>> = self.members.iter().map(|member| member.speed).collect();
        let mut speeds = speeds.unwrap_or_else(|| vec![1.0; self.members.len()]);
        // A slow CPU that finishes late costs more than all its help, so it is given time to spare.
        let fastest = speeds.iter().copied().fold(0.0, f64::max);
        for (speed, _) in speeds.iter_mut().zip(&self.members).filter(|(_, member)| member.is_cpu) {
            *speed *= (*speed / fastest).midpoint(1.0);
        }
        let mut rest = input;
        for (index, member) in self.members.iter_mut().enumerate() {
            if W::cost(rest) == 0 {
                break;
            }
            let share = speeds[index] / speeds[index..].iter().sum::<f64>();
            let part;
            (part, rest) = W::split(rest, (W::cost(rest) as f64 * share) as u64);
            let submitted = Instant::now();
            member.kernel.submit(part).map_err(|error| match error {
                // The runner would try a smaller batch, but earlier members hold parts of this one.
                DeviceError::OutOfMemory(_) if index > 0 => DeviceError::Failed(error.to_string()),
                other => other,
            })?;
            let submit_seconds = submitted.elapsed().as_secs_f64();
            member.part =
                Some(Part { receipt: W::receipt(part), cost: W::cost(part), submitted, submit_seconds });
        }
        self.whole = Some(W::receipt(input));
        Ok(())
    }

    fn finish(&mut self) -> Pending<'_, &[W::Item]> {
        Box::pin(async move {
            self.output.clear();
            let mut parts = Vec::new();
            for member in &mut self.members {
                parts.extend(member.finish(&mut self.output).await?);
            }
            W::join(&self.whole.take().expect("a batch was submitted"), &parts, &mut self.output);
            Ok(&self.output[..])
        })
    }

    /// The members' phases overlap, so all of the time counts as the kernel's.
    fn measure<'a, 'i: 'a>(
        &'a mut self,
        input: W::Input<'i>,
        repeats: u32,
    ) -> Pending<'a, (Phases, &'a [W::Item])> {
        Box::pin(async move {
            let start = Instant::now();
            for _ in 0..repeats {
                self.submit(input)?;
                self.finish().await?;
            }
            Ok((Phases { kernel: start.elapsed(), ..Phases::default() }, &self.output[..]))
        })
    }
}
