//! Hits from CSV and JSON Lines, as users save them.

use std::{
    fmt::Write,
    io::{self, Read},
    ops::ControlFlow,
};

use warpmark_shared::stt::{
    HitEvent,
    files::{Detail, Grouping, MAX_EVENT_HITS, Meter, ReadError, ReadOptions, read_text, stream_text},
};

const CLEAN: &str = "event,tube,isochrone,track_id\n7,93,0.25,1\n7,203,0.125,1\n3,4542,,2\n";

fn options(columns: &str) -> ReadOptions {
    ReadOptions { detail: Detail::Truth, columns: columns.parse().unwrap(), ..ReadOptions::default() }
}

fn read_with(text: impl Read, options: &ReadOptions) -> Result<Vec<HitEvent>, String> {
    read_text(text, "hits.csv", options)
        .map(|(hits, _)| hits.events().collect())
        .map_err(|error| error.to_string())
}

fn read(text: impl AsRef<[u8]>) -> Result<Vec<HitEvent>, String> {
    read_with(text.as_ref(), &options(""))
}

fn tubes(events: &[HitEvent]) -> Vec<(i64, Vec<u16>)> {
    events.iter().map(|event| (event.number, event.hits.iter().map(|hit| hit.tube.get()).collect())).collect()
}

#[test]
fn a_clean_file_keeps_its_numbers_order_and_values() {
    let events = read(CLEAN).unwrap();
    assert_eq!(tubes(&events), [(7, vec![93, 203]), (3, vec![4542])]);
    let values: Vec<_> =
        events.iter().flat_map(|event| &event.hits).map(|hit| (hit.isochrone, hit.particle)).collect();
    assert_eq!(values, [(Some(0.25), Some(1)), (Some(0.125), Some(1)), (None, Some(2))]);
}

#[test]
fn a_batch_tells_whether_any_hit_has_a_particle() {
    let has_truth = |text: &str| read_text(text.as_bytes(), "", &options("")).unwrap().0.has_truth();
    assert!(has_truth(CLEAN));
    assert!(!has_truth("event,tube\n7,93\n") && !has_truth("event,tube,track_id\n7,93,\n"));
}

#[test]
fn files_as_users_save_them_read_like_the_clean_one() {
    let quoted = format!("\"{}\"", CLEAN.trim_end().replace(',', "\",\"").replace('\n', "\"\r\n\""));
    let variants = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n\n,,,\n  \n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace("7,", "7.0,").replace("93", "9.3e1").replace(",,", ",NaN,"),
        CLEAN.replace("event,tube", "Event ID,TUBE_ID"),
        CLEAN.replace("\n3", "\n# a remark, with a comma\n3"),
        CLEAN.replace("\n3", "\nevent,tube,isochrone,track_id\n3"),
        CLEAN
            .replace("id\n", "id,note\n")
            .replace("1\n", "1,5\" wide\n")
            .replace("2\n", "2,\"a,\n\"\"b\"\"\"\n"),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("# {}", CLEAN.replace(",,", ",nan,").replace(',', " ")),
        format!("Hits by event and tube\n\n# event, tube\n{CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        quoted,
        "{\"event\":7,\"tubes\":[93,203],\"isochrones\":[0.25,0.125],\"particles\":[1,1]}\n\n\
         {\"event\":3,\"tubes\":[4542],\"particles\":[2]}"
            .to_owned(),
    ];
    for variant in variants {
        assert_eq!(read(&variant), read(CLEAN), "{variant:?}");
    }
    let utf16: Vec<_> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), read(CLEAN));
}

#[test]
fn bad_input_names_its_place_and_cause() {
    let cases = [
        ("event,tube\n1,5\n1,x5\n", "hits.csv: line 3, column 2 (`tube`): `x5` is not a number"),
        (
            "title\r\nevent,tube\r\n\"1\",5\r\n\r\n1,5.5\r\n",
            "line 5, column 2 (`tube`): `5.5` is not an exact whole",
        ),
        ("event,tube\r1,5\r1,\r", "line 3, column 2 (`tube`): the value is missing"),
        ("event,tube\n#N/A,5\n", "line 2, column 1 (`event`): `#N/A` is not a number"),
        ("event,tube\n1,4543\n", "tube id 4543 is outside 1..4542"),
        ("event,tube\n1,0\n", "tube id 0 is outside"),
        ("event,tube\n99999999999999999999,1\n", "not an exact whole number"),
        (
            "event,tube,x,y\n1,1,-2.62,17.68\n1,1,-2.62,17.17\n",
            "line 3, column 4 (`y`): tube 1 has its centre at 17.675",
        ),
        ("event,tube,isochrone\n1,1,3.2\n", "3.2 cm is far outside a tube"),
        ("event,tube,isochrone\n1,1,0,25\n", "line 2: the header has 3 columns, but this row has 4"),
        ("event,tube,note\n1,1,a\n1,2\n", "line 3: the header has 3 columns, but this row has 2"),
        ("event,tube,note\n1,1,a\n1,2,\"b\n1,3,c\n", "line 3: a quote is not closed"),
        ("event,straw\n1,1\n", "no tube column"),
        ("tube,x\n1,1\n", "no event column"),
        ("event,event_id,tube\n1,2,3\n", "columns 1 (`event`) and 2 (`event_id`) could both be the event"),
        ("event,tube\n1,\x1b[2J\n", "` [2J` is not a number"),
        ("run,event,tube\n1,0,5\n1,1,5\n2,0,6\n", "event 0 comes up again, and the file has a column `run`"),
        ("event,tube\n0,5\n1,5\nevent,tube\n0,6\n", "the header comes again on line 4"),
        ("{\"event\":1,\"tubes\":[1,2],\"isochrones\":[0.1]}", "line 1: the arrays differ in length"),
        ("{\"event\":1,\"tubes\":[],\"format_version\":2}", "from a later release"),
        ("\x1f\x0b\x08\0\0", "this is not text"),
        (" \n\n", "the file is empty"),
    ];
    for (text, expected) in cases {
        let message = read(text).expect_err(text);
        assert!(message.contains(expected), "{text:?}: {message}");
    }
}

#[test]
fn overrides_name_columns_and_leave_them_out() {
    let text = "shot,straw,tube,x\n4,17,1,99\n".as_bytes();
    assert_eq!(tubes(&read_with(text, &options("event=shot, tube=Straw,x=")).unwrap()), [(4, vec![17])]);
    assert!(
        read_with(text, &options("event=shot,isochrone=r")).unwrap_err().contains("no isochrone column (r)")
    );
}

#[test]
fn modules_of_other_detectors_are_left_out_and_counted() {
    let text = "event,volume_id,module_id\n1,9,5\n1,2,70000\n2,2,5\n".as_bytes();
    let (hits, summary) = read_text(text, "", &options("")).unwrap();
    assert_eq!(tubes(&hits.events().collect::<Vec<_>>()), [(1, vec![5]), (2, vec![])]);
    assert_eq!(summary.left_out, 2);
}

#[test]
fn endless_input_is_refused_at_its_limit() {
    let line = b"event,tube\n1,".chain(io::repeat(b'7'));
    assert!(read_with(line, &options("")).unwrap_err().contains("line 2: the line is longer than 4 MiB"));
    assert!(read_with(io::repeat(b'x'), &options("")).unwrap_err().contains("line 1: the line is longer"));
    let event = format!("event,tube\n{}", "1,1\n".repeat(MAX_EVENT_HITS + 1));
    assert!(read(event).unwrap_err().contains("event 1 has over 1000000 hits"));
}

/// Events of 100 rows, each of which ends with `note`.
fn long_file(events: i64, note: &str) -> (String, Vec<(i64, Vec<u16>)>) {
    let expected: Vec<_> = (0..events)
        .map(|event| (-event, (1..=100).map(|hit| hit * 40 + (event % 40) as u16).collect::<Vec<_>>()))
        .collect();
    let mut text = "event,tube,note\n".to_owned();
    for (event, tubes) in &expected {
        tubes.iter().for_each(|tube| writeln!(text, "{event},{tube},{note}").unwrap());
    }
    (text, expected)
}

#[test]
fn events_quotes_and_line_numbers_carry_across_chunks() {
    for (note, lines_a_row) in [("plain", 1), ("\"two\n1,1,lines\"", 2)] {
        let (text, expected) = long_file(600, note);
        assert_eq!(tubes(&read(&text).unwrap()), expected);
        let place = format!("line {}, column 2", 60_000 * lines_a_row + 2);
        assert!(read(text + "1,x,\n").unwrap_err().contains(&place));
    }
}

fn stream(text: &str, grouping: Grouping) -> Result<(Vec<HitEvent>, Option<i64>), ReadError> {
    let mut events = Vec::new();
    let summary = stream_text(
        text.as_bytes(),
        "in",
        &ReadOptions { grouping, ..ReadOptions::default() },
        &Meter::default(),
        |batch| {
            events.extend(batch.events());
            ControlFlow::Continue(())
        },
    )?;
    Ok((events, summary.scattered))
}

#[test]
fn rows_that_lie_apart_never_make_two_events() {
    let (events, scattered) = stream("event,tube\n5,1\n2,2\n5,3\n2,4\n", Grouping::Streaming).unwrap();
    assert_eq!((tubes(&events), scattered), (vec![(5, vec![1, 3]), (2, vec![2, 4])], Some(5)));
    let (events, _) = stream("run,event,tube\n1,5,1\n1,2,2\n2,5,3\n", Grouping::Forced).unwrap();
    assert_eq!(tubes(&events), [(5, vec![1, 3]), (2, vec![2])]);

    let (mut text, mut expected) = long_file(24_000, "");
    text += "-3,7,\n";
    expected[3].1.push(7);
    assert_eq!(
        stream(&text, Grouping::Streaming),
        Err(ReadError::Scattered { file: "in".into(), event: -3 })
    );
    assert!(tubes(&stream(&text, Grouping::Whole).unwrap().0) == expected);
}
