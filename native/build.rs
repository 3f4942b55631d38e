//! Builds the web app and embeds it, compressed, so that `cargo install` alone gives the whole product.
//!
//! `WARPMARK_SITE=DIR` embeds a ready-made site instead.

use std::{
    env,
    error::Error,
    fmt::Write as _,
    fs::{self, File},
    io::Write as _,
    path::{Path, PathBuf},
    process::{self, Command},
};

use flate2::{Compression, write::GzEncoder};
use wasm_bindgen_cli_support::Bindgen;

type Fallible<T = ()> = Result<T, Box<dyn Error>>;
/// Each file's path in a URL, and its bytes.
type Site = Vec<(String, Vec<u8>)>;

const WASM: &str = "wasm32-unknown-unknown";
const PAGE_SOURCES: [&str; 7] =
    ["web/src", "web/static", "web/Cargo.toml", "shared/src", "kernels-wgsl/src", "Cargo.toml", "Cargo.lock"];

fn main() {
    if let Err(error) = embed() {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn embed() -> Fallible {
    println!("cargo::rerun-if-env-changed=WARPMARK_SITE");
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut site = Site::new();
    match env::var_os("WARPMARK_SITE").filter(|folder| !folder.is_empty()) {
        Some(folder) => {
            println!("cargo::rerun-if-changed={}", folder.display());
            read_folder(folder.as_ref(), "", &mut site)?;
            if site.iter().all(|(name, _)| name != "index.html") {
                return Err(format!("WARPMARK_SITE: {} has no index.html", folder.display()).into());
            }
        }
        // Clippy makes no program, so it needs no page.
        None if env::var_os("CLIPPY_ARGS").is_some() => {}
        None => build_page(&out, &mut site)?,
    }
    site.sort();

    let mut table = String::from("&[");
    for (index, (name, bytes)) in site.iter().enumerate() {
        let [gzip, brotli] = ["gz", "br"].map(|ending| out.join(format!("{index}.{ending}")));
        let mut encoder = GzEncoder::new(File::create(&gzip)?, Compression::best());
        encoder.write_all(bytes)?;
        encoder.finish()?;
        brotli::BrotliCompress(&mut &bytes[..], &mut File::create(&brotli)?, &Default::default())?;
        write!(
            table,
            "File {{ name: {name:?}, gzip: include_bytes!({gzip:?}), brotli: include_bytes!({brotli:?}) }},"
        )?;
    }
    Ok(fs::write(out.join("site.rs"), table + "]")?)
}

fn read_folder(folder: &Path, prefix: &str, site: &mut Site) -> Fallible {
    for entry in fs::read_dir(folder).map_err(|cause| format!("{}: {cause}", folder.display()))? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            read_folder(&entry.path(), &format!("{name}/"), site)?;
        } else {
            site.push((name, fs::read(entry.path())?));
        }
    }
    Ok(())
}

fn build_page(out: &Path, site: &mut Site) -> Fallible {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    for source in PAGE_SOURCES {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    require_wasm_target()?;

    // The outer build holds the lock on its own folder. OUT_DIR is <target>/<profile>/build/<package>/out.
    let target = out.ancestors().nth(4).unwrap_or(out).join("web");
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--package", "warpmark-web", "--profile", "web", "--target", WASM, "--target-dir"])
        .arg(&target)
        .current_dir(&root)
        // The outer build's flags are for another processor. Leptos makes less code of erased components.
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128\x1f--cfg=erase_components")
        .env_remove("CARGO_BUILD_BUILD_DIR")
        .status()?;
    if !status.success() {
        return Err("the web app did not build".into());
    }

    let bound = out.join("bound");
    Bindgen::new()
        .input_path(target.join(WASM).join("web/warpmark-web.wasm"))
        .out_name("warpmark")
        .web(true)?
        .typescript(false)
        .omit_default_module_path(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(&bound)?;
    read_folder(&bound, "", site)?;
    read_folder(&root.join("web/static"), "", site)
}

fn require_wasm_target() -> Fallible {
    let printed =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM]).output()?;
    if Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir() {
        return Ok(());
    }
    Err(format!(
        "warpmark's web app needs Rust's WebAssembly target. Install it, then build again:\n\n    \
         rustup target add {WASM}\n\n\
         Or set WARPMARK_SITE to the folder of a ready-made site, such as `site` in a release archive."
    )
    .into())
}
