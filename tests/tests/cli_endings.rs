//! Signals and a disk that fills: the command ends, and no file is left damaged.
#![cfg(unix)]

use std::{
    fs,
    io::{Read, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use tempfile::TempDir;
use warpmark_tests::{binary, signal};

const ENDLESS: &str = "stt simulate --events 1000000000000";

/// Starts a command in an empty folder, after the shell has run `prelude`.
fn start(prelude: &str, line: &str) -> (Child, TempDir) {
    let (mut command, folder) = (Command::new("sh"), TempDir::new().unwrap());
    command.arg("-c").arg(format!("{prelude}\nexec \"$0\" {line}")).arg(binary()).current_dir(&folder);
    // Tests that run under `nohup` would pass that on, and the endless command would fill the disk.
    // SAFETY: `signal` may be called between fork and exec, and the default action runs no code.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        })
    };
    (command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(), folder)
}

fn files(folder: &TempDir) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn wait_for_partial_file(child: &mut Child, folder: &TempDir) {
    while !files(folder).iter().any(|name| name.ends_with(".partial")) {
        assert_eq!(child.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn each_signal_ends_a_busy_or_waiting_command_and_leaves_the_old_file() {
    for name in ["INT", "TERM", "HUP"] {
        for command in [&format!("{ENDLESS} -o"), "stt tracklets - -o", "bench --show - --save"] {
            let (mut child, folder) = start("echo old >out.csv", &format!("{command} out.csv"));
            let _open = child.stdin.take();
            wait_for_partial_file(&mut child, &folder);
            signal(&child, name);
            let ending = (child.wait().unwrap().code(), files(&folder));
            assert_eq!(ending, (Some(130), vec!["out.csv".into()]), "{name} to {command}");
            assert_eq!(fs::read_to_string(folder.path().join("out.csv")).unwrap(), "old\n");
        }
    }
}

#[test]
fn a_signal_ends_a_command_whose_output_nobody_reads() {
    let (mut child, _folder) = start("", ENDLESS);
    // One batch is far more than a pipe holds, so the program is now stuck in a write.
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 1000]).unwrap();
    signal(&child, "TERM");
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn an_ignored_hang_up_stays_ignored() {
    let (mut child, folder) = start("trap '' HUP", "stt tracklets - -o out.csv");
    wait_for_partial_file(&mut child, &folder);
    signal(&child, "HUP");
    child.stdin.take().unwrap().write_all(b"event,tube\n1,5\n").unwrap();
    assert_eq!((child.wait().unwrap().code(), files(&folder)), (Some(0), vec!["out.csv".into()]));
}

#[test]
fn a_write_that_fails_half_way_leaves_no_file() {
    for command in ["stt geometry -o out.csv", &format!("{ENDLESS} -o out.parquet"), "man ."] {
        let (mut child, folder) = start("ulimit -f 1; trap '' XFSZ", command);
        assert_eq!((child.wait().unwrap().code(), files(&folder)), (Some(2), Vec::new()), "{command}");
    }
}
