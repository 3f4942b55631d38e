//! `warpmark lbry`, as a user runs it.
#![cfg(not(target_arch = "wasm32"))]

use std::{
    io::Read,
    process::{Output, Stdio},
};

use serde_json::{Value, json};
use warpmark_shared::lbry::{Header, Target, chain::Network, reference};
use warpmark_tests::{process, real_data, warpmark};

const GENESIS_HASH: &str = "9c89283ba0f3227f6c03b70216b9f665f0118d5e0fa729cedf4fb34d6a34f463";
const GENESIS_POW: &str = "0000fc6eb50fdb1fc4489a322b5f881740441b9a59f3290bad53c3815dc3afab";

fn hex(header: Header) -> String {
    header.as_bytes().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Runs `warpmark lbry`, which must end with this exit code.
fn lbry(arguments: &str, stdin: impl Into<Vec<u8>>, code: i32) -> Output {
    let run = warpmark().arg("lbry").args(arguments.split(' ')).write_stdin(stdin).assert().code(code);
    run.get_output().clone()
}

fn text(arguments: &str, stdin: impl Into<Vec<u8>>, code: i32) -> String {
    String::from_utf8(lbry(arguments, stdin, code).stdout).unwrap()
}

fn json(arguments: &str, stdin: impl Into<Vec<u8>>, code: i32) -> Value {
    serde_json::from_str(&text(&format!("{arguments} --format json"), stdin, code)).unwrap()
}

/// The nonces with which the regtest genesis meets its target: half of all.
fn easy_matches(nonces: impl Iterator<Item = u32>) -> Vec<u32> {
    let header = Network::Regtest.genesis();
    let target = Target::from_bits(header.bits).unwrap();
    nonces.filter(|&nonce| target.is_met_by(&reference::pow_hash(&header.with_nonce(nonce)))).collect()
}

#[test]
fn hash_takes_an_argument_a_file_or_stdin() {
    let expected = json!({ "block_hash": GENESIS_HASH, "pow_hash": GENESIS_POW, "meets_target": true });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, Header::genesis().as_bytes()).unwrap();
    let from_file = warpmark().args(["lbry", "hash", "--format", "json"]).arg(file.path()).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&from_file.stdout).unwrap(), expected);
    assert_eq!(json(&format!("hash 0x{}", hex(Header::genesis()).to_uppercase()), "", 0), expected);
    assert_eq!(json("hash - -p reference", hex(Header::genesis()), 0), expected);
}

#[test]
fn hash_prints_a_row_for_each_of_many_headers_in_every_format() {
    let headers: Vec<_> = (0..3000).map(|nonce| Header::genesis().with_nonce(nonce)).collect();
    let input: String = headers.iter().map(|&header| hex(header) + "\n").collect();
    for (format, heading) in [("json", 0), ("csv", 1), ("table", 1), ("markdown", 2)] {
        let output = text(&format!("hash - --format {format}"), input.clone(), 0);
        assert_eq!(output.lines().count(), headers.len() + heading);
        for (line, header) in output.lines().skip(heading).zip(&headers) {
            assert!(line.contains(&reference::pow_hash(header).to_string()), "{line}");
            assert_eq!(line.contains("true"), header.nonce == 1287);
        }
    }
}

#[test]
fn trace_shows_each_stage() {
    let stages = json("hash - --trace", hex(Header::genesis()), 0);
    let sha512: String =
        reference::trace(&Header::genesis()).sha512.map(|byte| format!("{byte:02x}")).concat();
    assert_eq!((&stages["sha512"], &stages["pow_hash"]), (&json!(sha512), &json!(GENESIS_POW)));
    assert!(
        text("hash - --trace", hex(Header::genesis()), 0).contains(&format!("\nsha512           {sha512}\n"))
    );
}

#[test]
fn search_lists_exactly_the_matches_at_both_ends_of_the_nonces() {
    let header = hex(Network::Regtest.genesis());
    let low = json(&format!("search {header} --count 50000"), "", 0);
    assert_eq!(low["nonces"], json!(easy_matches(0..50_000)));
    let high = json(&format!("search {header} --start 0xffffff00"), "", 0);
    assert_eq!(high["nonces"], json!(easy_matches(0xffff_ff00..=u32::MAX)));
    assert_eq!((&high["complete"], &high["next"]), (&json!(true), &json!(1u64 << 32)));

    let any = format!("search {header} --target {}", "f".repeat(64));
    assert_eq!(json(&format!("{any} --start 4294967295"), "", 0)["nonces"], json!([u32::MAX]));
    assert_eq!(json(&format!("{any} --count 0"), "", 0)["nonces"], json!([]));
    assert_eq!(
        text(&format!("{any} --count 2 --format csv"), "", 0),
        "nonce,hex\n0,0x00000000\n1,0x00000001\n"
    );
}

#[test]
fn search_compares_all_256_bits_of_the_target() {
    let nonces = |target: &str| {
        json(&format!("search - --start 1287 --count 1 --target {target}"), hex(Header::genesis()), 0)["nonces"].take()
    };
    assert_eq!(nonces(GENESIS_POW), json!([1287]));
    assert_eq!(nonces(&GENESIS_POW.replace("afab", "afaa")), json!([]));
}

#[test]
fn first_gives_the_finished_header_or_nothing() {
    let unfinished = hex(Header::genesis().with_nonce(0));
    let found = json("search - --first", unfinished.clone(), 0);
    assert_eq!((&found["nonces"], &found["header"]), (&json!([1287]), &json!(hex(Header::genesis()))));
    let none = json("search - --first --count 1287", unfinished, 0);
    assert_eq!((&none["nonces"], &none["header"]), (&json!([]), &Value::Null));
}

#[test]
fn search_finds_the_nonce_of_block_one_million() {
    let Some(path) = real_data("lbry/mainnet_1000000.hex") else { return };
    let found = json("search - --start 0x04730000 --count 0x10000", std::fs::read(path).unwrap(), 0);
    assert_eq!(found["nonces"], json!([0x0473_8f31]));
}

/// A search of all nonces, half of which match, once it has begun to print.
fn long_search() -> (std::process::Child, Vec<u8>) {
    let mut search = process();
    search.args([
        "lbry",
        "search",
        &hex(Network::Regtest.genesis()),
        "--format=json",
        "--platform=cpu",
        "-q",
    ]);
    let mut child = search.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut start = vec![0; 1000];
    child.stdout.as_mut().unwrap().read_exact(&mut start).unwrap();
    (child, start)
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_whole_json_and_says_where_to_resume() {
    let (child, start) = long_search();
    warpmark_tests::signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let listing: Value = serde_json::from_slice(&[start, output.stdout].concat()).unwrap();
    let next = listing["next"].as_u64().unwrap();
    assert_eq!(
        (&listing["complete"], &listing["nonces"]),
        (&json!(false), &json!(easy_matches(0..next as u32)))
    );
    let advice = format!("--start {next} --count {}", (1 << 32) - next);
    assert!(String::from_utf8_lossy(&output.stderr).contains(&advice));
}

#[test]
fn a_closed_pipe_ends_a_search_quietly() {
    let (mut child, _) = long_search();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(141), &b""[..]));
}

#[test]
fn verify_tells_valid_missing_truncated_invalid_and_empty_apart() {
    let genesis = Header::genesis().as_bytes().to_vec();
    let cases = [
        ([&genesis[..], &[0; 224]].concat(), 0, json!([true, "valid", 1, 2, null])),
        ([&genesis[..], &genesis[..50]].concat(), 1, json!([false, "truncated", 1, 0, 1])),
        (genesis.repeat(2), 1, json!([false, "invalid", 1, 0, 1])),
        (vec![0; 112], 1, json!([false, "empty", 0, 1, null])),
    ];
    for (input, code, expected) in cases {
        let report = json("verify -", input, code);
        assert_eq!(
            json!(["valid", "status", "checked", "missing", "first_bad_height"].map(|key| &report[key])),
            expected
        );
        assert_eq!(report["reason"].is_null(), code == 0);
    }
    assert!(text("verify -", genesis.repeat(2), 1).contains(&format!("expected          {GENESIS_HASH}")));
}

#[test]
fn verify_takes_a_network_and_a_start_height_and_says_what_it_left_out() {
    let genesis = hex(Network::Regtest.genesis());
    assert!(text("verify -", genesis.clone(), 1).contains("genesis block of regtest"));
    let report = text("verify - --network regtest --start-height 5", genesis, 0);
    assert!(
        report.contains("not checked       the genesis block, 1 link, 1 retarget, 1 median time"),
        "{report}"
    );
}

#[test]
fn bad_input_gets_one_line_and_no_output() {
    let good = hex(Header::genesis());
    let cases = [
        (format!("hash {}", &good[2..]), String::new(), "112 bytes"),
        (format!("hash z{}", &good[1..]), String::new(), "'z' is not a hex digit"),
        ("hash no/such.bin".into(), String::new(), "no/such.bin"),
        ("hash -".into(), String::new(), "no header"),
        ("hash -".into(), format!("{good}\n{}", &good[2..]), "truncated"),
        ("verify - -q".into(), format!("{good}\nzz\n"), "line 2"),
        ("search -".into(), format!("{good}\n{good}"), "more than one header"),
        ("search -".into(), hex(Header { bits: 0, ..Header::genesis() }), "--target"),
        (format!("search {good} --start 4294967295 --count 2"), String::new(), "past the last nonce"),
    ];
    for (arguments, stdin, expected) in cases {
        let output = lbry(&arguments, stdin, 2);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(expected) && message.lines().count() == 1, "{arguments}: {message}");
        assert!(output.stdout.is_empty(), "{arguments}");
    }
}
