//! The server's API, guards and limits, against a server that each test starts on loopback.
#![cfg(not(target_arch = "wasm32"))]

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use warpmark_shared::{
    backend::Platform,
    job::{Decoder, Devices, Event, Fault, JOB_HEADER, Refused, limits, packed},
    lbry::Header,
    stt::{HitEvent, reference, simulate},
};
use warpmark_tests::{Served, http, warpmark};

const QUEUE_LENGTH: usize = 16;

/// The job's events, or the refusal's status and reason.
fn submit(server: &Served, job: &Value, body: &[u8]) -> Result<Vec<Event>, (u16, String)> {
    let request = http().post(format!("{}api/jobs", server.url)).header(JOB_HEADER, job.to_string());
    let mut response = request.send(body).unwrap();
    let bytes = response.body_mut().with_config().read_to_vec().unwrap();
    if response.status() != 200 {
        return Err((response.status().into(), serde_json::from_slice::<Refused>(&bytes).unwrap().error));
    }
    let mut decoder = Decoder::default();
    decoder.feed(&bytes);
    Ok(std::iter::from_fn(|| decoder.take().unwrap()).collect())
}

/// The bulk output of a job that ended well.
fn data(events: Vec<Event>) -> Vec<u8> {
    assert_eq!(events.last(), Some(&Event::Done));
    events.into_iter().fold(Vec::new(), |all, event| match event {
        Event::Data(bytes) => [all, bytes].concat(),
        Event::Restart => Vec::new(),
        _ => all,
    })
}

fn search(count: Option<u64>) -> Value {
    let header: String = Header::genesis().as_bytes().iter().map(|byte| format!("{byte:02x}")).collect();
    json!({"search": {"header": header, "count": count}})
}

fn nonces(events: &[Event]) -> Vec<u32> {
    let found =
        |event: &Event| if let Event::Searched { nonces, .. } = event { nonces.clone() } else { Vec::new() };
    events.iter().flat_map(found).collect()
}

/// Sends a request's head as it is, and gives the status and the open connection.
fn raw(server: &Served, head: &str) -> (u16, BufReader<TcpStream>) {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    write!(stream, "{head}\r\n\r\n").unwrap();
    let (mut stream, mut line) = (BufReader::new(stream), String::new());
    stream.read_line(&mut line).unwrap();
    (line.split(' ').nth(1).unwrap().parse().unwrap(), stream)
}

fn post(job: &Value, length: u64) -> String {
    format!("POST /api/jobs HTTP/1.1\r\nHost: localhost\r\n{JOB_HEADER}: {job}\r\nContent-Length: {length}")
}

#[test]
fn it_listens_on_loopback_and_lists_its_devices() {
    let server = Served::start();
    assert!(server.url.starts_with("http://127.0.0.1:"), "{}", server.url);
    let mut response = http().get(format!("{}api/devices", server.url)).call().unwrap();
    assert!(response.headers().keys().all(|name| !name.as_str().starts_with("access-control")));
    let listing: Devices = serde_json::from_slice(&response.body_mut().read_to_vec().unwrap()).unwrap();
    assert!(listing.devices.iter().any(|device| device.platform == Platform::Cpu));
}

#[test]
fn other_hosts_origins_and_paths_are_refused() {
    let server = Served::start();
    let own = server.address();
    for (path, headers, status) in [
        ("/", format!("Host: {own}"), 200),
        ("/api/devices", format!("Host: {own}\r\nOrigin: http://{own}"), 200),
        ("/api/devices", "Host: [::1]:80".into(), 200),
        ("/", "Host: example.com".into(), 403),
        ("/api/devices", "Host: localhost.example.com".into(), 403),
        ("/api/devices", format!("Host: {own}\r\nOrigin: http://example.com"), 403),
        ("/api/devices", format!("Host: {own}\r\nOrigin: http://127.0.0.1:1"), 403),
        ("/api/devices", format!("Host: {own}\r\nOrigin: null"), 403),
        ("/../Cargo.toml", format!("Host: {own}"), 404),
    ] {
        assert_eq!(raw(&server, &format!("GET {path} HTTP/1.1\r\n{headers}")).0, status, "{path} {headers}");
    }
}

#[test]
fn bad_and_oversized_jobs_are_refused_with_the_reason() {
    let server = Served::start();
    for (job, reason) in [
        (json!({"mine": {}}), "unknown variant"),
        (json!({"process": {"path": "hits.csv"}}), "unknown field `path`"),
        (
            json!({"process": {"source": {"simulated": {"events": 1, "options": {"sed": 1}}}}}),
            "unknown field `sed`",
        ),
        (json!({"search": {"header": "00"}}), "the header"),
        (search(Some(1 << 33)), "past the last nonce"),
        (json!({"bench": {"seconds": 1e9}}), "at most 5"),
        (json!({"process": {"source": {"simulated": {"events": u64::MAX}}}}), "events times overlay"),
        (json!({"solve": {"tracks": {"field": 0}}}), "not zero"),
    ] {
        let (status, error) = submit(&server, &job, b"").unwrap_err();
        assert!(status == 400 && error.contains(reason), "{job}: {status} {error}");
    }
    // No body follows, so the answer cannot have waited for one.
    assert_eq!(raw(&server, &post(&json!({"solve": {}}), limits::BODY_BYTES + 1)).0, 413);
}

#[test]
fn a_bad_file_is_reported_without_the_servers_paths() {
    let events = submit(&Served::start(), &json!({"process": {}}), b"event,tube\n1,5\n1,9999\n").unwrap();
    let Some(Event::Failed(Fault::Input(cause))) = events.last() else { panic!("{events:?}") };
    assert!(cause.starts_with("line 3") && cause.contains("9999"), "{cause}");
    let events = submit(&Served::start(), &json!({"process": {}}), b"run_no,tube\n1,5\n").unwrap();
    let Some(Event::Failed(Fault::Input(cause))) = events.last() else { panic!("{events:?}") };
    assert!(cause.ends_with("--columns event=NAME on the command line"), "{cause}");
}

#[test]
fn a_full_queue_answers_429_and_a_disconnect_cancels() {
    let server = Served::start();
    // On a CPU each of these would outlast the clients' time limit.
    let cpu_search = post(&search(None), 0).replacen("jobs", &format!("jobs?device={}", cpu(&server)), 1);
    let mut clients: Vec<_> = (0..QUEUE_LENGTH).map(|_| raw(&server, &cpu_search)).collect();
    assert!(clients.iter().all(|client| client.0 == 200));
    assert!((&mut clients[0].1).lines().any(|line| line.unwrap().contains("searched")));
    assert_eq!(submit(&server, &search(Some(2000)), b"").unwrap_err().0, 429);
    drop(clients);
    let admitted = (0..1000).find_map(|_| {
        thread::sleep(Duration::from_millis(20));
        submit(&server, &search(Some(2000)), b"").ok()
    });
    assert_eq!(nonces(&admitted.expect("the places were freed")), [1287]);
}

fn cpu(server: &Served) -> usize {
    server.devices().devices.iter().position(|device| device.platform == Platform::Cpu).unwrap()
}

#[test]
fn each_of_64_clients_gets_its_own_right_answer_or_a_429() {
    let server = Served::start();
    let client = |seed| {
        let options = simulate::Options { seed, ..Default::default() };
        let events: Vec<HitEvent> = (0..100).map(|number| simulate::simulate(&options, number)).collect();
        let mut body = Vec::new();
        events.iter().for_each(|event| packed::write(event, &mut body));
        let fired = simulate::batch(&options, 0..100);
        let states = fired.events().iter().flat_map(reference::solve);
        (body, states.flat_map(|state| state.0.to_le_bytes()).collect::<Vec<_>>())
    };
    let clients: Vec<_> = (0..64).map(client).collect();
    let answers: Vec<_> = thread::scope(|scope| {
        let asking: Vec<_> = clients
            .iter()
            .map(|(body, _)| scope.spawn(|| submit(&server, &json!({"solve": {}}), body)))
            .collect();
        asking.into_iter().map(|client| client.join().unwrap()).collect()
    });
    assert!(answers.iter().filter(|answer| answer.is_ok()).count() >= QUEUE_LENGTH);
    for (answer, (_, expected)) in answers.into_iter().zip(&clients) {
        match answer {
            Ok(events) => assert!(data(events) == *expected),
            Err((status, reason)) => assert_eq!(status, 429, "{reason}"),
        }
    }
}

#[test]
fn processed_files_equal_the_command_lines() {
    let (server, folder) = (Served::start(), tempfile::tempdir().unwrap());
    for (name, product, format) in [
        ("hits.csv", "tracklets", "json"),
        ("hits.parquet", "tracklets", "csv"),
        ("hits.csv", "tracks", "csv"),
    ] {
        let path = folder.path().join(name);
        // Enough for more than one batch.
        warpmark().args(["stt", "simulate", "--events", "2500", "-o"]).arg(&path).assert().success();
        let printed = warpmark().args(["stt", product, "--format", format]).arg(&path).assert().success();
        let job = json!({"process": {"product": product, "format": format}});
        let served = data(submit(&server, &job, &fs::read(&path).unwrap()).unwrap());
        assert!(served == printed.get_output().stdout, "{product} of {name} as {format}");
    }
}

#[test]
fn a_long_file_is_read_in_parts_and_anew_if_an_event_comes_up_again() {
    let rows: String = (0..200_000).map(|row| format!("{},{}\n", row / 50, row % 50 + 1)).collect();
    let server = Served::start();
    for (tail, hits) in [("", 50), ("0,99\n", 51)] {
        let events =
            submit(&server, &json!({"read": {}}), format!("event,tube\n{rows}{tail}").as_bytes()).unwrap();
        let Event::Data(first) = &events[0] else { panic!("no events came first") };
        assert!((1..1000).contains(&packed::split(first).count()));
        assert_eq!(events.contains(&Event::Restart), !tail.is_empty());
        let all = data(events);
        assert!(packed::split(&all).map(|event| event.0).eq(0..4000));
        // The documented layout: 12 bytes for an event, and 14 for each hit.
        assert_eq!(packed::split(&all).next().unwrap().1.len(), 12 + 14 * hits);
    }
}

/// A job notices that its client has gone only between batches.
#[test]
fn a_noisy_simulation_comes_in_batches_of_few_events() {
    let job = json!({"process": {"source": {"simulated": {"events": 100, "options": {"noise": 1}}}}});
    let events = submit(&Served::start(), &job, b"").unwrap();
    assert!(events.iter().any(|event| matches!(event, Event::Progress(progress) if progress.done < 20)));
    assert_eq!(data(events).iter().filter(|&&byte| byte == b'\n').count(), 100);
}

#[test]
fn a_taken_port_is_one_clear_line() {
    let server = Served::start();
    let port = server.address().rsplit(':').next().unwrap();
    let failed = warpmark().args(["serve", "--no-open", "--port", port]).assert().code(2);
    assert!(String::from_utf8_lossy(&failed.get_output().stderr).contains("cannot listen on 127.0.0.1"));
}

#[test]
fn the_whole_page_downloads_in_under_700_kb() {
    let (server, site) = (Served::start(), tempfile::tempdir().unwrap());
    warpmark().args(["serve", "--write-site"]).arg(site.path()).assert().success();
    let files = fs::read_dir(&site).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
    let sizes = files.map(|file| {
        let request = http().get(format!("{}{}", server.url, file.file_name().display()));
        request.header("accept-encoding", "br").call().unwrap().body_mut().read_to_vec().unwrap().len()
    });
    let bytes: usize = sizes.sum();
    assert!((1..700_000).contains(&bytes), "{bytes} bytes");
}
