use std::{future::ready, ops::ControlFlow, pin::Pin, time::Duration};

use pollster::block_on;
use warpmark_shared::{
    backend::{Device, Flags},
    bench::{Bench, EventPool, Host, Reading, Settings, Setup, Variants},
    report::{Row, Scope, Task, Update},
};

use crate::fake::{BRIEF, Fake, Fault, SPEED, events};

#[derive(Default)]
struct Script {
    rows: Vec<Row>,
    steps: usize,
    cancel_at: Option<usize>,
    hidden: bool,
    joules: f64,
}

impl Host for Script {
    fn update(&mut self, update: Update) {
        if let Update::Row(row) = update {
            self.rows.push(*row);
        }
    }

    fn proceed(&mut self) -> Pin<Box<dyn Future<Output = ControlFlow<()>> + '_>> {
        self.steps += 1;
        Box::pin(ready(if self.cancel_at == Some(self.steps) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }))
    }

    fn hidden(&self) -> bool {
        self.hidden
    }

    fn reading(&mut self, _: &Device) -> Reading {
        self.joules += 10.0;
        Reading { joules: Some(self.joules), other_seconds: None }
    }

    fn throttling(&mut self, _: &Device) -> Option<String> {
        Some("too hot".into())
    }
}

fn run(settings: Settings, host: &mut Script) -> ControlFlow<()> {
    block_on(Bench::new(settings, None).run(&Fake::new(Fault::None), Task::Lbry, &Setup::default(), host))
}

#[test]
fn the_resident_rate_is_that_of_the_devices_timer() {
    for task in Task::ALL {
        let report = Fake::new(Fault::None).bench(task, Settings { sweep: true, ..BRIEF });
        let [resident, streamed] = &report.results[..] else { panic!("two rows") };
        assert_eq!((resident.scope, streamed.scope), (Scope::Resident, Scope::EndToEnd));
        let cost_per_second = resident.per_second.unwrap() + resident.hits_per_second.unwrap_or(0.0);
        assert!((cost_per_second / SPEED - 1.0).abs() < 0.1, "{cost_per_second}");
        assert!(resident.times.unwrap().gpu_timer && streamed.latency().is_some());
        assert_eq!(streamed.sweep.iter().take(3).map(|point| point.size).collect::<Vec<_>>(), [1, 4, 16]);
    }
}

#[test]
fn a_resident_sample_outlasts_slow_copies() {
    let mut fake = Fake::new(Fault::SlowUpload(Duration::from_millis(70)));
    fake.device.platform = warpmark_shared::backend::Platform::Wgpu;
    let report = fake.bench(Task::Stt, BRIEF);
    assert!(report.results[0].samples.iter().all(|sample| (0.35..0.55).contains(&sample.seconds)));
}

#[test]
fn a_cancel_ends_the_run_at_once_and_gives_no_row() {
    let mut host = Script { cancel_at: Some(5), ..Script::default() };
    assert!(run(BRIEF, &mut host).is_break());
    assert_eq!((host.steps, host.rows.len()), (5, 0));
}

#[test]
fn what_the_host_senses_reaches_the_row() {
    let mut host = Script { hidden: true, ..Script::default() };
    assert!(run(Settings { seconds: 0.8, ..BRIEF }, &mut host).is_continue());
    let row = &host.rows[1];
    assert!(row.samples.iter().all(|sample| sample.hidden));
    assert!(row.warnings[0] == "too hot" && row.warnings[1].contains("hidden"));
    let hashes: u64 = row.samples.iter().map(|sample| sample.units).sum();
    assert_eq!(row.joules_per_unit, Some(10.0 / hashes as f64));
}

#[test]
fn the_tuner_takes_the_fastest_variant_that_builds_and_the_first_of_equals() {
    let variants =
        ["speedup=1", "speedup=none", "speedup=2", "speedup=2.001", "speedup=1.5"].map(Flags::of).into();
    let fake = Fake { variants, ..Fake::new(Fault::None) };
    let mut bench = Bench::new(BRIEF, None);
    let tuning = block_on(bench.tune(&fake, Task::Lbry, &mut |_| {})).unwrap();
    assert_eq!(tuning.flags, Flags::of("speedup=2"));

    // The winner is measured without being built again.
    let (no_compiler, mut host) = (Fake::new(Fault::PtxTooNew), Script::default());
    assert!(block_on(bench.run(&no_compiler, Task::Lbry, &tuning.into(), &mut host)).is_continue());
    assert!((host.rows[0].per_second.unwrap() / SPEED - 2.0).abs() < 0.01);
}

#[test]
fn variants_that_were_compiled_ahead_serve_one_tuning() {
    let fake = Fake { variants: ["speedup=1", "speedup=2"].map(Flags::of).into(), ..Fake::new(Fault::None) };
    let (mut bench, no_compiler) = (Bench::new(BRIEF, None), Fake::new(Fault::PtxTooNew));
    bench.use_variants(Some(block_on(Variants::compile(&fake))));
    let mut tune = || block_on(bench.tune(&no_compiler, Task::Lbry, &mut |_| {})).map(|tuning| tuning.flags);
    assert_eq!(tune(), Ok(Flags::of("speedup=2")));
    assert!(tune().is_err());
}

#[test]
fn an_input_is_known_by_its_content_and_not_by_its_name() {
    let input = |name, count, overlay| {
        let mut host = Script::default();
        let (mut bench, fake) =
            (Bench::new(BRIEF, EventPool::new(name, events(count), overlay)), Fake::new(Fault::Wrong(0)));
        assert!(block_on(bench.run(&fake, Task::Stt, &Setup::default(), &mut host)).is_continue());
        host.rows.remove(0).input
    };
    let (plain, overlaid) = (input("a", 20, 1), input("a", 20, 4));
    assert_eq!(plain.id, input("b", 20, 1).id);
    assert!(plain.id != input("a", 21, 1).id && plain.id != overlaid.id);
    assert!(overlaid.hits_per_event.unwrap() > 3.0 * plain.hits_per_event.unwrap());
    assert!(EventPool::new("none", events(0), 1).is_none());
}
