//! warpmark's page. The same module runs on the main thread, where it draws, and in workers, where it computes.

cfg_select! {
    target_arch = "wasm32" => {
        mod app;
        mod browser;
        mod compare;
        mod engine;
        mod hash;
        mod picture;
        mod tracker;
        mod worker;

        fn main() {
            std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
            match web_sys::window() {
                Some(_) => wasm_bindgen_futures::spawn_local(app::start()),
                None => worker::serve(),
            }
        }
    }
    _ => {
        fn main() {
            eprintln!("This is warpmark's page, for wasm32. `cargo run --release` builds and serves it.");
        }
    }
}
