//! Each stage of the hash for one header.

use leptos::prelude::*;
use warpmark_shared::lbry::{Header, Target, reference};

fn stages(header: Header) -> impl IntoView {
    let trace = reference::trace(&header);
    let rows = [
        ("SHA-256", "of the header", const_hex::encode(trace.header_sha256)),
        ("SHA-256", "again: the block hash, shown reversed", trace.block_hash.to_string()),
        ("SHA-512", "of the block hash", const_hex::encode(trace.sha512)),
        ("RIPEMD-160", "of its first half", const_hex::encode(trace.left_ripemd160)),
        ("RIPEMD-160", "of its second half", const_hex::encode(trace.right_ripemd160)),
        ("SHA-256", "of both", const_hex::encode(trace.joined_sha256)),
        ("SHA-256", "again: the proof-of-work hash, shown reversed", trace.pow_hash.to_string()),
    ];
    let row = |(name, role, hex)| view! { <li><b>{name}</b> " " <span class="muted">{role}</span> <code>{hex}</code></li> };
    let target = Target::from_bits(header.bits);
    let (class, verdict) = match target {
        Some(target) if target.is_met_by(&trace.pow_hash) => ("verdict good", "✓ The hash meets the target"),
        Some(_) => ("verdict bad", "✗ The hash is above the target"),
        None => ("verdict bad", "✗ The bits are not a valid target"),
    };
    view! {
        <ol id="stages">{rows.map(row)}</ol>
        <p id="meets" class=class><b>{verdict}</b> <code>{target.map(|target| target.to_string())}</code></p>
    }
}

#[component]
pub fn Stages(header: RwSignal<Result<Header, String>>) -> impl IntoView {
    view! {
        <section class="card">
            <h2>"Stages of the hash"</h2>
            {move || header.get().ok().map(stages)}
        </section>
    }
}
