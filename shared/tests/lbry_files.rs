//! Header files in the forms that users save them, and damaged.

use std::io::{self, Read};

use rand::{Rng, SeedableRng};
use serde_json::{Value, json};
use warpmark_shared::lbry::{
    Header,
    files::{HeaderReader, ReadError, read_one},
};

fn headers(count: usize) -> Vec<Header> {
    let mut headers = vec![Header::default(); count];
    rand_pcg::Pcg64::seed_from_u64(7).fill(bytemuck::cast_slice_mut::<_, u8>(&mut headers));
    headers
}

fn hex(header: &Header) -> String {
    const_hex::encode(header.as_bytes())
}

fn node(header: &Header) -> Value {
    json!({
        "hash": "00", "height": 9, "version": header.version.cast_signed(), "versionHex": "0", "difficulty": 1.5,
        "previousblockhash": header.previous, "merkleroot": header.merkle_root, "tx": [{ "time": 0 }],
        "nameclaimroot": header.claim_trie_root, "time": header.time, "bits": format!("{:08x}", header.bits),
        "nonce": header.nonce,
    })
}

fn wallet(header: &Header) -> Value {
    json!({
        "version": header.version, "prev_block_hash": header.previous, "merkle_root": header.merkle_root,
        "claim_trie_root": header.claim_trie_root, "timestamp": header.time, "bits": header.bits,
        "nonce": header.nonce, "block_height": 9,
    })
}

fn lines<T: ToString>(headers: &[Header], line: impl Fn(&Header) -> T) -> String {
    headers.iter().map(|header| line(header).to_string() + "\n").collect()
}

fn read(input: impl Read) -> Result<Vec<Header>, ReadError> {
    let (mut reader, mut all) = (HeaderReader::new(input)?, Vec::new());
    while reader.advance()? {
        all.extend(reader.chunk());
    }
    Ok(all)
}

fn complaint(text: impl AsRef<[u8]>) -> String {
    read(text.as_ref()).unwrap_err().to_string()
}

fn forms(headers: &[Header]) -> Vec<Vec<u8>> {
    let plain = lines(headers, hex);
    let array = |form: fn(&Header) -> Value| Value::from_iter(headers.iter().map(form));
    let texts = [
        plain.trim_end().into(),
        plain.replace('\n', "\r"),
        format!("\u{feff}[Headers] of 2 May\n\n{}\n ,\n", plain.replace('\n', " \r\n\r\n")),
        lines(headers, |header| format!("0x{}", hex(header))).to_uppercase(),
        format!("height;header\n{}", lines(headers, |header| format!("7;\"{}\" # a note", hex(header)))),
        lines(headers, |header| {
            header.as_bytes().iter().map(|byte| format!("{byte:02x} ")).collect::<String>()
        }),
        format!("```json\n{}```\n", lines(headers, node)),
        lines(headers, |header| format!("{:#}", wallet(header)).to_uppercase()),
        lines(headers, |header| json!({ "result": node(header), "error": null, "id": 1 })),
        lines(headers, |header| json!({ "result": hex(header) })),
        lines(headers, |header| json!(hex(header))),
        array(wallet).to_string(),
        format!("{:#}", array(node)).replace('\n', "\r\n"),
        array(|header| hex(header).into()).to_string(),
        headers
            .chunks(2016)
            .map(|part| json!({ "hex": part.iter().map(hex).collect::<String>() }).to_string())
            .collect(),
    ];
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [bytemuck::cast_slice(headers).to_vec(), utf16, plain.into()]
        .into_iter()
        .chain(texts.map(Vec::from))
        .collect()
}

#[test]
fn every_form_gives_the_same_headers() {
    // The longest is more than the reader holds at once.
    for headers in [1, 3, 20_000].map(headers) {
        for (index, form) in forms(&headers).iter().enumerate() {
            assert!(read(&form[..]).unwrap() == headers, "form {index} of {} headers", headers.len());
        }
    }
}

#[test]
fn a_pipe_that_gives_a_byte_at_a_time_gives_the_same_headers() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(1).read(buffer)
        }
    }
    for form in forms(&headers(3)) {
        assert_eq!(read(Trickle(&form)).unwrap(), headers(3));
    }
}

#[test]
fn json_states_the_first_height_and_only_genesis_may_lack_a_previous_block() {
    let mut genesis = node(&Header::genesis());
    genesis.as_object_mut().unwrap().remove("previousblockhash");
    assert!(complaint(genesis.to_string()).contains("no `previousblockhash`"));
    genesis["height"] = 0.into();
    let text = format!("{genesis}{}", wallet(&headers(1)[0]));
    let mut reader = HeaderReader::new(text.as_bytes()).unwrap();
    assert!(reader.advance().unwrap());
    assert_eq!((reader.chunk()[0], reader.first_height()), (Header::genesis(), Some(0)));
}

#[test]
fn damage_is_named_with_its_line() {
    let header = headers(1)[0];
    let (good, object) = (hex(&header), format!("{:#}", wallet(&header)));
    let changed = |field: &str, value: Value| {
        let mut object = node(&header);
        object[field] = value;
        format!("\n{object}")
    };
    let cases = [
        (
            format!("{good}\r\n\r\n{}\r\n", &good[2..]),
            "line 3: a header is 112 bytes, or 224 hex digits, but this has 222",
        ),
        (format!("{good}00"), "line 1: a header is 112 bytes"),
        (format!("g{}\n{good}", &good[1..]), "line 1: 'g' is not a hex digit"),
        (format!("{good}\nthe end\n"), "line 2: 't' is not a hex digit"),
        (format!("height,header\n0,#REF!\n1,{good}"), "line 2: a header is 112 bytes"),
        (format!("0,n/a\n1,{good}"), "line 1: 'n' is not a hex digit"),
        (format!("\x1b[31m{good}\n"), "line 1: '\\u{1b}' is not a hex digit"),
        ("only\nwords\n".into(), "line 1: not a header"),
        (changed("nameclaimroot", Value::Null), "line 2: the header has no claim-trie root, `nameclaimroot`"),
        (changed("nonce", (1u64 << 32).into()), "line 2: `nonce` must be a whole number of 32 bits"),
        (
            changed("merkleroot", "abc".into()),
            "line 2: `merkleroot` (or `merkle_root`) must be 64 hex digits",
        ),
        (format!("{object}\n{{\n\"a\" 1}}"), "line 12: not valid JSON"),
        (r#"{"result":null,"error":{"message":"Block not found"}}"#.into(), "line 1: this is an error reply"),
        (format!("{good}\n{}", &good[..100]), "truncated: line 2"),
        (format!("[{object},"), "truncated: the JSON array"),
        (format!("{object}\n{}", &object[..50]), "truncated: the JSON value that starts in line 11"),
    ];
    for (text, expected) in cases {
        assert!(complaint(&text).starts_with(expected), "{}, not {expected}", complaint(&text));
    }
    assert_eq!(
        complaint(&header.as_bytes()[..111]),
        "truncated: the last header has only 111 of its 112 bytes"
    );
}

#[test]
fn endless_lines_and_values_are_refused() {
    for start in ["", "{\"hex\":\"", "[\""] {
        let error = read(start.as_bytes().chain(io::repeat(b'a'))).unwrap_err();
        assert!(error.to_string().contains("longer than 1 MiB"), "{error}");
    }
    assert!(complaint("{\"result\":".repeat(10_000)).contains("not valid JSON"));
}

#[test]
fn one_header_means_exactly_one() {
    let two = lines(&headers(2), hex);
    assert_eq!(read_one(&two.as_bytes()[..225]).unwrap(), headers(1)[0]);
    assert!(matches!(read_one(two.as_bytes()), Err(ReadError::Several)));
    assert!(matches!(read_one(&two.as_bytes()[..300]), Err(ReadError::Truncated(_))));
    assert!(matches!(read_one(&b"\n"[..]), Err(ReadError::Empty)));
}
