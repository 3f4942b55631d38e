//! `--dump` and `--load`: a kernel's text in a file, with its flags in the first line.

use std::{
    fs,
    path::{Path, PathBuf},
};

use warpmark_shared::{
    backend::{Backend, Build, DeviceError, Flags, KernelKind, Platform},
    bench::self_test,
};

use super::platforms::provider;
use crate::{
    failure::{Failure, Outcome},
    input,
    output::Target,
};

/// A comment in both PTX and WGSL. The host code needs the flags to launch the kernel.
const FLAGS_LINE: &str = "// warpmark flags:";
const MAX_BYTES: u64 = 16 << 20;

pub fn path(folder: &Path, platform: Platform, kind: KernelKind) -> PathBuf {
    folder.join(kind.name()).with_extension(provider(platform).source.unwrap_or_default())
}

pub fn dump(folder: &Path, platform: Platform, kind: KernelKind, built: &Build) -> Outcome<PathBuf> {
    let source =
        built.source.as_ref().ok_or_else(|| Failure::Input(format!("{platform} has no kernel text")))?;
    fs::create_dir_all(folder).map_err(|cause| Failure::writing(folder.display(), cause))?;
    let path = path(folder, platform, kind);
    Target::create(Some(&path))?.fill(|file| write!(file, "{FLAGS_LINE} {}\n{source}", built.flags))?;
    Ok(path)
}

/// The saved kernel, once it has passed the self-test on this device.
pub fn load(folder: &Path, backend: &dyn Backend, kind: KernelKind) -> Outcome<Build> {
    let path = path(folder, backend.device().platform, kind);
    let place = path.display();
    let source = input::read_text(&path, MAX_BYTES)?;
    let flags = source.lines().next().and_then(|line| line.strip_prefix(FLAGS_LINE));
    let flags =
        flags.ok_or_else(|| Failure::at(&place, format_args!("line 1 must start with `{FLAGS_LINE}`")))?;
    let flags = flags.parse().and_then(|flags: Flags| flags.check(backend).map(|()| flags));
    let build = Build { flags: flags.map_err(|cause| Failure::at(&place, cause))?, source: Some(source) };
    match pollster::block_on(self_test(backend, kind, &build)) {
        Ok(()) => Ok(build),
        Err(DeviceError::WrongResult(cause)) => {
            Err(Failure::Check(format!("{place} failed the self-test: {cause}")))
        }
        Err(cause @ (DeviceError::Build(_) | DeviceError::BadFlags(_))) => Err(Failure::at(place, cause)),
        Err(other) => Err(other.into()),
    }
}
