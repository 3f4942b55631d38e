use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use warpmark_shared::{
    backend::{Device, DeviceKind, Flags, Platform},
    bench::Settings,
    report::{
        Comparison, Input, Interval, Machine, Report, ReportError, Row, Scope, SweepPoint, Task, Update,
    },
};

/// A report as format 1 was first written. It must open in every release.
const FORMAT_1: &str = include_str!("format_1.json");

pub fn row(platform: Platform, kind: DeviceKind, per_second: f64) -> Row {
    let input = Input { name: "made up".into(), id: "1".into(), hits_per_event: None };
    Row {
        verified: true,
        per_second: Some(per_second),
        interval: Some(Interval { low: per_second * 0.997, high: per_second * 1.003, spread: 0.002 }),
        ..Row::new(Task::Lbry, Scope::Resident, &Device::new(platform, kind, "device"), input)
    }
}

pub fn report(rows: impl IntoIterator<Item = Row>) -> Report {
    let mut report = Report::new(Machine::default(), Settings::default());
    rows.into_iter().for_each(|row| report.apply(Update::Row(row.into())));
    report
}

#[test]
fn a_tab_and_a_server_together_give_the_answer() {
    let mut tab =
        report([row(Platform::WebGpu, DeviceKind::Gpu, 1.0), row(Platform::WebGpu, DeviceKind::Gpu, 91.0)]);
    assert!(tab.summary().is_empty());
    let wgpu = Row { flags: Flags::of("checks=off"), ..row(Platform::Wgpu, DeviceKind::Gpu, 95.0) };
    tab.merge(report([row(Platform::Cuda, DeviceKind::Gpu, 100.0), wgpu]));
    assert_eq!(
        tab.summary(),
        [
            "LBRY hash: WebGPU reaches 91.0% ± 0.4% of CUDA here.",
            "LBRY hash: native wgpu with its run-time checks off reaches 95.0% ± 0.4% of CUDA here."
        ]
    );
    assert!(tab.document(false).text().ends_with("of CUDA here.\n"));
}

#[test]
fn a_software_adapter_is_named_as_one_and_other_work_is_not_ranked() {
    let mut mixed = report([
        row(Platform::WebGpu, DeviceKind::Software, 5.0),
        row(Platform::Cuda, DeviceKind::Gpu, 100.0),
    ]);
    assert!(mixed.summary()[0].contains("WebGPU (software) reaches 5.00% ± 0.02%"));
    mixed.results[0].input.id = "2".into();
    assert!(mixed.summary().is_empty());
}

#[test]
fn without_cuda_wgsl_stands_against_the_cpu() {
    let rows = [
        row(Platform::Wasm, DeviceKind::Cpu, 1.0),
        row(Platform::Cpu, DeviceKind::Cpu, 4.0),
        row(Platform::WebGpu, DeviceKind::Gpu, 100.0),
    ];
    assert_eq!(
        report(rows).summary(),
        ["LBRY hash: WebGPU reaches 25.0 ± 0.1 times the rate of the CPU here."]
    );
}

#[test]
fn the_crossover_is_where_the_gpu_stays_ahead() {
    let swept = |platform, kind, rates: &[f64]| {
        let point = |(step, &rate): (u32, &f64)| SweepPoint {
            size: 4u64.pow(step),
            per_second: rate,
            low: rate,
            high: rate,
        };
        Row { sweep: (0..).zip(rates).map(point).collect(), ..row(platform, kind, rates[rates.len() - 1]) }
    };
    let cpu = swept(Platform::Cpu, DeviceKind::Cpu, &[2.0, 2.0, 9.0]);
    let size =
        |rates| report([cpu.clone(), swept(Platform::Cuda, DeviceKind::Gpu, rates)]).crossovers()[0].size;
    assert_eq!(size(&[1.0, 3.0, 8.0, 10.0, 50.0]), Some(64));
    assert_eq!(size(&[1.0, 3.0, 8.0, 8.5]), None);
}

#[test]
fn format_1_opens_whole_and_a_later_format_is_refused() {
    let saved = Report::from_json(FORMAT_1).unwrap();
    assert!(holds(&json!(saved), &serde_json::from_str(FORMAT_1).unwrap()));
    assert!(matches!(Report::from_json(r#"{"format_version": 2}"#), Err(ReportError::TooNew(2))));
}

fn holds(read: &Value, stored: &Value) -> bool {
    match stored {
        Value::Object(fields) => fields.iter().all(|(name, field)| holds(&read[name], field)),
        Value::Array(items) => items.iter().enumerate().all(|(index, item)| holds(&read[index], item)),
        leaf => leaf == read,
    }
}

/// The JSON pointer of every value.
fn places(value: &Value, at: String) -> Vec<String> {
    let below: Vec<_> = match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(name, it)| places(it, format!("{at}/{name}"))).collect()
        }
        Value::Array(items) => {
            (0..).zip(items).flat_map(|(index, it)| places(it, format!("{at}/{index}"))).collect()
        }
        _ => Vec::new(),
    };
    [vec![at], below].concat()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_report_is_refused_or_shown_safely(edits: [(prop::sample::Index, prop::sample::Index); 6]) {
        let numbers = [json!(0), json!(1), json!(u64::MAX), json!(-1.0), json!(1.7e308), json!(-1.7e308), json!(5e-324)];
        let others = [json!(null), json!([]), json!(""), json!("=<script>\u{1b}\n|"), json!(false)];
        let mut damaged: Value = serde_json::from_str(FORMAT_1).unwrap();
        let (mut read, original) = (Report::from_json(FORMAT_1).unwrap(), Report::from_json(FORMAT_1).unwrap());
        for (place, choice) in edits {
            let mut edited = damaged.clone();
            let target = edited.pointer_mut(place.get(&places(&damaged, String::new())).as_str()).unwrap();
            *target = if target.is_number() { choice.get(&numbers) } else { choice.get(&others) }.clone();
            if let Ok(report) = Report::from_json(&edited.to_string()) {
                (read, damaged) = (report, edited);
            }
        }
        prop_assert!(!read.html().contains("<script"));
        prop_assert!(!read.document(true).markdown().contains("=<script"));
        prop_assert!(!read.csv().contains(",\"=<"));
        let on_terminal = read.document(true).text() + &Comparison::new(&original, &read, 0.0).table().text();
        prop_assert!(!on_terminal.contains('\x1b'));
    }
}
