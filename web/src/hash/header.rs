//! A header as hex and as fields. Editing either one rewrites the other.

use leptos::prelude::*;
use warpmark_shared::lbry::{
    Hash256, Header,
    files::{read_one, strip_0x},
};

use crate::app::widgets::whole;

/// The header being edited. While any text is wrong, `header` is the error.
#[derive(Clone, Copy)]
pub struct Draft {
    pub header: RwSignal<Result<Header, String>>,
    hex: RwSignal<String>,
    fields: [RwSignal<String>; FIELDS.len()],
}

const FIELDS: [(&str, &str); 7] = [
    ("version", "Version"),
    ("time", "Time"),
    ("bits", "Bits"),
    ("nonce", "Nonce"),
    ("previous", "Previous block"),
    ("merkle", "Merkle root"),
    ("claims", "Claim-trie root"),
];

impl Draft {
    pub fn new(header: Header) -> Self {
        let fields = std::array::from_fn(|_| RwSignal::default());
        let draft = Self { header: RwSignal::new(Ok(header)), hex: RwSignal::default(), fields };
        draft.set(header);
        draft
    }

    pub fn set(self, header: Header) {
        self.hex.set(const_hex::encode(header.as_bytes()));
        self.read_hex();
    }

    fn read_hex(self) {
        let header =
            read_one(self.hex.read_untracked().as_bytes()).map_err(|cause| format!("Header: {cause}"));
        if let Ok(Header { version, previous, merkle_root, claim_trie_root, time, bits, nonce }) = header {
            let numbers = [version.to_string(), time.to_string(), format!("{bits:#010x}"), nonce.to_string()];
            let hashes = [previous, merkle_root, claim_trie_root].map(|hash| hash.to_string());
            self.fields
                .iter()
                .zip(numbers.into_iter().chain(hashes))
                .for_each(|(field, text)| field.set(text));
        }
        self.header.set(header);
    }

    fn read_fields(self) -> Result<Header, String> {
        let number = |place: usize| whole(FIELDS[place].1, &self.fields[place].read_untracked());
        let hash = |place: usize| {
            let hash = strip_0x(self.fields[place].read_untracked().trim()).parse::<Hash256>();
            hash.map_err(|cause| format!("{}: {cause}", FIELDS[place].1))
        };
        let header = Header {
            version: number(0)?,
            time: number(1)?,
            bits: number(2)?,
            nonce: number(3)?,
            previous: hash(4)?,
            merkle_root: hash(5)?,
            claim_trie_root: hash(6)?,
        };
        self.hex.set(const_hex::encode(header.as_bytes()));
        Ok(header)
    }
}

#[component]
pub fn Editor(draft: Draft) -> impl IntoView {
    let pasted = move |event| {
        draft.hex.set(event_target_value(&event));
        draft.read_hex();
    };
    let fields = FIELDS
        .iter()
        .zip(draft.fields)
        .map(|((id, label), text)| crate::app::widgets::field(id, label, "", text));
    let date = move || {
        let time = js_sys::Date::new(&(f64::from(draft.header.get().ok()?.time) * 1e3).into());
        Some(format!("Dated {}.", String::from(time.to_utc_string())))
    };
    view! {
        <section class="card">
            <div class="title">
                <h2>"Block header"</h2>
                <button on:click=move |_| draft.set(Header::genesis())>"Genesis block"</button>
            </div>
            <label class="field">
                "112 bytes as hex, or a node's JSON"
                <textarea id="header" rows="4" spellcheck="false" prop:value=draft.hex on:input=pasted></textarea>
            </label>
            <div class="header-fields" on:input=move |_| draft.header.set(draft.read_fields())>
                {fields.collect_view()}
            </div>
            <p class="muted">{date}</p>
            {move || draft.header.get().err().map(|why| view! { <p id="header-error" class="error" role="alert">{why}</p> })}
        </section>
    }
}
