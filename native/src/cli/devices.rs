//! `warpmark devices`, and the same for `warpmark -v`.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use warpmark_shared::{
    backend::{Absent, Backend, Device, DeviceKind, KernelKind, Platform},
    table::{Cell, Table, markdown_text, printable},
};

use super::Global;
use crate::{
    failure::Outcome,
    output::{self, Format},
    select::{
        Survey,
        platforms::{PROVIDERS, same_card},
    },
};

pub fn run(global: &Global) -> Outcome {
    let survey = Survey::take();
    let listed: Vec<_> = survey.backends().map(|(index, backend)| (index, backend.device())).collect();
    let twin = |place: usize| {
        let (index, first) = listed[..place].iter().find(|(_, other)| same_card(other, listed[place].1))?;
        Some(format!("{} {index}", first.platform))
    };
    let entries =
        listed.iter().enumerate().map(|(place, &(index, device))| Entry { index, device, twin: twin(place) });
    let entries: Vec<_> = entries.filter(|entry| global.device.admits(entry.device, entry.index)).collect();
    let named = global.device.named_platform();
    let absent: Vec<_> =
        survey.absent().filter(|&(platform, _)| named.is_none_or(|named| named == platform)).collect();
    let text = match global.format.unwrap_or(Format::Table) {
        Format::Json => as_json(&entries, &absent),
        format => as_table(&entries, &absent, format),
    };
    output::print(|out| out.write_all(text.as_bytes()))
}

fn as_json(entries: &[Entry<'_>], absent: &[(Platform, &Absent)]) -> String {
    let gap = |(platform, why): &(_, &Absent)| json!({"platform": platform, "reason": why.reason, "remedy": why.remedy});
    let (devices, absent): (Vec<_>, Vec<_>) =
        (entries.iter().map(Entry::json).collect(), absent.iter().map(gap).collect());
    json!({"devices": devices, "absent": absent}).to_string() + "\n"
}

fn as_table(entries: &[Entry<'_>], absent: &[(Platform, &Absent)], format: Format) -> String {
    // On a terminal, long texts go below the table.
    let columns = ["-p", "platform", "-d", "device", "kind", "memory", "driver", "notes"];
    let in_table = format == Format::Csv;
    let mut table = Table::new(columns[..columns.len() - usize::from(!in_table)].iter().copied());
    let (mut rows, mut notes) = (Vec::<(_, Vec<_>)>::new(), Vec::new());
    for entry in entries {
        let (Device { platform, .. }, details) = (entry.device, entry.details());
        rows.push((
            platform_index(*platform),
            entry.cells().into_iter().chain(in_table.then(|| details.join("; ").into())).collect(),
        ));
        notes.extend(details.iter().map(|detail| format!("{platform} {}: {detail}", entry.index)));
    }
    for &(platform, why) in absent {
        let cells = [
            platform_index(platform).into(),
            platform.name().into(),
            "".into(),
            "".into(),
            "absent".into(),
            "".into(),
            "".into(),
        ];
        rows.push((
            platform_index(platform),
            cells.into_iter().chain(in_table.then(|| why.to_string().into())).collect(),
        ));
        notes.push(format!("{platform} is absent: {why}"));
    }
    rows.sort_by_key(|row| row.0);
    rows.into_iter().for_each(|row| table.row(row.1));
    let notes = notes.iter().map(|note| match format {
        Format::Markdown => format!("\n- {}", markdown_text(note)),
        _ => format!("\n{}", printable(note)),
    });
    let notes = if in_table || notes.len() == 0 { String::new() } else { notes.collect::<String>() + "\n" };
    format.render(&table).unwrap_or_default() + &notes
}

struct Entry<'a> {
    index: usize,
    device: &'a Device,
    /// The platform and index under which the same card was listed before.
    twin: Option<String>,
}

impl Entry<'_> {
    fn json(&self) -> Value {
        let mut fields = json!(self.device);
        fields["platform_index"] = platform_index(self.device.platform).into();
        fields["index"] = self.index.into();
        fields["software"] = (self.device.kind == DeviceKind::Software).into();
        fields["same_card_as"] = json!(self.twin);
        fields
    }

    fn cells(&self) -> [Cell; 7] {
        let Device { platform, name, kind, driver, memory_bytes, .. } = self.device;
        let kind = match kind {
            DeviceKind::Gpu => "GPU",
            DeviceKind::Software => "software",
            DeviceKind::Cpu => "CPU",
        };
        let memory = memory_bytes
            .map(|bytes| Cell::number(format_args!("{:.1} GiB", bytes as f64 / f64::from(1 << 30))));
        [
            platform_index(*platform).into(),
            platform.name().into(),
            self.index.into(),
            name.into(),
            kind.into(),
            memory.into(),
            driver.into(),
        ]
    }

    fn details(&self) -> Vec<String> {
        let Device { threads, pci_address, limits, features, .. } = self.device;
        let limits: Vec<_> = limits.iter().map(|(name, limit)| format!("{name}={limit}")).collect();
        let details = [
            self.twin.as_ref().map(|twin| format!("the same card as {twin}")),
            pci_address.as_ref().map(|address| format!("PCI {address}")),
            threads.filter(|&threads| threads > 1).map(|threads| format!("{threads} threads")),
            (!limits.is_empty()).then(|| format!("limits {}", limits.join(" "))),
            (!features.is_empty()).then(|| format!("features {}", features.join(" "))),
        ];
        details.into_iter().flatten().collect()
    }
}

fn platform_index(platform: Platform) -> Option<usize> {
    PROVIDERS.iter().position(|provider| provider.platform == platform)
}

/// The version, and each back end with its devices and the flags of its kernels.
pub fn version(global: &Global) -> Outcome {
    let version = env!("CARGO_PKG_VERSION");
    let (mut lines, mut described) = (vec![format!("warpmark {version}")], Vec::new());
    for (provider, found) in Survey::take().0 {
        let names: Vec<_> = found.iter().flatten().map(|backend| backend.device().name.as_str()).collect();
        let flags = found.iter().flatten().next().map(|backend| flag_lines(&**backend)).unwrap_or_default();
        let absent = found.as_ref().err();
        lines.push(format!("\n{}: {}", provider.platform, provider.about));
        lines.extend(names.iter().map(|name| format!("  device: {}", printable(name))));
        lines.extend(absent.map(|why| format!("  absent: {why}")));
        lines.extend(flags.iter().map(|line| format!("  flag: {line}")));
        described.push(json!({"platform": provider.platform, "about": provider.about, "devices": names, "absent": absent, "flags": flags}));
    }
    output::print(|out| match global.format {
        Some(Format::Json) => writeln!(out, "{}", json!({"version": version, "backends": described})),
        _ => writeln!(out, "{}", lines.join("\n")),
    })
}

fn flag_lines(backend: &dyn Backend) -> Vec<String> {
    let mut kernels_by_flag = BTreeMap::<_, Vec<_>>::new();
    for kind in KernelKind::ALL {
        for option in backend.options(kind) {
            kernels_by_flag
                .entry((option.to_string(), option.default, option.help))
                .or_default()
                .push(kind.name());
        }
    }
    let line = |((flag, default, help), kernels): (_, Vec<_>)| {
        format!("{flag} ({}; default {default}): {help}", kernels.join(", "))
    };
    kernels_by_flag.into_iter().map(line).collect()
}
