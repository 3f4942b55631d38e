use std::ops::ControlFlow;

use rand::Rng;
use rand_pcg::Pcg64;
use warpmark_shared::{
    backend::{Runner, Workload},
    lbry::{Hash256, Header, NonceRange, Scan, Search, SearchJob, Target, reference},
};

use super::digest::random_header;

const END: u64 = 1 << 32;

pub async fn suite(runner: &mut Runner<Search>, random: &mut Pcg64, fast: bool) {
    let genesis = Header::genesis();
    let own_target = Target::from_bits(genesis.bits).unwrap();
    assert_eq!(matches(runner, job(genesis, 0, 2000, own_target)).await, [1287]);

    let anything = Target(Hash256([0xff; 32]));
    assert_eq!(matches(runner, job(genesis, 0, 2, anything)).await, [0, 1]);
    assert_eq!(matches(runner, job(genesis, END - 2, 2, anything)).await, [u32::MAX - 1, u32::MAX]);
    for start in [0, 77, END] {
        assert!(matches(runner, job(genesis, start, 0, anything)).await.is_empty());
    }

    all_256_bits_count(runner).await;
    for _ in 0..12 {
        let count = random.random_range(1..1500);
        let start = [0, random.random_range(0..END - count), END - count][random.random_range(0..3)];
        let mut target = Hash256(random.random());
        target.0[31] >>= random.random_range(0..8);
        like_the_reference(runner, job(random_header(random), start, count, Target(target))).await;
    }
    // Half of these match, which is more than a kernel's list holds.
    let half = Target::from_bits(0x207f_ffff).unwrap();
    like_the_reference(runner, job(random_header(random), 5, 5 * Scan::CAPACITY as u64 / 2, half)).await;
    a_full_list_is_noticed(runner).await;

    if fast {
        every_nonce(runner).await;
    }
}

fn job(header: Header, start: u64, count: u64, target: Target) -> SearchJob {
    SearchJob { header, range: NonceRange::new(start, Some(count)).unwrap(), target }
}

async fn matches(runner: &mut Runner<Search>, job: SearchJob) -> Vec<u32> {
    let mut found = Vec::new();
    let reached = job.run(runner, |step| {
        found.extend_from_slice(step.matches);
        ControlFlow::Continue(())
    });
    assert_eq!(reached.await, Ok(job.range.end()));
    found
}

async fn like_the_reference(runner: &mut Runner<Search>, job: SearchJob) {
    let nonces = (job.range.start()..job.range.end()).map(|nonce| nonce as u32);
    let meets = |&nonce: &u32| job.target.is_met_by(&reference::pow_hash(&job.header.with_nonce(nonce)));
    assert!(matches(runner, job).await == nonces.filter(meets).collect::<Vec<_>>(), "{job:?}");
}

async fn all_256_bits_count(runner: &mut Runner<Search>) {
    let genesis = Header::genesis();
    let mut hash = reference::pow_hash(&genesis);
    assert_eq!(matches(runner, job(genesis, 1280, 10, Target(hash))).await, [1287]);
    hash.0[0] -= 1;
    assert!(matches(runner, job(genesis, 1280, 10, Target(hash))).await.is_empty());
}

async fn a_full_list_is_noticed(runner: &mut Runner<Search>) {
    let range = NonceRange::new(0, Some(Scan::CAPACITY as u64 + 300)).unwrap();
    let kernel = runner.kernel();
    kernel.submit(Scan::new(Header::genesis(), range, u32::MAX)).unwrap();
    assert!(Search::overflowed(kernel.finish().await.unwrap()));
}

/// One nonce in 2^16 meets this target. A skipped stretch would show as a long gap between matches.
async fn every_nonce(runner: &mut Runner<Search>) {
    let genesis = Header::genesis();
    let found = matches(runner, job(genesis, 0, END, Target::from_bits(genesis.bits).unwrap())).await;
    assert!(found.len().abs_diff(1 << 16) < 5 * 256, "{} matches", found.len());
    let bounded = [&[0], &found[..], &[u32::MAX]].concat();
    assert!(bounded.array_windows().all(|[a, b]| a < b && b - a < 20 << 16));
}
