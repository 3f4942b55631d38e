//! The verifier on mined and on real chains.

mod common;

use std::ops::ControlFlow;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use warpmark_shared::{
    backend::{Build, ReferenceBackend, Runner},
    lbry::{
        Digest, Header,
        chain::{Gap, Network, Report, Rule, Status, Unchecked, VerifyJob},
        reference,
    },
};

fn runner() -> Runner<Digest> {
    pollster::block_on(Runner::build(&ReferenceBackend::default(), &Build::default())).unwrap()
}

fn verify(bytes: &[u8], network: Network, start: usize) -> Report {
    let job = VerifyJob { network, start_height: Some(start as u32) };
    pollster::block_on(job.run(bytes, &mut runner(), |_| ControlFlow::Continue(()))).unwrap()
}

fn regtest(headers: &[Header]) -> Report {
    verify(bytemuck::cast_slice(headers), Network::Regtest, 0)
}

fn with_work(header: Header, meets_target: bool) -> Header {
    let target = Network::Regtest.target(header.bits).unwrap();
    let mut tries = (0..).map(|nonce| header.with_nonce(nonce));
    tries.find(|header| target.is_met_by(&reference::pow_hash(header)) == meets_target).unwrap()
}

fn child(parent: &Header) -> Header {
    with_work(
        Header { previous: reference::digests(parent).block_hash, time: parent.time + 1, ..*parent },
        true,
    )
}

fn mine(count: usize) -> Vec<Header> {
    std::iter::successors(Some(Network::Regtest.genesis()), |parent| Some(child(parent)))
        .take(count)
        .collect()
}

/// The heights that are blamed when one bit at a time of the header at `index` is changed.
fn blamed_heights(
    bytes: &[u8],
    network: Network,
    start: usize,
    index: usize,
) -> impl Iterator<Item = Option<u64>> {
    (0..8 * Header::SIZE).map(move |bit| {
        let mut changed = bytes.to_vec();
        changed[index * Header::SIZE + bit / 8] ^= 1 << (bit % 8);
        verify(&changed, network, start).first_bad_height
    })
}

#[test]
fn real_chains_are_valid_on_their_own_network_only() {
    for (file, own, count) in
        [("mainnet_0_435", Network::Main, 436), ("regtest_0_502", Network::Regtest, 503)]
    {
        let Some(path) = common::real_data(&format!("lbry/{file}.bin")) else { return };
        let bytes = std::fs::read(path).unwrap();
        let report = verify(&bytes, own, 0);
        assert_eq!((report.valid, report.checked, report.unchecked), (true, count, Unchecked::default()));
        let other = if own == Network::Main { Network::Regtest } else { Network::Main };
        let report = verify(&bytes, other, 0);
        assert_eq!(report.rule, Some(Rule::Genesis));
        assert!(report.hint.unwrap().contains(own.name()));
    }
}

#[test]
fn every_one_bit_change_of_every_real_header_is_caught() {
    let Some(path) = common::real_data("lbry/mainnet_0_435.bin") else { return };
    let bytes = std::fs::read(path).unwrap();
    let count = bytes.len() / Header::SIZE;
    for height in 0..count {
        // About one change in 65,536 meets these early targets by luck; then the next link catches it.
        let around = &bytes[height * Header::SIZE..(height + 2).min(count) * Header::SIZE];
        for blamed in blamed_heights(around, Network::Main, height, 0) {
            assert!(matches!(blamed.map(|at| at as usize - height), Some(0 | 1)), "{height}: {blamed:?}");
        }
    }
}

#[test]
fn every_one_bit_change_of_a_mined_header_is_caught() {
    let chain = mine(14);
    for height in [0, 1, 2, 12] {
        for blamed in blamed_heights(bytemuck::cast_slice(&chain), Network::Regtest, 0, height) {
            assert!(matches!(blamed.map(|at| at as usize - height), Some(0 | 1)), "{height}: {blamed:?}");
        }
    }
}

#[test]
fn each_rule_is_named_at_its_height() {
    let chain = mine(2000);
    let last = child(&chain[1999]);
    let cases = [
        (with_work(last, false), Rule::ProofOfWork),
        (with_work(Header { previous: chain[1999].previous, ..last }, true), Rule::Link),
        (with_work(Header { bits: 0x207f_fffe, ..last }, true), Rule::Retarget),
        (with_work(Header { time: chain[1994].time, ..last }, true), Rule::MedianTime),
    ];
    for (bad, rule) in cases {
        let report = regtest(&[&chain[..], &[bad, last]].concat());
        assert_eq!((report.status, report.rule), (Status::Invalid, Some(rule)));
        assert_eq!(
            (report.first_bad_height, report.checked, report.tip_height),
            (Some(2000), 2000, Some(1999))
        );
    }
}

#[test]
fn near_genesis_the_median_is_of_the_headers_there_are() {
    let chain = mine(12);
    for height in 1..12 {
        let median = chain[height / 2].time;
        let rule = |time| {
            regtest(&[&chain[..height], &[with_work(Header { time, ..chain[height] }, true)]].concat()).rule
        };
        assert_eq!((rule(median), rule(median + 1)), (Some(Rule::MedianTime), None), "height {height}");
    }
}

#[test]
fn zeros_are_missing_and_the_report_says_what_they_hid() {
    let mut chain = mine(3000);
    chain[400..2600].fill(Header::default());
    chain.resize(4000, Header::default());
    let report = regtest(&chain);
    assert_eq!((report.valid, report.checked, report.missing), (true, 800, 3200));
    assert_eq!(report.gaps, [Gap { first: 400, last: 2599 }, Gap { first: 3000, last: 3999 }]);
    assert_eq!(report.unchecked, Unchecked { genesis: false, links: 1, retargets: 2, median_times: 11 });

    chain[2600] = with_work(chain[2600], false);
    assert_eq!(regtest(&chain).first_bad_height, Some(2600));
}

#[test]
fn a_file_with_nothing_to_check_is_not_valid() {
    for count in [0, 1000] {
        let report = regtest(&vec![Header::default(); count]);
        assert_eq!((report.valid, report.status, report.missing), (false, Status::Empty, count as u64));
    }
}

#[test]
fn a_cut_file_is_truncated_unless_it_is_invalid_before_the_cut() {
    let mut chain = mine(513);
    let cut = |chain: &[Header]| {
        verify(&bytemuck::cast_slice(chain)[..512 * Header::SIZE + 5], Network::Regtest, 0)
    };
    let report = cut(&chain);
    assert_eq!((report.status, report.checked, report.first_bad_height), (Status::Truncated, 512, Some(512)));
    chain[511] = with_work(chain[511], false);
    assert_eq!(cut(&chain).status, Status::Invalid);
}

#[test]
fn a_cancelled_run_is_not_valid() {
    let chain = mine(3000);
    let (job, mut runner) = (VerifyJob { network: Network::Regtest, start_height: None }, runner());
    let run = job.run(bytemuck::cast_slice(&chain), &mut runner, |_| ControlFlow::Break(()));
    let report = pollster::block_on(run).unwrap();
    assert_eq!((report.valid, report.status), (false, Status::Cancelled));
    assert!((1..3000).contains(&report.checked));
}

#[test]
fn parts_give_the_report_of_the_whole() {
    let chain = mine(60);
    let (mut random, mut statuses) = (Pcg64::seed_from_u64(1), Vec::new());
    for _ in 0..300 {
        let first = if random.random() { 0 } else { random.random_range(0..20) };
        let mut headers = chain[first..].to_vec();
        for _ in 0..random.random_range(0..4) {
            let gap = headers.iter_mut().skip(random.random_range(0..70_usize).saturating_sub(20));
            gap.take(random.random_range(1..70)).for_each(|header| *header = Header::default());
        }
        if random.random() {
            let header = &mut headers[random.random_range(0..40)];
            header.time = header.time.wrapping_sub(random.random_range(1..9));
        }
        let bytes: &[u8] = bytemuck::cast_slice(&headers);
        let job = VerifyJob { network: Network::Regtest, start_height: Some(first as u32) };
        let parts = job.parts(bytes, bytes.len() as u64, random.random_range(1..30)).unwrap();
        let reports = parts.iter().map(|part| {
            let own = &bytes[part.bytes.start as usize..part.bytes.end as usize];
            pollster::block_on(part.verify(own, &mut runner())).unwrap()
        });
        let whole = verify(bytes, Network::Regtest, first);
        assert_eq!(reports.reduce(Report::followed_by).unwrap(), whole);
        statuses.push(whole.status);
    }
    assert!([Status::Valid, Status::Invalid, Status::Empty].iter().all(|status| statuses.contains(status)));
}

#[test]
fn text_and_cut_files_have_no_parts() {
    let (job, genesis) = (VerifyJob::default(), Header::genesis());
    assert_eq!(job.parts(genesis.as_bytes(), 1120, 4).map(|parts| parts.len()), Some(3));
    assert_eq!(job.parts(genesis.as_bytes(), 1121, 4), None);
    assert_eq!(job.parts(&[b'a'; 112], 1120, 4), None);
}
