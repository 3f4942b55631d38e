//! Finds or installs what the other verbs need.

use std::{
    env, fmt, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Shell, cmd};

pub const WASM: &str = "wasm32-unknown-unknown";

/// A package manager, its verb, and its names for Chromium, Chromium's driver and lavapipe.
const MANAGERS: [(&str, &str, &str); 3] = [
    (
        "apt-get",
        "install -y --no-install-recommends",
        "chromium chromium-driver mesa-vulkan-drivers libvulkan1",
    ),
    ("dnf", "install -y", "chromium chromedriver mesa-vulkan-drivers vulkan-loader"),
    ("pacman", "-S --needed --noconfirm", "chromium vulkan-swrast vulkan-icd-loader"),
];

/// A check did not run for want of an optional tool. CI must have every tool, so there it is a failure.
#[derive(Debug)]
pub struct Skipped(pub String);

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Cargo's output folder, wherever that is configured to be: this program is `debug/xtask` in it.
pub fn target_dir() -> Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).context("start xtask with `cargo xtask`")?.into())
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file())
}

pub fn in_ci() -> bool {
    env::var_os("CI").is_some_and(|value| !value.is_empty() && value != "false")
}

fn is_root(sh: &Shell) -> bool {
    cfg!(unix) && cmd!(sh, "id -u").read().is_ok_and(|id| id == "0")
}

pub fn rust_target(sh: &Shell, target: &str) -> Result<()> {
    if Path::new(&cmd!(sh, "rustc --print target-libdir --target {target}").read()?).is_dir() {
        return Ok(());
    }
    rustup(sh, "target", target)
}

/// Makes `cargo <verb>` work.
pub fn rust_component(sh: &Shell, verb: &str, component: &str) -> Result<()> {
    if cmd!(sh, "cargo {verb} --version").ignore_stderr().read().is_ok() {
        return Ok(());
    }
    rustup(sh, "component", component)
}

fn rustup(sh: &Shell, kind: &str, name: &str) -> Result<()> {
    cmd!(sh, "rustup {kind} add {name}").run().with_context(|| {
        format!("Rust lacks the {kind} {name}. Run `rustup {kind} add {name}`, or get it where you got Rust")
    })
}

/// Chromium, its driver and, on Linux, the lavapipe software GPU.
pub fn browser_and_software_gpu(sh: &Shell) -> Result<()> {
    if has_browser_and_software_gpu() {
        return Ok(());
    }
    let Some((manager, verb, packages)) = MANAGERS.into_iter().find(|(name, ..)| on_path(name).is_some())
    else {
        let advice = match env::consts::OS {
            "macos" => "Run this, then try again:\n\n    brew install --cask google-chrome chromedriver\n",
            "windows" => {
                "Run this, then try again:\n\n    winget install Google.Chrome Chromium.ChromeDriver\n"
            }
            _ => "Install them and Mesa's lavapipe Vulkan driver, then try again.",
        };
        bail!("the tests need Chromium or Chrome, and chromedriver on the PATH. {advice}");
    };
    let update = (manager == "apt-get").then(|| "apt-get update".to_owned());
    let commands: Vec<_> = update.into_iter().chain([format!("{manager} {verb} {packages}")]).collect();
    ensure!(
        is_root(sh),
        "the tests need Chromium, its driver and lavapipe. Run this, then try again:\n\n    sudo {}\n",
        commands.join(" && sudo ")
    );
    let commands = commands.join(" && ");
    cmd!(sh, "sh -c {commands}").env("DEBIAN_FRONTEND", "noninteractive").run()?;
    ensure!(has_browser_and_software_gpu(), "{manager} did not provide Chromium, chromedriver and lavapipe");
    Ok(())
}

fn has_browser_and_software_gpu() -> bool {
    let browsers = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
    let has_browser = || browsers.into_iter().any(|name| on_path(name).is_some());
    let has_lavapipe = || {
        let mut drivers = fs::read_dir("/usr/share/vulkan/icd.d").into_iter().flatten().flatten();
        drivers.any(|driver| driver.file_name().to_string_lossy().starts_with("lvp_icd"))
    };
    // Elsewhere the browser is not on the PATH, and the system has a GPU interface of its own.
    on_path("chromedriver").is_some() && (!cfg!(target_os = "linux") || has_browser() && has_lavapipe())
}
