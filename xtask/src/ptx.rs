//! The automaton's PTX is committed, so that building warpmark needs no CUDA toolkit.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Shell, cmd};

use crate::setup::{self, Skipped};

const SOURCE: &str = "kernels-cuda/src/stt/automaton.cu";
const PTX: &str = "kernels-cuda/src/stt/automaton.ptx";
/// Another version of the compiler gives other PTX.
const NVCC_VERSION: &str = "13.0.88";
/// The kernel uses nothing newer than these, so drivers from 450 and GPUs from Maxwell on can load it.
const OLDEST: [(&str, &str); 2] = [(".version ", ".version 7.0"), (".target ", ".target sm_52")];
/// Its layout changes from version to version.
const FORMATTER: &str = "clang-format-14";

pub fn regenerate(sh: &Shell) -> Result<()> {
    let nvcc = find_nvcc(sh)?.map_or_else(|| install_nvcc(sh), Ok)?;
    Ok(sh.write_file(PTX, compile(sh, nvcc)?)?)
}

pub fn check(sh: &Shell) -> Result<()> {
    let nvcc = match find_nvcc(sh)? {
        Some(nvcc) => nvcc,
        None if setup::in_ci() => install_nvcc(sh)?,
        None => bail!(Skipped(format!("no nvcc {NVCC_VERSION}; `cargo xtask ptx` installs it"))),
    };
    let matches = compile(sh, nvcc)?.lines().eq(without_path_hash(sh.read_file(PTX)?).lines());
    ensure!(matches, "{PTX} does not match its source; run `cargo xtask ptx`");
    Ok(())
}

pub fn check_format(sh: &Shell) -> Result<()> {
    match setup::on_path(FORMATTER) {
        Some(formatter) => Ok(cmd!(sh, "{formatter} --dry-run --Werror {SOURCE}").run()?),
        None => bail!(Skipped(format!("no {FORMATTER} to check the CUDA source with"))),
    }
}

fn compile(sh: &Shell, nvcc: PathBuf) -> Result<String> {
    let scratch = sh.create_temp_dir()?;
    let output = scratch.path().join("automaton.ptx");
    cmd!(sh, "{nvcc} -ptx -arch=compute_75 -O3 -Werror all-warnings -o {output} {SOURCE}").run()?;
    let text = without_path_hash(sh.read_file(&output)?);
    let lines = text
        .lines()
        .map(|line| OLDEST.iter().find(|(start, _)| line.starts_with(start)).map_or(line, |oldest| oldest.1));
    let lowered = lines.flat_map(|line| [line, "\n"]).collect();

    // The assembler refuses any instruction that is newer than the text claims.
    sh.write_file(&output, &lowered)?;
    let (ptxas, binary) = (nvcc.with_file_name("ptxas"), output.with_extension("cubin"));
    cmd!(sh, "{ptxas} -arch=sm_80 -o {binary} {output}").run()?;
    Ok(lowered)
}

/// nvcc puts a hash of the source's absolute path in the names of internal symbols.
fn without_path_hash(ptx: String) -> String {
    match ptx.split_once("_INTERNAL_").and_then(|(_, rest)| rest.get(..8)) {
        Some(hash) => ptx.replace(&format!("_{hash}_"), "_00000000_"),
        None => ptx,
    }
}

fn toolkit() -> Result<PathBuf> {
    Ok(setup::target_dir()?.join(format!("tools/cuda-{NVCC_VERSION}")))
}

pub fn find_nvcc(sh: &Shell) -> Result<Option<PathBuf>> {
    let places =
        [env::var_os("NVCC").map(PathBuf::from), Some(toolkit()?.join("bin/nvcc")), setup::on_path("nvcc")];
    let fits =
        |nvcc: &PathBuf| cmd!(sh, "{nvcc} --version").read().is_ok_and(|text| text.contains(NVCC_VERSION));
    Ok(places.into_iter().flatten().find(fits))
}

fn install_nvcc(sh: &Shell) -> Result<PathBuf> {
    let micromamba = setup::on_path("micromamba").with_context(|| {
        format!("this needs nvcc {NVCC_VERSION} (on the PATH, or named by NVCC), or micromamba to install it")
    })?;
    let toolkit = toolkit()?;
    cmd!(sh, "{micromamba} create --yes --quiet --prefix {toolkit} --channel conda-forge")
        .args(["cuda-nvcc-tools", "cuda-nvcc-impl"].map(|package| format!("{package}={NVCC_VERSION}")))
        .arg("cuda-cudart-dev")
        .run()?;
    Ok(toolkit.join("bin/nvcc"))
}
