use warpmark_shared::{
    backend::Platform,
    report::{Report, Task},
};
use warpmark_tests::warpmark;

use crate::browser::{Adapter, Page};

#[test]
fn one_click_measures_every_platform_into_a_report_that_the_command_line_reads() {
    let Some(page) = Page::open(Adapter::SwiftShader, "compare") else { return };
    page.see("#devices", "software adapter");
    page.choose("#depth", "1");
    page.click("#run");
    page.finish("#bench-task");
    page.see("#answer", "reaches");

    let saved = page.download("#save-json", "warpmark-report.json");
    let report = Report::from_json(str::from_utf8(&saved).unwrap()).unwrap();
    for wanted in Task::ALL
        .into_iter()
        .flat_map(|task| [Platform::WebGpu, Platform::Wasm, Platform::Cpu].map(|at| (task, at)))
    {
        let mut rows = report.results.iter().filter(|row| (row.workload, row.platform) == wanted);
        assert!(rows.any(|row| row.rate().is_some()), "{wanted:?}: {:?}", report.skipped);
    }
    assert_eq!(page.texts(".bar[data-verified=true]").len(), report.results.len());

    page.script("location.reload()", &[]);
    page.see("#lbry", "Not measured yet");
    let path = page.upload("#open-report", "saved.json", &saved);
    page.see("#answer", &report.summary()[0]);
    page.upload("#open-baseline", "baseline.json", &saved);
    page.see("#comparison", "no difference");
    page.upload("#open-report", "other.json", "{}");
    page.see("#report-task .error", "other.json: not a warpmark report");
    warpmark().arg("compare").args([&path, &path]).assert().success();
}

#[test]
fn samples_from_a_hidden_tab_are_marked() {
    let Some(page) = Page::open(Adapter::None, "compare") else { return };
    // A headless tab is never hidden, so the page is only told that it is.
    page.script("Object.defineProperty(document, 'hidden', {value: true})", &[]);
    page.choose("#depth", "1");
    page.click("#run");
    page.see(".bar[data-platform=wasm]", "hidden tab");
    page.see(".bar[data-platform=cpu]", "verified");
    assert!(!page.text(".bar[data-platform=cpu]").contains("hidden tab"));
}
