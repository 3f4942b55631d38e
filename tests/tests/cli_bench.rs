//! `warpmark devices`, `bench` and `compare`, and the device options, run as a user runs them.
#![cfg(not(target_arch = "wasm32"))]

use std::{fs, path::PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;
use warpmark_shared::lbry::Header;
use warpmark_tests::{process, skipped};

const BRIEFLY: &str = "--quick --seconds 0";

/// A scratch folder in which commands run, with its own tuning cache.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        fs::write(scratch.path("genesis"), Header::genesis().as_bytes()).unwrap();
        fs::write(scratch.path("hits.csv"), "event,tube\n1,1\n1,2\n1,3\n1,106\n2,4542\n").unwrap();
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Stdout and stderr of a command that must end with `code`.
    #[track_caller]
    fn run(&self, line: &str, code: i32) -> (String, String) {
        let mut command = process();
        command.current_dir(&self.0).env("WARPMARK_CACHE_DIR", self.path("cache")).args(line.split(' '));
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{line}\n{out}{err}");
        (out, err)
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --format json"), 0).0).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, code: i32, words: &str) {
        let (_, message) = self.run(line, code);
        assert!(message.contains(words), "{line}: {message}");
    }

    fn has(&self, platform: &str) -> bool {
        self.json(&format!("devices -p {platform}"))["devices"] != json!([])
    }
}

#[test]
fn every_platform_is_listed_or_explained() {
    let scratch = Scratch::new();
    let listing = scratch.json("devices");
    let (version, table) = (scratch.run("-v", 0).0, scratch.run("devices", 0).0);
    assert!(version.starts_with(concat!("warpmark ", env!("CARGO_PKG_VERSION"))));
    for platform in ["cuda", "wgpu", "cpu", "reference"] {
        let entry =
            |list: &str| listing[list].as_array().unwrap().iter().find(|it| it["platform"] == platform);
        match (entry("devices"), entry("absent")) {
            (Some(device), None) => {
                let name = device["name"].as_str().unwrap();
                assert!(table.contains(name) && version.contains(name));
                assert!(device["software"] == true || !name.contains("llvmpipe"));
            }
            (None, Some(absent)) => {
                let remedy = absent["remedy"].as_str().unwrap();
                assert!(table.contains(remedy) && version.contains(remedy));
                scratch.refuses(&format!("lbry hash genesis -p {platform}"), 3, remedy);
                scratch.refuses(&format!("bench -p {platform}"), 3, remedy);
            }
            both => panic!("{platform}: {both:?}"),
        }
    }
}

#[test]
fn a_wrong_device_option_says_what_is_valid() {
    let scratch = Scratch::new();
    for (options, code, words) in [
        ("-p 9", 2, "0 to 3"),
        ("-p opencl", 2, "cuda, wgpu, cpu, reference"),
        ("-p cpu -d 5", 3, "0 to 0"),
        ("-p cpu --device gpu", 3, "is not a GPU"),
        ("-p cpu --flags speed=max", 2, "simd="),
        ("-p cpu --flags simd=mmx", 2, "use simd="),
        ("-p cpu --dump kernels", 2, "no kernel text"),
        ("--load kernels --dump kernels", 2, "--load cannot"),
        ("--load kernels --flags a=b", 2, "--load cannot"),
    ] {
        scratch.refuses(&format!("lbry hash genesis {options}"), code, words);
        scratch.refuses(&format!("bench {options}"), code, words);
    }
}

#[test]
fn auto_says_what_it_chose_and_every_choice_gives_the_same_output() {
    let scratch = Scratch::new();
    let search = "lbry search genesis --count 200000 --format csv";
    let (expected, note) = scratch.run(search, 0);
    assert!(expected.contains("1287") && note.contains("auto: using cpu"), "{expected}{note}");
    assert_eq!(scratch.run(&format!("{search} -q"), 0).1, "");
    for options in ["-p 3", "-p CPU -d 0", "--device cpu", "--device all -e"] {
        assert_eq!(scratch.run(&format!("{search} {options}"), 0).0, expected);
    }
    let (timed, timing) = scratch.run(&format!("{search} -t -q"), 0);
    assert!(timed == expected && timing.contains("kernel"));
}

#[test]
fn a_dumped_kernel_loads_and_a_broken_one_is_not_believed() {
    let scratch = Scratch::new();
    if !scratch.has("wgpu") {
        return skipped("wgpu has no adapter");
    }
    let job = "stt tracklets hits.csv -p wgpu";
    let expected = scratch.run(&format!("{job} --dump kernels --flags checks=on"), 0).0;
    let load = format!("{job} --load kernels");
    assert_eq!(scratch.run(&load, 0).0, expected);
    let report = scratch.json(&format!("bench {BRIEFLY} --load kernels"));
    assert!(
        report["results"]
            .as_array()
            .unwrap()
            .iter()
            .all(|row| row["loaded"] == true && row["workload"] == "stt")
    );

    let source = scratch.read("kernels/automaton.wgsl");
    let (first_line, body) = source.split_once('\n').unwrap();
    assert!(first_line.contains("checks=on"));
    // The entry points keep their names and do nothing.
    let idle = body.split("@compute").enumerate().map(|(index, part)| match index {
        0 => part.to_owned(),
        _ => part.replacen(") {\n", ") {\nif true { return; }\n", 1),
    });
    let idle = format!("{first_line}\n{}", idle.collect::<Vec<_>>().join("@compute"));
    for (text, code, words) in [
        (&*idle, 1, "failed the self-test"),
        (&source[..source.len() / 2], 2, "automaton.wgsl"),
        (body, 2, "line 1"),
    ] {
        fs::write(scratch.path("kernels/automaton.wgsl"), text).unwrap();
        scratch.refuses(&load, code, words);
    }
    scratch.refuses("lbry hash genesis -p wgpu --load kernels", 2, "digest.wgsl");
}

#[test]
fn a_report_has_the_contracts_fields_and_shows_again_in_every_format() {
    let scratch = Scratch::new();
    let saves = "--save r.json --save r.html --save r.csv --save r.md";
    let (shown, _) = scratch.run(&format!("bench -p cpu {BRIEFLY} --input hits.csv {saves}"), 0);
    let report: Value = serde_json::from_str(&scratch.read("r.json")).unwrap();
    assert_eq!(report["format_version"], 1);
    let rows = report["results"].as_array().unwrap();
    for (workload, scope) in
        [("lbry", "resident"), ("lbry", "end-to-end"), ("stt", "resident"), ("stt", "end-to-end")]
    {
        let row = rows
            .iter()
            .find(|row| row["workload"] == workload && row["scope"] == scope && row["threads"] == 1)
            .unwrap();
        assert!(row["platform"] == "cpu" && row["device"].is_string() && row["verified"] == true);
        assert!(row["per_second"].as_f64().unwrap() > 0.0);
    }
    assert_eq!(rows[rows.len() - 1]["input"]["hits_per_event"], 2.5);

    assert_eq!(scratch.run("bench --show r.json", 0).0, shown);
    assert_eq!(scratch.run("bench --show r.json --format markdown", 0).0, scratch.read("r.md"));
    assert_eq!(scratch.read("r.csv").lines().count(), rows.len() + 1);
    assert!(scratch.read("r.html").contains("<svg") && !scratch.read("r.html").contains("src="));
    scratch.refuses("bench --show r.json --save r.json", 2, "overwrite the input");
}

#[test]
fn bad_benchmark_input_is_refused_and_damages_nothing() {
    let scratch = Scratch::new();
    fs::write(scratch.path("bad.csv"), "event,tube\n1,4543\n").unwrap();
    fs::write(scratch.path("old.json"), "precious").unwrap();
    scratch.refuses("bench --input bad.csv --save old.json", 2, "4543");
    scratch.refuses("bench --input missing.csv", 2, "missing.csv");
    scratch.refuses("bench lbry --overlay 4", 2, "stt workload");
    scratch.refuses("bench --seconds nan", 2, "a number from 0");
    scratch.refuses("bench --save nowhere/r.json", 2, "nowhere");
    scratch.refuses("compare old.json old.json", 2, "old.json: not a warpmark report");
    assert_eq!(scratch.read("old.json"), "precious");
}

#[test]
fn compare_fails_on_a_regression_and_refuses_different_work() {
    let scratch = Scratch::new();
    let mut old = scratch.json(&format!("bench stt -p reference {BRIEFLY}"));
    // However busy this machine was, the saved run was a calm one.
    old["results"][0]["interval"]["spread"] = 0.01.into();
    old["results"][0]["other_load"] = 0.into();
    let mut new = old.clone();
    let save = |name, report: &Value| fs::write(scratch.path(name), report.to_string()).unwrap();
    save("old.json", &old);
    assert_eq!(scratch.json("compare old.json old.json")["changes"][0]["verdict"], "no-difference");

    new["results"][0]["per_second"] = (old["results"][0]["per_second"].as_f64().unwrap() * 0.7).into();
    save("new.json", &new);
    assert!(scratch.run("compare old.json new.json", 1).0.contains("slower"));
    assert!(scratch.run("compare new.json old.json", 0).0.contains("faster"));
    scratch.run("compare old.json new.json --threshold 40", 0);

    scratch.run(&format!("bench stt -p reference {BRIEFLY} --overlay 2 --save new.json"), 0);
    scratch.refuses("compare old.json new.json", 2, "different work");
}

#[test]
fn tuning_is_measured_once_and_again_if_the_cache_is_damaged() {
    let scratch = Scratch::new();
    let bench = || scratch.run("bench lbry -p reference --seconds 0", 0);
    bench();
    let entry = fs::read_dir(scratch.path("cache")).unwrap().next().unwrap().unwrap().path();
    let cached = || serde_json::from_slice::<Value>(&fs::read(&entry).unwrap()).unwrap();
    let first = cached();
    bench();
    assert_eq!(cached(), first);

    let mut altered = first.clone();
    altered["tuning"]["batch"] = 1.into();
    for damage in [altered.to_string(), "{\"dev".into()] {
        fs::write(&entry, damage).unwrap();
        bench();
        assert_eq!(cached()["tuning"]["batch"], first["tuning"]["batch"]);
    }
}
