//! The Hash view: one header and its stages, the nonce search, and the chain verifier.

mod header;
mod search;
mod stages;
mod verify;

use leptos::prelude::*;
use warpmark_shared::lbry::Header;

use crate::app::App;

#[component]
pub fn HashView(app: App) -> impl IntoView {
    let draft = header::Draft::new(Header::genesis());
    view! {
        <div class="column">
            <header::Editor draft/>
            <stages::Stages header=draft.header/>
        </div>
        <div class="column">
            <search::SearchCard engines=app.engines draft/>
            <verify::VerifyCard engines=app.engines/>
        </div>
    }
}
