//! The web app's files, which the build script compressed into this binary.

use std::{
    hash::{DefaultHasher, Hasher},
    io::Read,
    path::Path,
};

use axum::{
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use flate2::read::GzDecoder;

use super::refusal::Refusal;
use crate::{failure::Outcome, output};

/// Brotli is a quarter smaller, but browsers take it only from HTTPS and localhost.
struct File {
    name: &'static str,
    gzip: &'static [u8],
    brotli: &'static [u8],
}

static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/site.rs"));

pub async fn file(uri: Uri, request: HeaderMap) -> Result<Response, Refusal> {
    let name = uri.path().strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
    let Some(file) = FILES.iter().find(|file| file.name == name) else {
        return Err(Refusal::new(StatusCode::NOT_FOUND, "no such file"));
    };
    let mut hasher = DefaultHasher::new();
    hasher.write(file.brotli);
    let tag = format!("W/\"{:x}\"", hasher.finish());
    let asked = |name| request.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let headers = [
        (header::CONTENT_TYPE, content_type(name)),
        (header::ETAG, &tag),
        (header::CACHE_CONTROL, "no-cache"),
        (header::VARY, "accept-encoding"),
    ];
    if asked(header::IF_NONE_MATCH) == tag {
        return Ok((StatusCode::NOT_MODIFIED, headers).into_response());
    }
    let accepted = |(coding, _): &(&str, _)| {
        asked(header::ACCEPT_ENCODING).split(',').any(|offer| offer.trim() == *coding)
    };
    Ok(match [("br", file.brotli), ("gzip", file.gzip)].into_iter().find(accepted) {
        Some((coding, bytes)) => (headers, [(header::CONTENT_ENCODING, coding)], bytes).into_response(),
        None => (headers, unpack(file.gzip)).into_response(),
    })
}

/// Saves the app as a static site.
pub fn write_to(folder: &Path) -> Outcome {
    FILES.iter().try_for_each(|file| output::save(&folder.join(file.name), &unpack(file.gzip)))
}

fn unpack(packed: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut bytes).expect("the build script wrote valid gzip");
    bytes
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}
