//! A `warpmark` server on loopback, for as long as a test needs it.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    time::Duration,
};

use warpmark_shared::job::Devices;

/// A client that uses no proxy, and takes a refusal as an answer.
pub fn http() -> ureq::Agent {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    config.timeout_global(Some(Duration::from_secs(240))).build().into()
}

pub struct Served {
    child: Child,
    /// As printed, with its closing slash.
    pub url: String,
}

impl Served {
    pub fn start() -> Self {
        let mut program = crate::process();
        program.args(["--port", "0", "--no-open", "--quiet"]).stdout(Stdio::piped());
        let mut served = Self { child: program.spawn().expect("the program starts"), url: String::new() };
        let printed = served.child.stdout.take().expect("stdout is piped");
        served.url = BufReader::new(printed).lines().next().expect("it prints its URL").expect("as text");
        served
    }

    pub fn devices(&self) -> Devices {
        let mut response = http().get(format!("{}api/devices", self.url)).call().expect("it answers");
        serde_json::from_reader(response.body_mut().as_reader()).expect("with its devices")
    }

    /// As `127.0.0.1:port`.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches('/')
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
