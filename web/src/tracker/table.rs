//! The event's tracks or tracklets as a table. Pointing at a row or a tube lights up the other.

use std::collections::BTreeMap;

use leptos::prelude::*;
use warpmark_shared::job::limits;

use super::{
    palette::Palette,
    reconstruction::{Group, Reconstruction},
    state::Tracker,
};
use crate::app::widgets::{accept, listed};

const TRACK_COLUMNS: &[&str] = &["Track", "Tubes", "Charge", "pT GeV/c", "pz GeV/c", "χ²/ndf"];
const LABEL_COLUMNS: &[&str] = &["Label", "Tubes", "Kind", "Touches"];

struct Row {
    group: Group,
    colour: &'static str,
    name: usize,
    cells: Vec<String>,
}

fn track_rows(shown: &Reconstruction, palette: &Palette) -> Vec<Row> {
    let figure = |value: Option<f32>| value.map_or("–".into(), |value| format!("{value:.3}"));
    let rows = shown.tracks.iter().enumerate().map(|(number, track)| Row {
        group: Group::Track(number),
        colour: palette.group(number),
        name: number + 1,
        cells: vec![
            track.tubes.len().to_string(),
            if track.charge == 0 { "straight".into() } else { format!("{:+}", track.charge) },
            figure(track.pt),
            figure(track.pz),
            format!("{:.0}/{}", track.chi2, track.ndf),
        ],
    });
    rows.collect()
}

/// The tooltip of a cluster's tube has the whole list.
fn abridged(labels: Vec<&u16>) -> String {
    match labels.len() {
        ..=3 => listed(labels),
        count => format!("{} and {} more", listed(&labels[..2]), count - 2),
    }
}

fn label_rows(shown: &Reconstruction, palette: &Palette) -> Vec<Row> {
    let clusters = shown.solved().clusters();
    let mut sizes = BTreeMap::<u16, usize>::new();
    shown.solved().labels().for_each(|label| *sizes.entry(label).or_default() += 1);
    let rows = sizes.into_iter().map(|(label, size)| {
        let touched = clusters.iter().filter(|cluster| cluster.1.contains(&label)).map(|cluster| cluster.0);
        let (colour, kind, touches) = match clusters.get(&label) {
            Some(tracklets) => (palette.loose, "cluster", abridged(tracklets.iter().collect())),
            None => (palette.label(label), "tracklet", abridged(touched.collect())),
        };
        Row {
            group: Group::Label(label),
            colour,
            name: label.into(),
            cells: vec![size.to_string(), kind.into(), touches],
        }
    });
    rows.collect()
}

#[component]
pub fn GroupTable(tracker: Tracker) -> impl IntoView {
    let row = move |Row { group, colour, name, cells }| {
        let selected = move || tracker.selected.get() == Some(group);
        let pointed = move || {
            let shown = tracker.shown.read();
            tracker.hovered.get().and_then(|tube| shown.hit(tube)).is_some_and(|hit| shown.holds(group, hit))
        };
        view! {
            <tr class:lit=move || selected() || pointed()
                on:click=move |_| tracker.selected.set((!selected()).then_some(group))
                on:mouseenter=move |_| tracker.previewed.set(Some(group))
                on:mouseleave=move |_| tracker.previewed.set(None)>
                <td><button aria-pressed=move || selected().to_string()><i style:background=colour></i>{name}</button></td>
                {cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}
            </tr>
        }
    };
    let table = move || {
        let (shown, palette) = (tracker.shown.read(), Palette::of(tracker.app.dark.get()));
        let (columns, rows) = match tracker.colouring.get() {
            0 => (TRACK_COLUMNS, track_rows(&shown, palette)),
            _ => (LABEL_COLUMNS, label_rows(&shown, palette)),
        };
        view! {
            <thead><tr>{columns.iter().map(|&name| view! { <th>{name}</th> }).collect_view()}</tr></thead>
            <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
        }
    };
    let set_field = move |event| {
        accept(&event, |text| {
            let field = text.parse().unwrap_or(f32::NAN);
            limits::check_field(field)
                .map(|()| tracker.finder.write().field = field)
                .map_err(|why| why.to_string())
        });
    };
    let summary = move || {
        let shown = tracker.shown.read();
        let ambiguous = shown.states.iter().filter(|state| state.is_ambiguous()).count();
        let counts =
            format!("{} tubes, {ambiguous} ambiguous, {} tracks", shown.tubes.len(), shown.tracks.len());
        (!shown.device.is_empty()).then(|| format!("{counts}, on {}", shown.device))
    };
    view! {
        <section class="card">
            <div class="title toolbar">
                <h2>"This event"</h2>
                <label class="field pager">
                    "Field, T"
                    <input id="field" prop:value=move || tracker.finder.get().field.to_string() on:change=set_field/>
                </label>
            </div>
            <p id="summary" class="muted">{summary}</p>
            <div class="scroll groups"><table id="groups">{table}</table></div>
        </section>
    }
}
