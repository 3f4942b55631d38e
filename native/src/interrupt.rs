//! Ctrl-C, SIGTERM and SIGHUP. They end the process without leaving a partial file, and a long job may ask
//! to wind up first.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process,
    sync::{
        Mutex, Once, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use tokio::sync::SetOnce;

use crate::failure::INTERRUPTED;

/// How long a job has to wind up. It may be stuck, as on a pipe that nobody reads.
const GRACE: Duration = Duration::from_secs(5);

static WATCHED: AtomicBool = AtomicBool::new(false);
static REQUESTED: SetOnce<()> = SetOnce::const_new();
static PARTIAL_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// From now on the first signal only asks the job to end, through [`requested`]. A second one ends it.
pub fn watch() {
    WATCHED.store(true, Ordering::Relaxed);
    listen();
}

pub fn requested() -> bool {
    REQUESTED.initialized()
}

pub async fn until_requested() {
    REQUESTED.wait().await;
}

/// Creates a file that is deleted if a signal ends the process before it is renamed.
pub fn create_partial(path: &Path) -> io::Result<File> {
    listen();
    let mut files = PARTIAL_FILES.lock().unwrap_or_else(PoisonError::into_inner);
    File::create_new(path).inspect(|_| files.push(path.into()))
}

fn listen() {
    static LISTENING: Once = Once::new();
    // If no handler can be set, the signals keep their default effect.
    LISTENING.call_once(|| respecting_nohup(|| drop(ctrlc::set_handler(on_signal))));
}

fn on_signal() {
    if !WATCHED.load(Ordering::Relaxed) || REQUESTED.set(()).is_err() {
        quit();
    }
    thread::spawn(|| {
        thread::sleep(GRACE);
        quit()
    });
}

fn quit() -> ! {
    let files = PARTIAL_FILES.lock().unwrap_or_else(PoisonError::into_inner);
    files.iter().for_each(|path| drop(fs::remove_file(path)));
    process::exit(INTERRUPTED.into())
}

/// A hang-up that was ignored before `set_handlers` is ignored after it.
fn respecting_nohup(set_handlers: impl FnOnce()) {
    #[cfg(unix)]
    // SAFETY: ignoring a signal runs no code, and the action that it replaces is only compared.
    let ignore_hang_up = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN };
    #[cfg(not(unix))]
    let ignore_hang_up = || false;

    let was_ignored = ignore_hang_up();
    set_handlers();
    if was_ignored {
        ignore_hang_up();
    }
}
