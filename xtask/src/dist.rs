//! The release: an archive for this system, and the web app as a static site.

use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::run;

const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "warpmark.bash"),
    ("zsh", "_warpmark"),
    ("fish", "warpmark.fish"),
    ("powershell", "_warpmark.ps1"),
];

pub fn dist(sh: &Shell) -> Result<()> {
    let binary = run::build(sh)?;
    let host = cmd!(sh, "rustc --print host-tuple").read()?;
    let name = format!("warpmark-{}-{host}", env!("CARGO_PKG_VERSION"));
    let (site, folder) = (sh.current_dir().join("dist/site"), sh.current_dir().join("dist").join(&name));
    for stale in [&site, &folder] {
        sh.remove_path(stale)?;
        sh.create_dir(stale)?;
    }
    cmd!(sh, "{binary} serve --write-site {site}").run()?;

    sh.copy_file(&binary, folder.join(binary.file_name().context("the binary has a name")?))?;
    for (shell, file) in COMPLETIONS {
        sh.write_file(
            folder.join("completions").join(file),
            cmd!(sh, "{binary} completions {shell}").read()? + "\n",
        )?;
    }
    cmd!(sh, "{binary} man {folder}/man").run()?;
    for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        sh.copy_file(file, &folder)?;
    }
    copy_folder(sh, "docs".as_ref(), &folder.join("docs"))?;
    copy_folder(sh, &site, &folder.join("site"))?;

    cmd!(sh, "tar -czf dist/{name}.tar.gz -C dist {name}").run()?;
    sh.remove_path(folder)?;
    println!("made dist/{name}.tar.gz and dist/site");
    Ok(())
}

fn copy_folder(sh: &Shell, from: &Path, to: &Path) -> Result<()> {
    sh.create_dir(to)?;
    for entry in sh.read_dir(from)? {
        let copy = to.join(entry.file_name().context("an entry has a name")?);
        if entry.is_dir() { copy_folder(sh, &entry, &copy)? } else { sh.copy_file(&entry, copy)? }
    }
    Ok(())
}
