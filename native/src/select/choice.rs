//! Which devices the options and the size of a job call for.

use std::rc::Rc;

use warpmark_shared::backend::{Backend, CpuBackend, Device, DeviceKind, KernelKind, Platform};

use super::{
    DeviceClass, DeviceOptions, cache, machine,
    platforms::{PROVIDERS, Provider, provider, same_card},
};
use crate::failure::{Failure, Outcome};

type Backends = Vec<Rc<dyn Backend>>;

/// About what loading a driver and compiling a kernel take.
const GPU_START_SECONDS: f64 = 2.0;
/// A job that one thread does in this time is not worth looking up the processor's name or its tuning.
const TRIVIAL_SECONDS: f64 = 0.02;
/// An untried GPU is taken to be worth this many CPU threads.
const GPU_THREADS: usize = 100;

pub struct Choice {
    pub members: Backends,
    pub note: Option<String>,
    /// `auto` made this choice, and has another if the device does not start.
    pub replaceable: bool,
}

/// Roughly, in cost a second. It only has to tell a moment from a long wait.
fn thread_speed(kind: KernelKind) -> f64 {
    match kind {
        KernelKind::Search => 4e6,
        KernelKind::Digest => 2e6,
        KernelKind::Automaton => 6e7,
    }
}

pub fn is_trivial(kind: KernelKind, cost: u64) -> bool {
    (cost as f64) < thread_speed(kind) * TRIVIAL_SECONDS
}

pub fn guess_seconds(device: &Device, kind: KernelKind, cost: u64) -> f64 {
    let threads = if device.kind == DeviceKind::Gpu { GPU_THREADS } else { device.threads.unwrap_or(1) };
    cost as f64 / thread_speed(kind) / threads as f64
}

pub fn describe(device: &Device) -> String {
    let software = if device.kind == DeviceKind::Software { ", a software adapter on the CPU" } else { "" };
    format!("{} ({}{software})", device.platform, device.name)
}

pub fn choose(
    options: &DeviceOptions,
    kind: KernelKind,
    cost: u64,
    ruled_out: &[Platform],
) -> Outcome<Choice> {
    if options.class == Some(DeviceClass::All) {
        return everyone(options);
    }
    if let Some(platform) = options.named_platform() {
        let found = on_platform(provider(platform), options)?;
        let several = found.len() > 1;
        let backend = fastest(found, kind).expect("a platform has a device");
        let telling = several || backend.device().kind == DeviceKind::Software;
        let note = telling.then(|| format!("using {}", describe(backend.device())));
        return Ok(Choice { members: vec![backend], note, replaceable: false });
    }
    let (backend, why) = automatic(options, kind, cost, ruled_out)?;
    let note = Some(format!("auto: using {}{why}", describe(backend.device())));
    let replaceable = backend.device().kind == DeviceKind::Gpu && options.device_id.is_none();
    Ok(Choice { members: vec![backend], note, replaceable })
}

/// The devices of a platform that `--device-id` and `--device` leave: at least one.
pub fn on_platform(provider: &Provider, options: &DeviceOptions) -> Outcome<Backends> {
    let platform = provider.platform;
    if options.needs_source() && provider.source.is_none() {
        let cause = format!("{platform} has no kernel text to dump or load; use -p cuda or -p wgpu");
        return Err(Failure::Input(cause));
    }
    let mut found =
        (provider.discover)().map_err(|absent| Failure::Device(format!("{platform}: {absent}")))?;
    if let Some(index) = options.device_id {
        let last = found.len() - 1;
        if index > last {
            return Err(Failure::Device(format!(
                "{platform} has no device {index}; the valid range is 0 to {last}"
            )));
        }
        found = vec![found.swap_remove(index)];
    }
    let first = describe(found[0].device());
    found.retain(|backend| options.admits_class(backend.device()));
    if found.is_empty() {
        let wanted = if options.class == Some(DeviceClass::Gpu) { "a GPU" } else { "the CPU" };
        return Err(Failure::Device(format!("{first} is not {wanted}; see `warpmark devices`")));
    }
    Ok(found)
}

fn automatic(
    options: &DeviceOptions,
    kind: KernelKind,
    cost: u64,
    ruled_out: &[Platform],
) -> Outcome<(Rc<dyn Backend>, &'static str)> {
    let suits = |backend: &Rc<dyn Backend>| options.flags.iter().all(|flags| flags.check(&**backend).is_ok());
    let name = if is_trivial(kind, cost) { "this processor" } else { machine::cpu_name() };
    let cpu: Rc<dyn Backend> = Rc::new(CpuBackend::new(name, machine::threads()));
    let cpu_will_do = options.class != Some(DeviceClass::Gpu) && !options.needs_source() && suits(&cpu);
    let is_free = cpu_will_do && options.device_id.is_none();
    if is_free && options.class.is_none() && guess_seconds(cpu.device(), kind, cost) < GPU_START_SECONDS {
        return Ok((cpu, ", since starting a GPU would cost more than it saves"));
    }

    // The first platform with a GPU settles it, so that no further driver is loaded.
    let mut others = Backends::new();
    let drivers = PROVIDERS.iter().filter(|it| it.source.is_some() && !ruled_out.contains(&it.platform));
    for provider in drivers.filter(|_| !(cpu_will_do && options.class == Some(DeviceClass::Cpu))) {
        let mut found = (provider.discover)().unwrap_or_default();
        found.retain(|backend| options.admits_class(backend.device()));
        if found.iter().any(|backend| backend.device().kind == DeviceKind::Gpu && suits(backend)) {
            if options.device_id.is_some() {
                return Ok((on_platform(provider, options)?.remove(0), ""));
            }
            let gpu = fastest(found, kind).expect("there is a GPU");
            let speeds = [&cpu, &gpu].map(|backend| cache::speed(&**backend, kind));
            let cpu_wins = is_free && matches!(speeds, [Some(cpu), Some(gpu)] if cpu > gpu);
            return Ok(if cpu_wins { (cpu, ", which was measured to beat the GPU") } else { (gpu, "") });
        }
        others.extend(found);
    }
    if cpu_will_do {
        let why = if options.class.is_none() { ", since no GPU is usable" } else { "" };
        return Ok((on_platform(provider(Platform::Cpu), options)?.remove(0), why));
    }
    // A software adapter can still dump or load, and any device can say what is wrong with the flags.
    let last_resort = others.iter().find(|backend| suits(backend)).or(others.first());
    match last_resort.map(|backend| backend.device().platform) {
        Some(platform) => Ok((on_platform(provider(platform), options)?.remove(0), "")),
        None if options.class != Some(DeviceClass::Gpu) && !options.needs_source() => Ok((cpu, "")),
        None => Err(no_gpu()),
    }
}

pub fn no_gpu() -> Failure {
    Failure::Device("no GPU is usable here; `warpmark devices` says why".into())
}

/// Real GPUs before others; then by measured speed if all have one, else by size, else the first.
fn fastest(mut backends: Backends, kind: KernelKind) -> Option<Rc<dyn Backend>> {
    drop_software_beside_gpus(&mut backends);
    if backends.len() < 2 {
        return backends.pop();
    }
    let speeds: Option<Vec<_>> = backends.iter().map(|backend| cache::speed(&**backend, kind)).collect();
    let sizes = || backends.iter().map(|backend| size(backend.device())).collect();
    let ranked = speeds.unwrap_or_else(sizes).into_iter().zip(backends).rev();
    ranked.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, backend)| backend)
}

/// It compares only devices of one platform.
fn size(device: &Device) -> f64 {
    let cycles = device.limits.get("multiprocessors").zip(device.limits.get("clock_khz"));
    cycles.map(|(units, clock)| units * clock).or(device.memory_bytes).unwrap_or(0) as f64
}

pub fn drop_software_beside_gpus(backends: &mut Backends) {
    if backends.iter().any(|backend| backend.device().kind == DeviceKind::Gpu) {
        backends.retain(|backend| backend.device().kind != DeviceKind::Software);
    }
}

fn everyone(options: &DeviceOptions) -> Outcome<Choice> {
    if options.needs_source() {
        return Err(Failure::Input("--dump and --load need one device, not --device all".into()));
    }
    let mut found = match options.named_platform() {
        Some(platform) => on_platform(provider(platform), options)?,
        None => {
            let providers = PROVIDERS.iter().filter(|provider| provider.platform != Platform::Reference);
            let found = providers.flat_map(|provider| (provider.discover)().unwrap_or_default());
            // A software adapter would only take threads from the CPU's own, faster code.
            found.filter(|backend| backend.device().kind != DeviceKind::Software).collect()
        }
    };
    drop_software_beside_gpus(&mut found);
    let mut members = Backends::new();
    for backend in found {
        if !members.iter().any(|member| same_card(member.device(), backend.device())) {
            members.push(backend);
        }
    }
    let names: Vec<_> = members.iter().map(|member| describe(member.device())).collect();
    Ok(Choice { note: Some(format!("using {}", names.join(" and "))), members, replaceable: false })
}
