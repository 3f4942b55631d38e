//! One workload's rates as bars, each with its error and its verified mark.

use leptos::prelude::*;
use warpmark_shared::{
    chart::colour,
    report::{Report, Row, Scope, Task, row_colour},
};

fn about(workload: Task) -> &'static str {
    match workload {
        Task::Lbry => "Pure arithmetic: SHA-256, SHA-512 and RIPEMD-160 in one kernel.",
        Task::Stt => {
            "Irregular graph work: grouping the fired straw tubes of PANDA's tracker into tracklets."
        }
    }
}

fn bar(report: &Report, row: &Row, longest: f64) -> impl IntoView + use<> {
    let width = |rate: f64| format!("{:.2}%", 100.0 * rate / longest);
    let drawn = row.rate().map(|rate| {
        view! {
            <i class="fill" style:width=width(rate.value) style:background=colour(row_colour(row))></i>
            <i class="whisker" style:left=width(rate.low) style:width=width(rate.high - rate.low)></i>
        }
    });
    let rate = row.rate().map_or("no rate".into(), |rate| row.workload.rate(rate.value));
    let error = row.error().map(|error| format!("± {:.*}%", 1 + usize::from(error < 0.001), 100.0 * error));
    let (class, mark) = if row.verified { ("good", "✓ verified") } else { ("bad", "✗ wrong") };
    let hidden = row.samples.iter().any(|sample| sample.hidden).then_some(" · hidden tab");
    let standing = report.standing(row).map(|standing| standing.to_string());
    let warned =
        (!row.warnings.is_empty()).then(|| view! { <span title=row.warnings.join("\n")>" ⚠"</span> });
    view! {
        <div class="bar" data-platform=row.platform.name() data-verified=row.verified.to_string()>
            <span class="name" title=row.device.clone()>{row.label()}{hidden}{warned}</span>
            <span class="track" title=standing>{drawn}</span>
            <b>{rate}</b>
            <span class="muted">{error}</span>
            <span class=class>{mark}</span>
        </div>
    }
}

fn group(report: &Report, rows: &[Row]) -> impl IntoView + use<> {
    let longest = rows.iter().filter_map(Row::rate).map(|rate| rate.high).fold(0.0, f64::max);
    let mut ranked: Vec<_> = rows.iter().collect();
    ranked.sort_unstable_by(|a, b| b.per_second.unwrap_or(0.0).total_cmp(&a.per_second.unwrap_or(0.0)));
    let (name, meaning) = match rows[0].scope {
        Scope::Resident => ("Resident", "the kernel alone"),
        Scope::EndToEnd => ("End to end", "from host memory to host memory"),
    };
    view! {
        <h3>{name} " " <span class="muted">{meaning}</span></h3>
        <div class="bars">{ranked.into_iter().map(|row| bar(report, row, longest)).collect_view()}</div>
    }
}

fn results(workload: Task, report: &Report) -> impl IntoView + use<> {
    let groups = report.groups().filter(|rows| rows[0].workload == workload);
    let rows = report.results.iter().filter(|row| row.workload == workload);
    let warnings = rows.flat_map(|row| {
        row.warnings
            .iter()
            .map(|warning| view! { <li>{format!("{}, {}: {warning}", row.label(), row.scope.name())}</li> })
    });
    let warnings: Vec<_> = warnings.collect();
    let count = warnings.len();
    view! {
        {groups.map(|rows| group(report, rows)).collect_view()}
        <details hidden={count == 0}><summary>"⚠ Warnings (" {count} ")"</summary><ul>{warnings}</ul></details>
    }
}

pub fn card(workload: Task, report: Option<&Report>) -> AnyView {
    let measured = report.filter(|report| report.results.iter().any(|row| row.workload == workload));
    view! {
        <section class="card" id=workload.name()>
            <h2>{workload.title()}</h2>
            <p class="muted">{about(workload)}</p>
            {measured.map(|report| results(workload, report))}
            <p class="empty" hidden=measured.is_some()>"Not measured yet"</p>
        </section>
    }
    .into_any()
}
