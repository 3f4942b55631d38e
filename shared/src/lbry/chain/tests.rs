//! The rules on made-up chains. Their digests are made up too, so that no header has to be mined.

use super::*;
use crate::lbry::{Digests, Hash256, Target};

const BITS: u32 = 0x1a01_5eab;

fn hash_at(index: usize) -> Hash256 {
    Hash256([index as u8 + 1; 32])
}

/// Links headers with these times and bits, and checks them from `start`.
fn check(network: Network, start: u32, blocks: &[(u32, u32)]) -> Report {
    let mut checker = Checker::new(network, start);
    for (index, &(time, bits)) in blocks.iter().enumerate() {
        let header = Header { previous: hash_at(index), time, bits, ..Header::default() };
        let digests = Digests { block_hash: hash_at(index + 1), pow_hash: Hash256::default() };
        if let Err(fault) = checker.check(&[header], &[digests]) {
            return checker.finish(Ending::Fault(fault));
        }
    }
    checker.finish(Ending::Whole)
}

/// The retarget rule on whole 256-bit numbers, a byte at a time.
fn schoolbook(bits: u32, span: u32) -> u32 {
    let mut number: Vec<u32> = Target::from_bits(bits).unwrap().0.0.map(u32::from).into();
    let mut carry = 0;
    for byte in &mut number {
        (*byte, carry) = ((*byte * span + carry) % 256, (*byte * span + carry) / 256);
    }
    for byte in number.iter_mut().rev() {
        (*byte, carry) = ((carry * 256 + *byte) / 150, (carry * 256 + *byte) % 150);
    }
    if number[30..] != [0, 0] {
        return 0x1f00_ffff;
    }
    let Some(top) = number.iter().rposition(|&byte| byte != 0) else { return 0 };
    let size = top + 1 + usize::from(number[top] >= 0x80);
    (1..=3).fold(size as u32, |bits, place| bits << 8 | size.checked_sub(place).map_or(0, |at| number[at]))
}

#[test]
fn retarget_rounds_toward_zero_and_stops_at_both_clamps() {
    let spans = [
        (i64::from(i32::MIN) * 2, 132),
        (-1, 132),
        (0, 132),
        (6, 132),
        (7, 133),
        (142, 149),
        (143, 150),
        (157, 150),
        (158, 151),
        (749, 224),
        (750, 225),
        (u32::MAX.into(), 225),
    ];
    for (dt, span) in spans {
        // 150 * 256, so that the result shows the span itself.
        assert_eq!(Network::Main.retarget(0x1b00_9600, dt), 0x1b00_0000 | span << 8, "dt {dt}");
    }
}

#[test]
fn retarget_agrees_with_long_arithmetic_on_random_targets() {
    use rand::{Rng, SeedableRng};

    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    let mut tried = 0;
    while tried < 20_000 {
        let bits = random.random_range(1..=0x20) << 24
            | random.random_range(0..1 << 23) >> random.random_range(0..23);
        if Network::Main.target(bits).is_some() {
            let dt: i64 = random.random_range(-200..1000);
            let span = (150 + (dt - 150).signum() * ((dt - 150).abs() >> 3)).clamp(132, 225);
            assert_eq!(
                Network::Main.retarget(bits, dt),
                schoolbook(bits, span as u32),
                "{bits:08x}, dt {dt}"
            );
            tried += 1;
        }
    }
}

#[test]
fn a_parent_older_than_its_own_parent_gives_the_lower_clamp() {
    let chain = |bits| check(Network::Main, 50, &[(5000, BITS), (4000, BITS), (6000, bits)]);
    assert!(chain(schoolbook(BITS, 132)).valid);
    let report = chain(schoolbook(BITS, 225));
    assert_eq!((report.rule, report.first_bad_height, report.checked), (Some(Rule::Retarget), Some(52), 2));
    assert_eq!((report.expected.unwrap(), report.found.unwrap()), ("0x1a013496".into(), "0x1a020e00".into()));
}

#[test]
fn only_the_test_network_resets_the_target_and_only_at_its_heights() {
    let resets = |network, parent: u32, delay: u32| {
        let chain =
            |bits| check(network, parent - 1, &[(1000, BITS), (1150, BITS), (1150 + delay, bits)]).valid;
        assert_ne!(chain(0x1f00_ffff), chain(BITS));
        chain(0x1f00_ffff)
    };
    assert!(resets(Network::Test, 277_299, 301) && resets(Network::Test, 1_099_999, 301));
    assert!(!resets(Network::Test, 277_298, 301) && !resets(Network::Test, 1_100_000, 301));
    assert!(!resets(Network::Test, 277_299, 300) && !resets(Network::Main, 277_299, 301));
}

#[test]
fn bits_must_be_a_target_within_the_limit() {
    let rule = |network, bits| check(network, 7, &[(1, bits)]).rule;
    for bits in [0x1f01_0000, 0x207f_ffff, 0x1d80_0001, 0x1d00_0000, 0xff12_3456] {
        assert_eq!(rule(Network::Main, bits), Some(Rule::Bits), "{bits:08x}");
    }
    assert_eq!(rule(Network::Regtest, 0x207f_ffff), None);
    assert_eq!(rule(Network::Regtest, 0x2100_8000), Some(Rule::Bits));
}

#[test]
fn a_time_must_be_after_the_median_of_the_last_eleven() {
    let after = |earlier: &[u32], time| {
        let blocks: Vec<_> = earlier.iter().chain([&time]).map(|&time| (time, 0x207f_ffff)).collect();
        check(Network::Regtest, 100, &blocks)
    };
    let twelve = [10, 20, 90, 30, 40, 80, 50, 60, 70, 100, 110, 120];
    assert!(after(&twelve, 71).valid);
    let report = after(&twelve, 70);
    assert_eq!((report.rule, report.expected.as_deref()), (Some(Rule::MedianTime), Some("after 70")));

    // Six later times settle it whatever the five unknown ones are. Five do not.
    assert_eq!(after(&twelve[..6], 10).rule, Some(Rule::MedianTime));
    assert_eq!(
        after(&twelve[..5], 10).unchecked,
        Unchecked { genesis: true, links: 1, retargets: 2, median_times: 6 }
    );
}
