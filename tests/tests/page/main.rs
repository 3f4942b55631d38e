//! The real page in headless Chromium. Every test also fails on a console error.
#![cfg(not(target_arch = "wasm32"))]

mod compare;
mod fallback;
mod hash;
mod tracker;

use warpmark_tests::browser;
