//! Tuning results, a small file for each device and kernel. Whatever is damaged or stale counts as absent.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::Read,
    path::PathBuf,
};

use serde::{Deserialize, Serialize};
use warpmark_shared::{
    backend::{Backend, KernelKind},
    bench::{Bench, Host, Stop, Tuning},
    report::Task,
};

use crate::output::Target;

const MAX_BYTES: u64 = 1 << 16;

#[derive(Serialize, Deserialize)]
struct Entry {
    device: String,
    tuning: Tuning,
    /// Over the tuning, the driver and this build of the program.
    checksum: u64,
}

pub fn load(backend: &dyn Backend, kind: KernelKind) -> Option<Tuning> {
    let mut text = String::new();
    fs::File::open(path(backend, kind)?).ok()?.take(MAX_BYTES).read_to_string(&mut text).ok()?;
    let entry: Entry = serde_json::from_str(&text).ok()?;
    (entry.checksum == checksum(backend, &entry.tuning)).then_some(entry.tuning)
}

pub fn speed(backend: &dyn Backend, kind: KernelKind) -> Option<f64> {
    load(backend, kind).map(|tuning| tuning.per_second)
}

/// Measures the tuning, and keeps it.
pub fn refresh(
    bench: &mut Bench,
    backend: &dyn Backend,
    task: Task,
    host: &mut dyn Host,
) -> Result<Tuning, Stop> {
    let tuning = pollster::block_on(bench.tune(backend, task, host))?;
    // A cache that cannot be written only costs the next run some time.
    let _ = store(backend, task.kernel(), tuning.clone());
    Ok(tuning)
}

fn store(backend: &dyn Backend, kind: KernelKind, tuning: Tuning) -> Option<()> {
    let path = path(backend, kind)?;
    let entry = Entry { device: backend.device().name.clone(), checksum: checksum(backend, &tuning), tuning };
    fs::create_dir_all(path.parent()?).ok()?;
    Target::create(Some(&path)).ok()?.fill(|file| Ok(serde_json::to_writer_pretty(file, &entry)?)).ok()
}

fn path(backend: &dyn Backend, kind: KernelKind) -> Option<PathBuf> {
    let chosen = env::var_os("WARPMARK_CACHE_DIR").filter(|folder| !folder.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("warpmark")))?;
    let device = backend.device();
    let id = digest((&device.name, &device.pci_address, device.threads));
    Some(folder.join(format!("{}-{id:016x}-{}.json", device.platform, kind.name())))
}

fn checksum(backend: &dyn Backend, tuning: &Tuning) -> u64 {
    let program = env::current_exe().and_then(fs::metadata).ok();
    let build = program.map(|program| (program.len(), program.modified().ok()));
    digest((format!("{tuning:?}"), &backend.device().driver, env!("CARGO_PKG_VERSION"), build))
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
