use fantoccini::key::Key;
use warpmark_shared::stt::TubeId;
use warpmark_tests::warpmark;

use crate::browser::{Adapter, Page};

fn simulated(name: &str, events: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    warpmark().args(["stt", "simulate", "--events", events, "-o"]).arg(&path).assert().success();
    std::fs::read(path).unwrap()
}

fn click_tube(page: &Page, id: i64) {
    let side =
        "const c = document.querySelector('#event-xy'); return Math.min(c.clientWidth, c.clientHeight)";
    // The whole detector is shown in a square of 91 cm.
    let scale = page.script(side, &[]).as_f64().unwrap() / 91.0;
    let [x, y, _] = TubeId::new(id).unwrap().tube().centre;
    page.click_at("#event-xy canvas", [(x * scale).round(), (-y * scale).round()]);
}

#[test]
fn each_engine_gives_the_command_lines_tracklets() {
    let Some(page) = Page::open(Adapter::SwiftShader, "tracker") else { return };
    for (engine, platform, name) in
        [("webgpu", "webgpu", "a.csv"), ("wasm", "wasm", "b.csv"), ("server", "cpu", "c.parquet")]
    {
        page.choose("#engine", engine);
        let path = page.upload("#hit-file", name, simulated(name, "1200"));
        page.see("#read-task", &format!("{name}: 1,200 events"));
        page.see("#summary", &format!("on {platform}"));
        page.choose("#product", "1");
        page.click("#process");
        assert!(page.finish("#process-task").contains(&format!("on {platform}")));
        let printed = warpmark().args(["stt", "tracklets", "--format", "json"]).arg(path).assert().success();
        let saved = page.download("#download", &format!("{}-tracklets.jsonl", &name[..1]));
        assert!(saved == printed.get_output().stdout, "{engine}");
    }
}

#[test]
fn parts_of_a_scattered_file_give_one_result_and_one_score() {
    let Some(page) = Page::open(Adapter::SwiftShader, "tracker") else { return };
    // The first event comes up again only after events have been shown, so the reader starts anew.
    let mut text = String::from_utf8(simulated("hits.csv", "4000")).unwrap();
    let first_row = text.lines().nth(1).unwrap().to_owned();
    text += &first_row;
    let path = page.upload("#hit-file", "hits.csv", text);
    page.see("#read-task", "hits.csv: 4,000 events. Note: the rows of event 0 are not adjacent");
    page.choose("#result-format", "1");
    let [server, wasm, webgpu] = ["server", "wasm", "webgpu"].map(|engine| {
        page.choose("#engine", engine);
        page.click("#process");
        assert!(page.finish("#process-task").starts_with("4,000 events"));
        (page.text("#quality"), page.download("#download", "hits-tracks.csv"))
    });
    let printed = warpmark().args(["stt", "tracks", "--format", "csv"]).arg(path).assert().success();
    assert!(server.1 == printed.get_output().stdout);
    assert!(server.0.contains("median pT error"), "{}", server.0);
    assert_eq!(wasm.0, server.0);
    assert!(wasm == webgpu);
    assert!(wasm.1 == server.1);
}

#[test]
fn a_drawn_event_is_solved_stepped_through_and_shared() {
    let Some(page) = Page::open(Adapter::None, "tracker&hits=1.2") else { return };
    page.see("#summary", "2 tubes");
    page.choose("#colouring", "1");
    click_tube(&page, 3);
    page.see("#summary", "3 tubes");
    page.see("#tooltip", "Tube 3");
    page.see("#tooltip", "plain, in tracklet 1");
    assert_eq!(page.texts("#groups .lit td")[..3], ["1", "3", "tracklet"]);
    page.see("#sweep-name", "Settled in 2 sweeps");
    page.keys("#sweep", &Key::Home);
    page.see("#sweep-name", "Sweep 0 of 2");

    click_tube(&page, 2);
    page.see("#summary", "2 tubes");
    page.click("#share");
    let link = page.script("return location.href", &[]);
    assert!(link.as_str().unwrap().ends_with("#tracker&hits=1.3"), "{link}");
    page.go(link.as_str().unwrap());
    page.see("#summary", "2 tubes");
    for tubes in ["3 tubes", "2 tubes"] {
        page.keys("#tube", &format!("77{}", Key::Enter));
        page.see("#summary", tubes);
        page.see("#tooltip", "Tube 77");
    }
}

#[test]
fn simulated_events_are_browsed_scored_and_exported() {
    let Some(page) = Page::open(Adapter::None, "tracker") else { return };
    page.replace_text("#events", "200");
    page.click("#simulate");
    page.see("#place", "1 of 200");
    page.keys("#event-xy canvas", &Key::Right);
    page.see("#place", "2 of 200");
    page.click("#truth");
    let svg = String::from_utf8(page.download("#event-xy [title$=SVG]", "event-xy.svg")).unwrap();
    assert!(svg.matches("<circle").count() + svg.matches("<polyline").count() > 4542);
    assert!(page.download("#event-xy [title$=PNG]", "event-xy.png").starts_with(b"\x89PNG"));
    page.click("#process");
    assert!(page.finish("#process-task").starts_with("200 events"));
    page.see("#quality", "found whole");
}

#[test]
fn a_bad_file_gets_its_place_named_as_text_and_loses_nothing() {
    let Some(page) = Page::open(Adapter::None, "tracker") else { return };
    page.see("#summary", "tubes");
    let before = page.text("#summary");
    page.upload("#hit-file", "&lt;b.csv", "event,tube\n1,5\n1,<img src=x>\n");
    page.see("#read-task .error", "&lt;b.csv: line 3");
    page.see("#read-task .error", "<img src=x>");
    assert_eq!(page.text("#summary"), before);
}

#[test]
fn a_bad_row_far_into_a_file_gets_its_own_line_number() {
    let Some(page) = Page::open(Adapter::None, "tracker") else { return };
    let rows: String = (0..400_000).map(|row| format!("{},{}\n", row / 50, row % 50 + 1)).collect();
    page.upload("#hit-file", "long.csv", format!("event,tube\n{rows}8000,x\n"));
    page.see("#read-task .error", "long.csv: line 400002");
    page.see("#place", "0 of 0");
}

#[test]
fn text_with_any_byte_order_mark_is_read_in_the_tab() {
    let Some(page) = Page::open(Adapter::None, "tracker") else { return };
    let text = |tubes: u16| {
        (1..=tubes).fold("\u{feff}event;tube\r\n".to_owned(), |all, id| format!("{all}7;{id}\r\n"))
    };
    let little = text(2).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = text(3).encode_utf16().flat_map(u16::to_be_bytes).collect();
    for (tubes, bytes) in (1..).zip([text(1).into_bytes(), little, big]) {
        page.upload("#hit-file", &format!("{tubes}.csv"), bytes);
        page.see("#summary", &format!("{tubes} tubes, 0 ambiguous"));
    }
}
