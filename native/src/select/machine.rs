//! What the operating system and NVIDIA's management library say about this computer.

use std::{cell::LazyCell, sync::LazyLock, time::Instant};

use nvml_wrapper::{Nvml, bitmasks::device::ThrottleReasons};
use sysinfo::{CpuRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};
use warpmark_shared::{backend::Device, bench::Reading, report::Machine};

pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn cpu_name() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(|| {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim());
        brand.filter(|brand| !brand.is_empty()).unwrap_or("CPU").into()
    });
    &NAME
}

pub fn describe() -> Machine {
    let mut system = System::new();
    system.refresh_memory();
    Machine {
        os: System::long_os_version(),
        cpu: Some(cpu_name().into()),
        threads: Some(threads()),
        memory_bytes: Some(system.total_memory()),
        browser: None,
    }
}

pub(super) struct Sensors {
    nvml: LazyCell<Option<Nvml>>,
    system: System,
    last_refresh: Instant,
    own_seconds: f64,
    /// The share of the machine that other programs took before the last refresh.
    other_share: f64,
    /// Their time up to the last refresh.
    other_seconds: f64,
}

impl Sensors {
    pub fn new() -> Self {
        let mut sensors = Self {
            nvml: LazyCell::new(|| Nvml::init().ok()),
            system: System::new(),
            last_refresh: Instant::now(),
            own_seconds: 0.0,
            other_share: 0.0,
            other_seconds: 0.0,
        };
        sensors.refresh();
        sensors
    }

    pub fn reading(&mut self, device: &Device) -> Reading {
        let elapsed = self.last_refresh.elapsed();
        if elapsed > sysinfo::MINIMUM_CPU_UPDATE_INTERVAL {
            let own = self.refresh() / elapsed.as_secs_f64() / self.system.cpus().len().max(1) as f64;
            self.other_share = (f64::from(self.system.global_cpu_usage()) / 100.0 - own).max(0.0);
            self.other_seconds += self.other_share * elapsed.as_secs_f64();
        }
        let millijoules = self.card(device).and_then(|card| card.total_energy_consumption().ok());
        Reading {
            joules: millijoules.map(|millijoules| millijoules as f64 / 1e3),
            other_seconds: Some(
                self.other_seconds + self.other_share * self.last_refresh.elapsed().as_secs_f64(),
            ),
        }
    }

    pub fn throttling(&self, device: &Device) -> Option<String> {
        let reasons = self.card(device)?.current_throttle_reasons().ok()?;
        let heat = ThrottleReasons::SW_THERMAL_SLOWDOWN | ThrottleReasons::HW_THERMAL_SLOWDOWN;
        let causes = [
            (heat, "heat; let it cool, or improve its cooling"),
            (
                ThrottleReasons::SW_POWER_CAP,
                "its power limit; raise that, or lock a lower clock with nvidia-smi",
            ),
            (ThrottleReasons::HW_SLOWDOWN, "its hardware brake; check the power supply"),
        ];
        let (_, cause) = causes.into_iter().find(|&(bits, _)| reasons.intersects(bits))?;
        Some(format!("the GPU was throttled by {cause}"))
    }

    fn card(&self, device: &Device) -> Option<nvml_wrapper::Device<'_>> {
        let address = device.pci_address.as_deref()?;
        self.nvml.as_ref()?.device_by_pci_bus_id(address).ok()
    }

    /// Returns this process's CPU time since the last refresh.
    fn refresh(&mut self) -> f64 {
        self.last_refresh = Instant::now();
        self.system.refresh_cpu_usage();
        let Ok(pid) = sysinfo::get_current_pid() else { return 0.0 };
        let what = ProcessRefreshKind::nothing().with_cpu().without_tasks();
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, what);
        let total = self.system.process(pid).map_or(0, |process| process.accumulated_cpu_time()) as f64 / 1e3;
        total - std::mem::replace(&mut self.own_seconds, total)
    }
}
