use rand::{Rng, SeedableRng};
use warpmark_shared::{
    backend::{DeviceKind, Platform},
    report::{Comparison, Report, Row, Skipped, Task, Verdict},
};

use crate::reports::{report, row};

fn gpu(per_second: f64) -> Row {
    row(Platform::Cuda, DeviceKind::Gpu, per_second)
}

fn verdict(old: Row, new: &Report, threshold: f64) -> Verdict {
    Comparison::new(&report([old]), new, threshold).changes[0].verdict
}

#[test]
fn a_few_percent_count_on_a_gpu_timer_but_not_on_the_host() {
    assert_eq!(verdict(gpu(100.0), &report([gpu(97.0)]), 0.0), Verdict::Slower);
    assert_eq!(verdict(gpu(100.0), &report([gpu(103.0)]), 0.0), Verdict::Faster);
    assert_eq!(verdict(gpu(100.0), &report([gpu(99.5)]), 0.0), Verdict::NoDifference);
    assert_eq!(verdict(gpu(100.0), &report([gpu(97.0)]), 0.05), Verdict::NoDifference);
    let cpu =
        |per_second, load| Row { other_load: Some(load), ..row(Platform::Cpu, DeviceKind::Cpu, per_second) };
    assert_eq!(verdict(cpu(100.0, 0.0), &report([cpu(95.0, 0.0)]), 0.0), Verdict::NoDifference);
    assert_eq!(verdict(cpu(100.0, 0.0), &report([cpu(80.0, 0.0)]), 0.0), Verdict::Slower);
    let many = |per_second| Row { threads: Some(16), ..cpu(per_second, 0.0) };
    assert_eq!(verdict(many(100.0), &report([many(75.0)]), 0.0), Verdict::NoDifference);
    assert_eq!(verdict(many(100.0), &report([many(50.0)]), 0.0), Verdict::Slower);
    assert_eq!(verdict(cpu(100.0, 0.0), &report([cpu(30.0, 0.8)]), 0.0), Verdict::NoDifference);
}

#[test]
fn drift_over_many_rows_is_a_regression_in_under_1_of_20_tries() {
    let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
    // Twelve uniform numbers add up to a nearly normal one of unit variance.
    let mut drift = |threads: usize| {
        (0.04 * (threads as f64).sqrt() * (0..12).map(|_| rng.random::<f64>() - 0.5).sum::<f64>()).exp()
    };
    let mut run = || {
        let row =
            |threads| Row { threads: Some(threads), ..row(Platform::Cpu, DeviceKind::Cpu, drift(threads)) };
        report((1..=16).map(row))
    };
    let alarms = (0..400).map(|_| Comparison::new(&run(), &run(), 0.0));
    let alarms = alarms.filter(|comparison| comparison.changes.iter().any(|it| it.verdict.is_regression()));
    assert!(alarms.count() < 20);
}

#[test]
fn only_verified_rates_of_the_same_work_are_ranked() {
    let mut other_work = gpu(50.0);
    other_work.input.id = "2".into();
    assert_eq!(verdict(gpu(100.0), &report([other_work]), 0.0), Verdict::DifferentWork);
    assert_eq!(verdict(gpu(100.0), &report([Row { verified: false, ..gpu(200.0) }]), 0.0), Verdict::Broken);
    assert_eq!(
        verdict(gpu(100.0), &report([Row { device: "newer".into(), ..gpu(200.0) }]), 0.0),
        Verdict::Faster
    );

    let mut empty = report([]);
    assert_eq!(verdict(gpu(100.0), &empty, 0.0), Verdict::OnlyOld);
    empty.skipped.push(Skipped {
        workload: Some(Task::Lbry),
        failed: true,
        ..Skipped::platform(Platform::Cuda, "lost")
    });
    assert_eq!(verdict(gpu(100.0), &empty, 0.0), Verdict::Broken);
}
