//! `warpmark stt`, run as a user runs it.
#![cfg(not(target_arch = "wasm32"))]

use std::{fmt::Write as _, fs, io::Read, process::Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use warpmark_tests::{process, real_data, warpmark};

/// Tubes 1 to 3 lie in a row, with 105 to 107 above them.
const HITS: &str = "event,tube\n9,3\n9,2\n9,1\n9,106\n9,2\n4,4542\n";
const TRACKLETS: &str = concat!(
    r#"{"event": 9, "tubes": [1, 2, 3, 106], "ambiguous": [false, true, false, false], "labels": [1, 2, 3, 1], "#,
    r#""clusters": [{"label": 2, "tracklets": [1, 3]}]}"#,
    "\n",
    r#"{"event": 4, "tubes": [4542], "ambiguous": [false], "labels": [4542], "clusters": []}"#,
    "\n",
);

/// A scratch folder in which commands run.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.save("hits.csv", HITS);
        folder
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn files(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    fn command(&self, line: &str) -> std::process::Command {
        let mut command = process();
        command.current_dir(&self.0).arg("stt").args(line.split(' '));
        command
    }

    /// Checks the exit code, and gives stdout and stderr.
    fn exits(&self, code: i32, line: &str) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{line}: {stderr}");
        (stdout, stderr)
    }

    fn run(&self, line: &str) -> String {
        self.exits(0, line).0
    }
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Too many hits for the reader to hold back.
fn many_hits() -> String {
    let mut text = "event,tube\n".to_owned();
    (0..2_400_000).for_each(|row| writeln!(text, "{},{}", row / 1000, row % 3 + 1).unwrap());
    text
}

#[test]
fn geometry_lists_every_tube() {
    let tubes = json_lines(&Folder::new().run("geometry --format json"));
    assert_eq!(tubes.len(), 4542);
    let first = ["id", "layer", "sector", "z", "skewed", "neighbours"].map(|field| &tubes[0][field]);
    assert_eq!(json!(first), json!([1, 0, 0, 35.0, false, [2, 105, 106]]));
    assert!((tubes[0]["x"].as_f64().unwrap() + 2.624).abs() < 1e-3);
}

#[test]
fn tracklets_come_from_a_file_or_stdin_and_go_where_the_extension_says() {
    let folder = Folder::new();
    assert_eq!(folder.exits(0, "tracklets hits.csv --format json -e -q"), (TRACKLETS.into(), String::new()));
    warpmark()
        .args(["stt", "tracklets", "-", "--format", "json", "-o", "-"])
        .write_stdin(HITS)
        .assert()
        .stdout(TRACKLETS);
    assert_eq!(folder.run("tracklets hits.csv -o out.JSONL --format csv"), "");
    assert_eq!(folder.text("out.JSONL"), TRACKLETS);
    assert!(
        folder
            .run("tracklets hits.csv")
            .starts_with("    event   tube  ambiguous  label  cluster_1  cluster_2\n")
    );
    assert!(folder.exits(2, "tracklets hits.csv -o out.xlsx").1.contains("out.xlsx"));
    assert!(folder.exits(0, "tracklets hits.csv -t").1.contains("sort, remove repeats"));
}

#[test]
fn simulated_events_are_seeded_and_give_the_same_results_from_every_format() {
    let folder = Folder::new();
    let results = ["csv", "jsonl", "parquet"].map(|extension| {
        folder.run(&format!("simulate --events 1000 --seed 3 --noise 0.001 -o events.{extension}"));
        ["tracklets", "tracks", "quality"]
            .map(|command| folder.run(&format!("{command} events.{extension} --format json")))
    });
    assert!(results[0] == results[1] && results[0] == results[2]);
    assert!(json_lines(&results[0][1]).iter().map(|line| line["event"].as_i64().unwrap()).eq(0..1000));
    let score = &json_lines(&results[0][2])[0];
    assert!(
        score["events"] == 1000 && score["found"].as_u64() > Some(1000) && score["median_pt_error"].is_f64()
    );

    folder.run("quality events.parquet --plots plots -o score.md");
    let plots: Vec<_> = fs::read_dir(folder.0.path().join("plots"))
        .unwrap()
        .map(|plot| fs::read(plot.unwrap().path()))
        .collect();
    assert!(plots.len() > 1 && plots.into_iter().all(|svg| svg.unwrap().starts_with(b"<svg")));
    assert!(folder.text("score.md").starts_with("| "));

    let csv = folder.text("events.csv");
    assert!(csv.starts_with(&folder.run("simulate --events 5 --seed 3 --noise 0.001")));
    assert!(!csv.starts_with(&folder.run("simulate --events 5 --seed 4 --noise 0.001")));
    let without_truth = csv.lines().map(|line| line.split(',').take(3).collect::<Vec<_>>().join(",") + "\n");
    folder.save("blind.csv", &without_truth.collect::<String>());
    assert!(folder.run("tracks blind.csv --format json") == results[0][1]);
    assert!(folder.exits(2, "quality blind.csv").1.contains("no truth"));
}

#[test]
fn bad_options_are_refused() {
    let folder = Folder::new();
    for line in [
        "simulate --events 1 --noise 2",
        "simulate --events 1 --overlay 0",
        "tracks hits.csv --field 0",
        "tracks hits.csv --columns colour=red",
    ] {
        assert!(folder.exits(2, line).1.contains("invalid value"), "{line}");
    }
}

#[test]
fn a_failed_run_leaves_no_output_and_damages_no_file() {
    let folder = Folder::new();
    folder.save("bad.csv", &(many_hits() + "1,oops\n"));
    folder.save("old.csv", "precious");
    for output in ["old.csv", "new.parquet"] {
        let (_, error) = folder.exits(2, &format!("tracklets bad.csv -p cpu -t -o {output}"));
        assert!(error.starts_with("warpmark: bad.csv: line 2400002, column 2 (`tube`)"), "{error}");
    }
    assert!(folder.exits(2, "tracklets hits.csv -o ./hits.csv").1.contains("would replace the input"));
    assert_eq!(folder.exits(2, "tracklets missing.csv").0, "");
    assert_eq!(
        (folder.text("old.csv"), folder.text("hits.csv"), folder.files()),
        ("precious".into(), HITS.into(), 3)
    );
}

#[test]
fn a_row_far_from_its_event_is_joined_or_reported() {
    let folder = Folder::new();
    folder.save("late.csv", &(many_hits() + "0,4542\n"));
    assert!(folder.exits(0, "tracklets late.csv -o out.jsonl").1.contains("event 0 are not adjacent"));
    let events = json_lines(&folder.text("out.jsonl"));
    assert_eq!((events.len(), &events[0]["tubes"]), (2400, &json!([1, 2, 3, 4542])));
    assert!(folder.exits(2, "tracklets late.csv").1.contains("--regroup"));
    assert_eq!(json_lines(&folder.run("tracklets late.csv --regroup --format json")), events);
}

#[test]
fn a_closed_pipe_ends_an_endless_job_quietly() {
    let folder = Folder::new();
    let mut command = folder.command("simulate --events 1000000000000");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()));
}

#[test]
fn the_real_events_give_the_known_counts() {
    let Some(path) = real_data("stt/events.csv") else { return };
    let output = warpmark().args(["stt", "tracklets", "--format", "json", "-e"]).arg(path).assert().success();
    let events = json_lines(str::from_utf8(&output.get_output().stdout).unwrap());
    let tubes: usize = events.iter().map(|event| event["tubes"].as_array().unwrap().len()).sum();
    assert_eq!((events.len(), tubes, &events[70]["event"]), (71, 5146, &json!(99)));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_stays_a_link_and_its_file_keeps_its_permissions() {
        let folder = Folder::new();
        let [file, link] = ["file.json", "link.json"].map(|name| folder.0.path().join(name));
        symlink("file.json", &link).unwrap();
        folder.run("geometry -o link.json");
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        folder.run("tracklets hits.csv -o link.json");
        assert!(link.is_symlink());
        assert_eq!(
            (folder.text("file.json"), file.metadata().unwrap().permissions().mode() & 0o777),
            (TRACKLETS.into(), 0o640)
        );
    }

    #[test]
    fn devices_and_descriptors_are_written_in_place() {
        let folder = Folder::new();
        assert_eq!(folder.run("tracklets hits.csv -o /dev/null"), "");
        folder.save("log", "before\n");
        let log = fs::OpenOptions::new().append(true).open(folder.0.path().join("log")).unwrap();
        assert!(
            folder
                .command("tracklets hits.csv --format json -o /dev/stdout")
                .stdout(log)
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(folder.text("log"), format!("before\n{TRACKLETS}"));
    }

    #[test]
    fn a_full_disk_is_an_error_in_every_format() {
        if !fs::exists("/dev/full").unwrap() {
            return warpmark_tests::skipped("no /dev/full");
        }
        let folder = Folder::new();
        for name in ["full.csv", "full.parquet"] {
            symlink("/dev/full", folder.0.path().join(name)).unwrap();
            for command in ["tracklets hits.csv", "simulate --events 1000000000000"] {
                let (_, error) = folder.exits(2, &format!("{command} -o {name}"));
                assert!(error.contains(&format!("cannot write {name}: No space left")), "{error}");
            }
        }
    }
}
