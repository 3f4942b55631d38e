//! Parquet, ROOT and TrackML in, and every format out.
#![cfg(not(target_arch = "wasm32"))]

mod common;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use parquet::file::reader::{FileReader, SerializedFileReader};
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};
use tempfile::TempDir;
use warpmark_shared::{
    backend::Workload,
    stt::{
        Automaton, HitEvent, Solved,
        files::{self, Detail, FileFormat, Hits, ReadOptions, Records, Tracklets, Writer},
        simulate::{self, Options},
    },
};

fn truth() -> ReadOptions {
    ReadOptions { detail: Detail::Truth, ..ReadOptions::default() }
}

fn read(path: &Path) -> Result<Vec<HitEvent>, String> {
    files::read(path, &truth()).map(|(hits, _)| hits.events().collect()).map_err(|error| error.to_string())
}

fn bytes(records: &impl Records, format: FileFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    Writer::whole(&mut bytes, format, records).unwrap();
    bytes
}

fn save(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

fn simulated(events: u64) -> Hits {
    let options = Options { noise: 0.001, ..Options::default() };
    Hits((0..events).map(|number| simulate::simulate(&options, 1000 - 7 * number)).collect())
}

/// Event, tube, isochrone and particle of each hit.
fn rows(events: &[HitEvent]) -> Vec<(i64, u16, Option<f32>, Option<i64>)> {
    let rows = events.iter().flat_map(|event| {
        event.hits.iter().map(|hit| (event.number, hit.tube.get(), hit.isochrone, hit.particle))
    });
    rows.collect()
}

/// Both were written by uproot. In `jagged.root` each branch has another compression, and two baskets.
fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

#[test]
fn hits_come_back_from_every_format_whatever_the_file_is_called() {
    let (folder, hits) = (TempDir::new().unwrap(), simulated(30));
    for format in [FileFormat::Csv, FileFormat::JsonLines, FileFormat::Parquet] {
        assert_eq!(read(&save(&folder, "hits", bytes(&hits, format))).unwrap(), hits.0, "{format:?}");
    }
    assert_eq!(read(&save(&folder, "none", bytes(&Hits::default(), FileFormat::Parquet))).unwrap(), []);
}

#[test]
fn tracklets_hold_the_same_multistates_in_every_format() {
    let events = simulate::batch(&Options { overlay: 4, ..Options::default() }, 0..20);
    let mut tracklets =
        Tracklets { numbers: (-5..15).map(|number| number << 40).collect(), events, states: Vec::new() };
    Automaton::reference(tracklets.events.events(), &mut tracklets.states);
    let (mut lines, mut rows) = (Vec::new(), Vec::new());
    for (solved, event) in Solved::each(tracklets.events.events(), &tracklets.states).zip(&tracklets.numbers)
    {
        let clusters: Vec<_> = solved
            .clusters()
            .iter()
            .map(|(label, touching)| json!({"label": label, "tracklets": touching}))
            .collect();
        let ambiguous: Vec<_> = solved.states.iter().map(|state| state.is_ambiguous()).collect();
        let labels: Vec<_> = solved.labels().collect();
        for (hit, state) in solved.states.iter().enumerate() {
            let [first, second] =
                [0, 1].map(|nth| state.clusters().nth(nth).map_or(String::new(), |label| label.to_string()));
            rows.push(format!(
                "{event},{},{},{},{first},{second}",
                solved.tubes[hit], ambiguous[hit], labels[hit]
            ));
        }
        lines.push(json!({"event": event, "tubes": solved.tubes, "ambiguous": ambiguous, "labels": labels, "clusters": clusters}));
    }

    let text = |format| String::from_utf8(bytes(&tracklets, format)).unwrap();
    let parsed: Vec<Value> =
        text(FileFormat::JsonLines).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(parsed, lines);
    assert_eq!(
        text(FileFormat::Csv),
        format!("event,tube,ambiguous,label,cluster_1,cluster_2\n{}\n", rows.join("\n"))
    );
    let markdown = text(FileFormat::Markdown).replace(' ', "").replace('|', ",");
    assert!(markdown.lines().skip(2).eq(rows.iter().map(|row| format!(",{row},"))));

    let folder = TempDir::new().unwrap();
    let file = File::open(save(&folder, "out", bytes(&tracklets, FileFormat::Parquet))).unwrap();
    let parquet = SerializedFileReader::new(file).unwrap();
    let metadata = parquet.metadata().file_metadata().key_value_metadata().unwrap();
    assert!(
        metadata
            .iter()
            .any(|pair| pair.key == "warpmark.format_version" && pair.value.as_deref() == Some("1"))
    );
    let cells = |row: parquet::record::Row| {
        row.get_column_iter().map(|(_, cell)| cell.to_string().replace("null", "")).collect::<Vec<_>>()
    };
    assert!(parquet.into_iter().map(|row| cells(row.unwrap()).join(",")).eq(rows));
}

#[test]
fn trackml_files_are_joined_on_their_hit_ids() {
    let folder = TempDir::new().unwrap();
    assert!(read(folder.path()).unwrap_err().contains("no TrackML files"));
    let twelve =
        save(&folder, "event0000000012-hits.csv", "hit_id,volume_id,module_id\n4,9,93\n5,1,99999\n6,9,203\n");
    save(&folder, "event0000000012-cells.csv", "hit_id,isochrone\n6,0.5\n5,77\n4,0.25\n");
    save(&folder, "event0000000012-truth.csv", "hit_id,particle_id,tpx,tpy,tpz\n6,0,0,0,0\n4,8,1,2,3\n");
    save(&folder, "event3-hits.csv", "hit_id,volume_id,module_id\n1,9,1\n");
    let events = read(folder.path()).unwrap();
    assert_eq!(
        rows(&events),
        [(3, 1, None, None), (12, 93, Some(0.25), Some(8)), (12, 203, Some(0.5), None)]
    );
    assert_eq!(events[1].particles[0].momentum, [1.0, 2.0, 3.0]);
    assert_eq!(read(&twelve).unwrap(), events[1..]);
    assert_eq!(files::read(folder.path(), &truth()).unwrap().1.left_out, 1);

    save(&folder, "event3-cells.csv", "hit_id,isochrone\n1,wide\n");
    assert!(read(folder.path()).unwrap_err().contains("event3-cells.csv: line 2, column 2 (`isochrone`)"));
    save(&folder, "old_event03-hits.csv", "");
    assert!(read(folder.path()).unwrap_err().contains("are both event 3"));
}

#[test]
fn flat_root_trees_give_an_event_or_a_hit_for_each_entry() {
    let events = read(&fixture("jagged.root")).unwrap();
    assert!(events.iter().map(|event| event.number).eq(0..12));
    // Each event's first hit is in another detector.
    let hit = |event: i64, hit: i64| {
        (event, (100 * event + hit % 8 + 1) as u16, Some((hit % 4) as f32 / 8.0), Some(-event))
    };
    assert_eq!(
        rows(&events),
        (0..12).flat_map(|event| (1..event % 5 * 20).map(move |nth| hit(event, nth))).collect::<Vec<_>>()
    );

    let hits =
        rows(&read(&fixture("ntuple.root")).unwrap()).into_iter().map(|(event, tube, ..)| (event, tube));
    assert_eq!(hits.collect::<Vec<_>>(), [(7, 5), (7, 6), (7, 1), (-2, 4542)]);
}

#[test]
fn real_root_files_read_as_uproot_reads_them() {
    let Some(folder) = common::real_data("stt/root") else { return };
    let table = |name: &str, sample: &str| -> Vec<Vec<f64>> {
        let text = fs::read_to_string(folder.join(name)).unwrap();
        let lines = text.lines().skip(1).filter_map(|line| line.strip_prefix(sample));
        lines.map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
    };
    let near = |ours: f32, theirs: f64| (f64::from(ours) - theirs).abs() < 1e-5;
    for sample in ["evtcomplete", "evtmuon_z0"] {
        let events = read(&folder.join(format!("{sample}_digi.root"))).unwrap();
        let [hits, particles] =
            ["expected_hits.csv", "expected_particles.csv"].map(|name| table(name, &format!("{sample},")));
        assert_eq!((events.len(), rows(&events).len()), (10, hits.len()));
        for ((event, tube, isochrone, particle), expected) in rows(&events).into_iter().zip(hits) {
            assert_eq!([event, tube.into(), particle.unwrap()], [0, 1, 4].map(|cell| expected[cell] as i64));
            assert!(near(isochrone.unwrap(), expected[2]));
        }
        for expected in particles {
            let particle = events[expected[0] as usize]
                .particles
                .iter()
                .find(|particle| particle.id == expected[1] as i64);
            assert!((0..3).all(|axis| near(particle.unwrap().momentum[axis], expected[4 + axis])));
        }
    }
    let flat = rows(&read(&folder.join("mlData.root")).unwrap());
    assert!(
        flat.into_iter()
            .map(|(event, tube, ..)| vec![event as f64, tube.into()])
            .eq(table("expected_mlData.csv", ""))
    );

    assert!(read(&folder.join("geotype2_evtcomplete_digi.root")).unwrap_err().contains("another layout"));
    assert!(read(&folder.join("evtcomplete_sim.root")).unwrap_err().contains("give its digi file"));
    let other_run = ReadOptions { truth: Some(folder.join("evtmuon_z0_sim.root")), ..truth() };
    let error = files::read(&folder.join("evtcomplete_digi.root"), &other_run).unwrap_err();
    assert!(error.to_string().contains("does not belong to these hits"));
}

#[test]
fn parquet_that_claims_a_huge_size_is_refused() {
    let (folder, file) = (TempDir::new().unwrap(), bytes(&simulated(30), FileFormat::Parquet));
    let error = |at: usize, patch: &[u8]| {
        let mut file = file.clone();
        file[at..][..patch.len()].copy_from_slice(patch);
        read(&save(&folder, "huge.parquet", file)).unwrap_err()
    };
    // The first page's unpacked size, and the footer's length.
    assert!(error(7, &[0xfe, 0xff, 0xff, 0xff, 0x0f]).contains("claims 2147483647 bytes"));
    assert!(error(file.len() - 8, &[0xff, 0xff, 0xff, 0x7f]).contains("cannot read this Parquet file"));

    let nested = |depth: usize| {
        let count = [depth as u8 | 0x80, (depth >> 7) as u8 | 0x80, (depth >> 14) as u8];
        let [group, leaf] = [&b"\x35\0\x18\x01a\x15\x02\0"[..], b"\x15\x02\x25\0\x18\x01b\0\x16\0\x19\x0c\0"];
        let footer = [b"\x15\x02\x19\xfc", &count[..], &group.repeat(depth - 1), leaf].concat();
        let file = [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
        read(&save(&folder, "deep.parquet", file)).unwrap_err()
    };
    assert!(nested(2000).contains("no event column"));
    assert!(nested(200_000).contains("over 2000 fields"));
}

#[test]
fn damaged_files_give_errors_and_never_panic() {
    let (folder, mut random) = (TempDir::new().unwrap(), rand_pcg::Pcg64::seed_from_u64(1));
    let written = [FileFormat::Csv, FileFormat::JsonLines, FileFormat::Parquet]
        .map(|format| bytes(&simulated(2), format));
    for whole in written.into_iter().chain([fs::read(fixture("jagged.root")).unwrap()]) {
        let refused = (0..300).filter(|_| {
            let mut file = whole.clone();
            (0..8).for_each(|_| file[random.random_range(0..whole.len())] = random.random());
            read(&save(&folder, "damaged", file)).is_err()
        });
        assert!(refused.count() > 30);
    }
}
