//! Each feature in the real page, on one engine, by the page's own clock.

use std::time::Duration;

use serde_json::Value;
use warpmark_tests::{
    browser::{Adapter, Page},
    skipped,
};

use crate::{Door, Feature, Inputs, Usage, usage};

/// Sets `took` to the time from the user's next gesture to the end of a task.
const STOPWATCH: &str = "
    const task = document.querySelector(arguments[0]);
    let start;
    window.took = null;
    for (const gesture of ['click', 'change'])
        addEventListener(gesture, () => start = performance.now(), {capture: true, once: true});
    new MutationObserver((_, observer) => {
        if (!['done', 'failed'].includes(task.dataset.state)) return;
        window.took = performance.now() - start;
        observer.disconnect();
    }).observe(task, {attributes: true});";

/// Gives the page's age when an element first shows a text.
const SHOWN: &str = "return new Promise((shown) => {
    const look = () => document.querySelector(arguments[0])?.innerText.includes(arguments[1])
        ? shown(performance.now()) : setTimeout(look, 5);
    look();
})";

struct OnEngine {
    page: Page,
    engine: &'static str,
}

pub fn open(engine: &'static str) -> Option<Box<dyn Door>> {
    let page = Page::open(Adapter::Own, "hash")?;
    if engine == "webgpu" && !page.text("#where").contains("WebGPU") {
        skipped(&format!("page/webgpu needs a real GPU. {}", page.text("#status")));
        return None;
    }
    Some(Box::new(OnEngine { page, engine }))
}

impl OnEngine {
    fn view(&self, name: &str) -> String {
        format!("{}#{name}", self.page.server.as_ref().unwrap().url)
    }

    fn opening(&self, view: &str, selector: &str, text: &str) -> Usage {
        usage::of_descendants(|| {
            self.page.load(&self.view(view));
            milliseconds(self.page.script(SHOWN, &[selector.into(), text.into()])).unwrap()
        })
    }

    fn task(&self, task: &str, gesture: impl FnOnce()) -> Duration {
        self.page.script(STOPWATCH, &[task.into()]);
        gesture();
        let time = self.page.wait(task, || milliseconds(self.page.script("return window.took", &[])));
        let line = self.page.finish(task);
        // The page moves a job from an engine that fails to the next.
        let on_own_engine = self.engine == "server" || line.contains(&format!("on {}", self.engine));
        assert!(on_own_engine || task == "#read-task", "{line}");
        time
    }
}

fn milliseconds(number: Value) -> Option<Duration> {
    Some(Duration::from_secs_f64(number.as_f64()? / 1e3))
}

impl Door for OnEngine {
    fn offers(&self, feature: Feature) -> bool {
        // These do not depend on the engine chosen.
        let once = [Feature::Devices, Feature::Geometry, Feature::Hash, Feature::Parquet];
        self.engine == "server" || !once.contains(&feature)
    }

    fn counts(&self, feature: Feature, gpu: bool) -> Vec<u64> {
        // The page shows the hash of one header only.
        if feature == Feature::Hash { vec![1] } else { feature.counts(gpu && self.engine != "wasm") }
    }

    fn prepare(&self, feature: Feature) {
        let on_headers = matches!(feature, Feature::Search | Feature::Verify);
        self.page.go(&self.view(if on_headers { "hash" } else { "tracker" }));
        self.page.choose("#engine", self.engine);
        match feature {
            Feature::Verify => self.page.choose("#network", "2"),
            Feature::Simulate | Feature::Tracklets | Feature::Parquet => self.page.choose("#product", "1"),
            _ => {}
        }
    }

    fn run(&self, feature: Feature, count: u64, inputs: &Inputs) -> Usage {
        let page = &self.page;
        let process = || self.task("#process-task", || page.click("#process"));
        match feature {
            Feature::Devices => self.opening("compare", "#devices", "cpu"),
            Feature::Geometry => self.opening("tracker", "#summary", "tubes"),
            Feature::Hash => self.opening("hash", "#meets", "target"),
            Feature::Search => {
                let paste = "const field = document.querySelector('#header'); field.value = arguments[0];
                    field.dispatchEvent(new Event('input', {bubbles: true}))";
                page.script(paste, &[inputs.header().into()]);
                page.replace_text("#count", &count.to_string());
                usage::of_descendants(|| self.task("#search-task", || page.click("#search")))
            }
            Feature::Simulate => {
                for (field, value) in [("#events", count), ("#overlay", 1), ("#seed", inputs.seed.into())] {
                    page.replace_text(field, &value.to_string());
                }
                page.click("#simulate");
                usage::of_descendants(process)
            }
            _ => {
                let file = inputs.file(feature, count);
                let open = |task, input| self.task(task, || page.keys(input, file.to_str().unwrap()));
                if feature != Feature::Verify {
                    return usage::of_descendants(|| open("#read-task", "#hit-file") + process());
                }
                let usage = usage::of_descendants(|| open("#verify-task", "#headers-file"));
                assert!(page.text("#verdict").contains("is valid"), "{}", page.text("#verdict"));
                usage
            }
        }
    }
}
