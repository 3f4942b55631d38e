//! The CUDA back end on a mock driver library: each fault ends in the right result or a clear error.
#![cfg(target_os = "linux")]

use std::{fs, os::unix::fs::symlink, path::PathBuf, process::Command};

use tempfile::TempDir;
use warpmark_shared::lbry::Header;
use warpmark_tests::{binary, skipped, warpmark};

struct Machine(TempDir);

struct Run {
    code: i32,
    stderr: String,
}

impl Machine {
    /// A folder with the mock driver and `hits.csv`, which has enough one-tube events for many batches.
    fn new() -> Option<Self> {
        let mock = binary().with_file_name("examples/libmock_cuda.so");
        if !mock.exists() {
            skipped("the mock driver is not built; add --examples");
            return None;
        }
        let machine = Self(TempDir::new().unwrap());
        symlink(mock, machine.path("libcuda.so.1")).unwrap();
        let rows: String = (0..150_000).map(|event| format!("{event},{}\n", event % 4542 + 1)).collect();
        fs::write(machine.path("hits.csv"), format!("event,tube\n{rows}")).unwrap();
        Some(machine)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, fault: &str, arguments: &[&str]) -> Run {
        let mut command = warpmark();
        command.current_dir(&self.0).env("LD_LIBRARY_PATH", self.0.path()).env("MOCK_CUDA_FAULT", fault);
        let output = command.args(arguments).arg("--quiet").output().unwrap();
        Run { code: output.status.code().unwrap(), stderr: String::from_utf8(output.stderr).unwrap() }
    }

    fn tracklets(&self, fault: &str, platform: &str, output: &str) -> Run {
        self.run(fault, &["stt", "tracklets", "hits.csv", "-p", platform, "-o", output])
    }
}

fn genesis_hex() -> String {
    Header::genesis().as_bytes().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn with_little_memory_smaller_batches_give_the_same_result() {
    let Some(machine) = Machine::new() else { return };
    assert_eq!(machine.tracklets("none", "cpu", "cpu.csv").code, 0);
    for fault in ["none", "little-memory"] {
        let run = machine.tracklets(fault, "cuda", "cuda.csv");
        assert_eq!(run.code, 0, "{fault}: {}", run.stderr);
        assert!(fs::read(machine.path("cuda.csv")).unwrap() == fs::read(machine.path("cpu.csv")).unwrap());
    }
}

#[test]
fn other_faults_give_one_line_and_no_output() {
    let Some(machine) = Machine::new() else { return };
    for (fault, code, cause) in [
        ("no-device", 3, "CUDA error 100"),
        ("old-driver", 3, "error 222 (MOCK) while compiling the PTX: the PTX is newer than the driver"),
        ("no-memory", 3, "out of memory"),
        ("lost", 3, "the device was lost: CUDA error 719"),
        ("untouched", 1, "was not solved"),
        ("wrong", 1, "wrong result"),
    ] {
        let run = machine.tracklets(fault, "cuda", "out.csv");
        assert_eq!((run.code, run.stderr.lines().count()), (code, 1), "{fault}: {}", run.stderr);
        assert!(run.stderr.contains(cause), "{fault}: {}", run.stderr);
        assert!(!machine.path("out.csv").exists(), "{fault}");
    }
}

#[test]
fn a_search_that_never_ran_is_not_taken_for_one_that_found_nothing() {
    let Some(machine) = Machine::new() else { return };
    let run = machine.run("untouched", &["lbry", "search", &genesis_hex(), "--count", "100", "-p", "cuda"]);
    assert_eq!(run.code, 1, "{}", run.stderr);
    assert!(run.stderr.contains("planted nonce"), "{}", run.stderr);
}

/// Without a GPU this is as far as the printed PTX can be checked.
#[test]
fn the_hash_kernels_assemble() {
    let Some(machine) = Machine::new() else { return };
    let Some(assembler) = std::env::var_os("PTXAS") else { return skipped("PTXAS does not name ptxas") };
    let header = genesis_hex();
    let search = |flags| vec!["search", &header, "--count", "1", "--flags", flags];
    for (kernel, command) in [
        ("digest.ptx", vec!["hash", &header]),
        ("search.ptx", search("shape=unrolled doubles=on")),
        ("search.ptx", search("shape=looped doubles=off mad=64")),
    ] {
        machine.run("untouched", &[&["lbry"], &command[..], &["-p", "cuda", "--dump", "."]].concat());
        let mut assemble = Command::new(&assembler);
        assert!(assemble.current_dir(&machine.0).args(["-arch=sm_90", kernel]).status().unwrap().success());
        fs::remove_file(machine.path(kernel)).unwrap();
    }
}
