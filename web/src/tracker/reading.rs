//! Parses a text file in the tab: in slices on all cores where that works, and otherwise in one go.

use futures_util::StreamExt;
use js_sys::Array;
use warpmark_shared::job::{
    Event, Fault, Progress, Step, packed,
    slices::{Mender, head_length, keeps_head},
};
use web_sys::Blob;

use crate::{
    browser,
    engine::{self, Body},
};

/// The least and the most bytes of a slice.
const SLICE_BYTES: (u64, u64) = (1 << 20, 4 << 20);
/// How far to look for the end of the file's head, or of a line.
const WINDOW_BYTES: u64 = 1 << 15;

/// Gives `each` the events of [`Step::Read`].
pub async fn read(file: &Blob, each: &mut dyn FnMut(Event)) -> Result<(), Fault> {
    if file.size() as u64 > SLICE_BYTES.0 {
        if in_slices(file, each).await.is_some() {
            return Ok(());
        }
        each(Event::Restart);
    }
    engine::step(&Step::Read, Body::File(file), each).await
}

async fn in_slices(file: &Blob, each: &mut dyn FnMut(Event)) -> Option<()> {
    let size = file.size() as u64;
    let head = head_length(&window(file, 0).await?)? as u64;
    let length = size.div_ceil(browser::cores() as u64).clamp(SLICE_BYTES.0, SLICE_BYTES.1);
    // Each slice ends with the line that its last byte is in.
    let cut = async |at: u64| match at {
        _ if at == head || at >= size => Some(at.min(size)),
        _ => line_end(file, at).await,
    };
    let read_slice = async |start: u64| {
        let rows = browser::slice(file, cut(start).await?..cut(start + length).await?).ok()?;
        let slice = browser::join(&Array::of2(&browser::slice(file, 0..head).ok()?.into(), &rows), "");
        match rows.size() {
            0.0 => Some(Vec::new()),
            _ if keeps_head(&window(&slice, 0).await?, head as usize) => parts_of(&slice).await,
            _ => None,
        }
    };
    let starts = (0..(size - head).div_ceil(length)).map(|slice| head + slice * length);
    let mut slices = engine::on_all_cores(starts.map(read_slice));
    let (mut mender, mut done, mut position) = (Mender::default(), 0, head);
    while let Some(parts) = slices.next().await {
        for part in parts? {
            if let Some(whole) = mender.push(part).ok()? {
                done += packed::split(&whole).count() as u64;
                each(Event::Data(whole));
            }
        }
        position = size.min(position + length);
        each(Event::Progress(Progress { done, share: Some(position as f64 / size as f64) }));
    }
    mender.finish().map(Event::Data).into_iter().for_each(each);
    Some(())
}

async fn window(file: &Blob, start: u64) -> Option<Vec<u8>> {
    browser::bytes_of(&browser::slice(file, start..start + WINDOW_BYTES).ok()?).await.ok()
}

async fn line_end(file: &Blob, from: u64) -> Option<u64> {
    let bytes = window(file, from).await?;
    let end = bytes.iter().position(|&byte| byte == b'\n').map(|at| at + 1);
    // The file's last line may have no end.
    let end = end.or((bytes.len() < WINDOW_BYTES as usize).then_some(bytes.len()))?;
    Some(from + end as u64)
}

async fn parts_of(slice: &Blob) -> Option<Vec<Vec<u8>>> {
    let (mut parts, mut plain) = (Vec::new(), true);
    let mut take = |event| match event {
        Event::Data(bytes) => parts.push(bytes),
        Event::Note(_) | Event::Restart => plain = false,
        _ => {}
    };
    engine::step(&Step::Read, Body::File(slice), &mut take).await.ok()?;
    plain.then_some(parts)
}
