use rand::{Rng, seq::SliceRandom};
use rand_pcg::Pcg64;
use warpmark_shared::{
    backend::{Runner, Workload},
    stt::{
        Automaton, EventBatch, HitState, Solved, TubeId,
        packed::CLASS_LIMITS,
        reference,
        simulate::{self, Options},
    },
};

pub async fn suite(runner: &mut Runner<Automaton>, random: &mut Pcg64, fast: bool) {
    a_known_event(runner).await;
    let all: Vec<_> = TubeId::all().collect();
    check(runner, "no events", []).await;
    check(runner, "empty events", vec![vec![]; 3]).await;
    check(runner, "each tube alone", all.iter().step_by(7).map(|&tube| vec![tube])).await;
    check(runner, "all tubes", [all.clone()]).await;
    // Six tubes around an unfired one form a ring; around a skewed tube they form a cluster.
    check(
        runner,
        "rings",
        all.iter().step_by(if fast { 1 } else { 5 }).map(|tube| tube.neighbours().to_vec()),
    )
    .await;
    check(runner, "long tracklets", [0, 1].map(|odd| fired(|tube| tube.tube().layer % 2 == odd))).await;

    for (overlay, count) in [(1, 300), (4, 30), (10, 12), (40, 4)] {
        let batch = simulate::batch(&Options { overlay, ..Options::default() }, 0..count);
        check(runner, "simulated events", batch.events().iter().map(<[_]>::to_vec)).await;
    }

    // Sizes on both sides of each class limit, and of where the WGSL's parents spill, in one batch.
    let limits =
        CLASS_LIMITS.into_iter().chain([3584]).flat_map(|limit| [limit as usize, limit as usize + 1]);
    let mut mixed = Vec::new();
    for size in limits.chain([0, 1, 2, 31, 33, 700, 2000, 4000]) {
        let mut tubes = all.clone();
        tubes.shuffle(random);
        tubes.truncate(size);
        tubes.extend_from_within(..size.min(5));
        mixed.extend([tubes, vec![all[random.random_range(0..all.len())]]]);
    }
    check(runner, "random tubes of mixed sizes", mixed).await;

    large_uploads(runner).await;
    if fast {
        past_the_limits(runner).await;
    }
}

fn fired(wanted: impl Fn(&TubeId) -> bool) -> Vec<TubeId> {
    TubeId::all().filter(wanted).collect()
}

async fn check(runner: &mut Runner<Automaton>, what: &str, events: impl IntoIterator<Item = Vec<TubeId>>) {
    let batch: EventBatch = events.into_iter().collect();
    let states = runner.collect(batch.events()).await.unwrap_or_else(|error| panic!("{what}: {error}"));
    assert_eq!(Automaton::verify(batch.events(), &states), Ok(()), "{what}");
}

/// Worked out by hand: 107 touches 2, 3, 106 and 108; only 2, 3 and 107 have more than two fired neighbours.
async fn a_known_event(runner: &mut Runner<Automaton>) {
    let tubes = [107, 3, 2, 108, 109, 106, 2, 50].map(|id| TubeId::new(id).unwrap());
    let batch: EventBatch = [tubes].into_iter().collect();
    let states = runner.collect(batch.events()).await.unwrap();
    let solved = Solved { tubes: batch.events().event(0), states: &states };
    assert_eq!(solved.labels().collect::<Vec<_>>(), [2, 2, 50, 106, 2, 2, 109]);
    assert_eq!(solved.clusters(), [(2, [106, 109].into())].into());
}

/// A back end may upload large batches in its own way, and must then be able to do so again.
async fn large_uploads(runner: &mut Runner<Automaton>) {
    let batch = simulate::batch(&Options { overlay: 10, ..Options::default() }, 0..130);
    for skipped in [0, 1, 125, 2] {
        let events = batch.events().split_at(skipped).1;
        let (_, states) = runner.kernel().measure(events, 1).await.unwrap();
        assert_eq!(Automaton::verify(events, states), Ok(()));
    }
}

/// More output than one WebGPU binding holds, and more events than one row of workgroups.
pub async fn past_the_limits(runner: &mut Runner<Automaton>) {
    let sample = simulate::batch(&Options::default(), 0..1000);
    let expected: Vec<HitState> = sample.events().iter().flat_map(reference::solve).collect();
    let copies = (128 << 20) / size_of_val(&expected[..]) + 1;
    let batch: EventBatch = (0..copies).flat_map(|_| sample.events().iter().map(<[_]>::to_vec)).collect();
    runner.limit_batches(Automaton::MAX_BATCH);
    let states = runner.collect(batch.events()).await.unwrap();
    assert_eq!(states.len(), copies * expected.len());
    assert!(states.chunks(expected.len()).all(|copy| copy == expected));

    let singles: EventBatch = TubeId::all().cycle().take(1_100_000).map(|tube| [tube]).collect();
    let (_, states) = runner.kernel().measure(singles.events(), 1).await.unwrap();
    let alone = singles.events().tubes().iter().map(|tube| HitState::in_tracklet(tube.get(), [0, 0]));
    assert!(states.iter().copied().eq(alone));
}
