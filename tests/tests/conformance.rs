//! The conformance suites on every back end that is present, in each build that it may choose.
//! The test binary needs no other file, so it can be copied to a machine with a GPU.

#[cfg(target_arch = "wasm32")]
fn main() {}

#[cfg(not(target_arch = "wasm32"))]
fn main() {
    native::main();
}

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use libtest_mimic::{Arguments, Trial};
    use warpmark::select::platforms::PROVIDERS;
    use warpmark_shared::backend::{Backend, DeviceKind, Flags, KernelKind};
    use warpmark_tests::conformance;

    pub fn main() {
        let mut trials = Vec::new();
        for provider in &PROVIDERS {
            let (platform, discover) = (provider.platform, provider.discover);
            let backends = discover().unwrap_or_else(|absent| {
                trials.push(
                    Trial::test(format!("{platform}: skipped, {}", absent.reason), || Ok(()))
                        .with_ignored_flag(true),
                );
                Vec::new()
            });
            for (index, backend) in backends.iter().enumerate() {
                let device = backend.device();
                if device.kind != DeviceKind::Gpu {
                    let name = format!(
                        "{platform} {index}: skipped all 2^32 nonces and the largest batches, which need a GPU"
                    );
                    trials.push(Trial::test(name, || Ok(())).with_ignored_flag(true));
                }
                for (kind, flags) in builds(&**backend) {
                    let name = format!("{platform} {index} ({}): {} {flags}", device.name, kind.name());
                    // A back end stays on the thread that made it.
                    trials.push(Trial::test(name, move || {
                        pollster::block_on(conformance::run(&*discover()?[index], kind, flags));
                        Ok(())
                    }));
                }
            }
        }
        libtest_mimic::run(&Arguments::from_args(), trials).exit();
    }

    /// The tuner's variants, and every other instruction set, style of code and state of the run-time checks.
    fn builds(backend: &dyn Backend) -> Vec<(KernelKind, Flags)> {
        let mut builds = Vec::new();
        for kind in KernelKind::ALL {
            builds.extend(backend.variants(kind).into_iter().map(|flags| (kind, flags)));
            for option in backend
                .options(kind)
                .iter()
                .filter(|option| ["simd", "shape", "fuse", "mad", "doubles", "checks"].contains(&option.name))
            {
                let others = option.values.iter().filter(|&&value| value != option.default);
                builds.extend(others.map(|value| (kind, Flags::of(&format!("{}={value}", option.name)))));
            }
        }
        builds
    }
}
