//! Chromium through chromedriver, with the few gestures that the tests need.

use std::{
    env, fs,
    io::{self, BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use fantoccini::{
    Client, ClientBuilder, Locator,
    actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction},
    elements::Element,
};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::{Served, http, skipped};

const PATIENCE: Duration = Duration::from_secs(240);
const FLAGS: [&str; 8] = [
    "--headless",
    "--no-sandbox",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    // Or each page that was left would stay in memory.
    "--disable-back-forward-cache",
    "--no-proxy-server",
    "--window-size=1400,1000",
    // A second name for loopback lets a test see how the page treats another machine.
    "--host-resolver-rules=MAP gpu-box.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Adapter {
    SwiftShader,
    None,
    /// Whatever the browser finds with its own flags.
    Own,
}

impl Adapter {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::SwiftShader => {
                &["--disable-gpu", "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]
            }
            Self::None => &["--disable-gpu"],
            Self::Own => &[],
        }
    }
}

struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Page {
    client: Client,
    pub runtime: Runtime,
    session_url: String,
    /// Takes uploads and downloads.
    pub folder: TempDir,
    pub server: Option<Served>,
    /// Console errors that the test causes on purpose contain this.
    pub expected_error: Option<&'static str>,
    _driver: Driver,
}

impl Page {
    /// Opens a view of the page that a fresh server gives. Says that the test skipped if it cannot.
    pub fn open(adapter: Adapter, view: &str) -> Option<Self> {
        let server = Served::start();
        if !http().get(&server.url).call().unwrap().body_mut().read_to_string().unwrap().contains("boot.js") {
            skipped("the program was built with another site (WARPMARK_SITE)");
            return None;
        }
        let program = env::var_os("CHROMEDRIVER").unwrap_or("chromedriver".into());
        let driver = Command::new(program).arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = Driver(driver.inspect_err(|_| skipped("no chromedriver")).ok()?);
        let mut printed = BufReader::new(driver.0.stdout.take().unwrap());
        let port = (&mut printed).lines().find_map(|line| {
            line.ok()?.split_once("successfully on port ")?.1.trim_end_matches('.').parse::<u16>().ok()
        });
        thread::spawn(move || io::copy(&mut printed, &mut io::sink()));
        let driver_url = format!("http://127.0.0.1:{}", port.expect("chromedriver names its port"));

        let (runtime, folder) = (Runtime::new().unwrap(), TempDir::new().unwrap());
        let flags = [&FLAGS, adapter.flags()].concat();
        let mut options = json!({"args": flags, "prefs": {"download.default_directory": folder.path()}});
        if let Ok(chromium) = env::var("CHROMIUM") {
            options["binary"] = chromium.into();
        }
        let wanted = json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(serde_json::from_value(wanted).unwrap());
        let client = runtime.block_on(builder.connect(&driver_url)).unwrap();
        let session = runtime.block_on(client.session_id()).unwrap().unwrap();
        let (session_url, url) =
            (format!("{driver_url}/session/{session}"), format!("{}#{view}", server.url));
        let page = Self {
            client,
            runtime,
            session_url,
            folder,
            server: Some(server),
            expected_error: None,
            _driver: driver,
        };
        page.go(&url);
        Some(page)
    }

    /// Loads `url` afresh.
    pub fn load(&self, url: &str) {
        for url in ["about:blank", url] {
            self.runtime.block_on(self.client.goto(url)).unwrap();
        }
    }

    /// Loads `url` afresh, and waits until the page has chosen its engine.
    pub fn go(&self, url: &str) {
        self.load(url);
        self.see("#where", "Running on");
    }

    /// A command of chromedriver's own, which WebDriver does not have.
    pub fn command(&self, path: &str, body: Value) -> Value {
        let mut response =
            http().post(format!("{}/{path}", self.session_url)).send(body.to_string()).unwrap();
        serde_json::from_reader::<_, Value>(response.body_mut().as_reader()).unwrap()["value"].take()
    }

    pub fn script(&self, body: &str, arguments: &[Value]) -> Value {
        self.runtime.block_on(self.client.execute(body, arguments.into())).unwrap()
    }

    pub fn wait<T>(&self, what: &str, mut ready: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(value) = ready() {
                return value;
            }
            assert!(start.elapsed() < PATIENCE, "no {what}; the page says:\n{}", self.text("body"));
            thread::sleep(Duration::from_millis(100));
        }
    }

    fn find(&self, selector: &str) -> Element {
        self.wait(selector, || self.runtime.block_on(self.client.find(Locator::Css(selector))).ok())
    }

    /// Of each element that matches.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)";
        serde_json::from_value(self.script(script, &[selector.into()])).unwrap()
    }

    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).concat()
    }

    /// Waits until the element shows `part`.
    pub fn see(&self, selector: &str, part: &str) {
        self.wait(&format!("`{part}` in {selector}"), || self.text(selector).contains(part).then_some(()));
    }

    /// Waits for a task to end, and gives its last line.
    pub fn finish(&self, task: &str) -> String {
        self.find(&format!("{task}:is([data-state=done], [data-state=failed])"));
        assert_eq!(self.text(&format!("{task} .error")), "");
        self.text(task)
    }

    pub fn click(&self, selector: &str) {
        self.runtime.block_on(self.find(selector).click()).unwrap();
    }

    pub fn choose(&self, select: &str, value: &str) {
        self.click(&format!("{select} option[value='{value}']"));
    }

    pub fn keys(&self, selector: &str, keys: &str) {
        self.runtime.block_on(self.find(selector).send_keys(keys)).unwrap();
    }

    pub fn replace_text(&self, selector: &str, text: &str) {
        self.find(selector);
        self.script(
            "const e = document.querySelector(arguments[0]); e.focus(); e.select()",
            &[selector.into()],
        );
        self.keys(selector, &format!("{}{text}", fantoccini::key::Key::Backspace));
    }

    /// Clicks so many pixels right of and below the element's middle.
    pub fn click_at(&self, selector: &str, [x, y]: [f64; 2]) {
        let mouse = MouseActions::new("mouse".into())
            .then(PointerAction::MoveToElement { element: self.find(selector), duration: None, x, y })
            .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
            .then(PointerAction::Up { button: MOUSE_BUTTON_LEFT });
        self.runtime.block_on(self.client.perform_actions(mouse)).unwrap();
    }

    pub fn upload(&self, input: &str, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        self.keys(input, path.to_str().unwrap());
        path
    }

    pub fn download(&self, button: &str, name: &str) -> Vec<u8> {
        self.click(button);
        let path = self.folder.path().join(name);
        let bytes = self.wait(name, || fs::read(&path).ok().filter(|bytes| !bytes.is_empty()));
        fs::remove_file(path).unwrap();
        bytes
    }

    /// Answers the page's question, and gives its text.
    pub fn answer(&self, yes: bool) -> String {
        let question = self.wait("question", || self.runtime.block_on(self.client.get_alert_text()).ok());
        self.command(if yes { "alert/accept" } else { "alert/dismiss" }, json!({}));
        question
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let log = self.command("se/log", json!({"type": "browser"}));
        let _ = self.runtime.block_on(self.client.clone().close());
        let messages = log.as_array().into_iter().flatten().filter_map(|entry| entry["message"].as_str());
        let errors: Vec<_> =
            messages.filter(|text| self.expected_error.is_none_or(|part| !text.contains(part))).collect();
        if thread::panicking() {
            eprintln!("console errors: {errors:#?}");
        } else {
            assert!(errors.is_empty(), "console errors: {errors:#?}");
        }
    }
}
