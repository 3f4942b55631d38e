//! Each fault ends in the right result or in a clear error, never in a short or wrong result.

use std::ops::ControlFlow;

use pollster::block_on;
use warpmark_shared::{
    backend::{Backend, Build, DeviceError, KernelKind, ReferenceBackend, Runner, Workload},
    bench::self_test,
    lbry::{Digest, Header, NonceRange, Search, SearchJob, Target},
    report::Task,
    stt::Automaton,
};

use crate::fake::{BRIEF, Fake, Fault, events};

/// The output of a job of many batches, as bytes.
pub fn job(backend: &dyn Backend, kind: KernelKind, verify: bool) -> Result<Vec<u8>, DeviceError> {
    fn runner<W: Workload>(backend: &dyn Backend, verify: bool) -> Result<Runner<W>, DeviceError> {
        let mut runner = block_on(Runner::<W>::build(backend, &Build::default()))?;
        runner.limit_batches(4 * W::FIRST_BATCH);
        runner.verify = verify;
        Ok(runner)
    }
    Ok(match kind {
        KernelKind::Search => {
            let (range, target) =
                (NonceRange::new(7, Some(30_000)).unwrap(), Target::from_bits(0x2000_ffff).unwrap());
            let (job, mut nonces) = (SearchJob { header: Header::genesis(), range, target }, Vec::new());
            block_on(job.run(&mut runner::<Search>(backend, verify)?, |step| {
                nonces.extend_from_slice(bytemuck::cast_slice(step.matches));
                ControlFlow::Continue(())
            }))?;
            nonces
        }
        KernelKind::Digest => {
            let headers: Vec<_> = (0..20_000).map(|nonce| Header::genesis().with_nonce(nonce)).collect();
            bytemuck::cast_slice(&block_on(runner::<Digest>(backend, verify)?.collect(&headers))?).to_vec()
        }
        KernelKind::Automaton => {
            let states = block_on(runner::<Automaton>(backend, verify)?.collect(events(2_000).events()))?;
            bytemuck::cast_slice(&states).to_vec()
        }
    })
}

#[test]
fn a_job_catches_untouched_and_short_batches() {
    for kind in KernelKind::ALL {
        for fault in [Fault::Untouched(0), Fault::Untouched(4), Fault::Short(4)] {
            let result = job(&Fake::new(fault), kind, false);
            assert!(matches!(result, Err(DeviceError::WrongResult(_))), "{kind:?} {fault:?}");
        }
    }
}

#[test]
fn verifying_a_job_or_self_testing_catches_one_wrong_bit() {
    for kind in KernelKind::ALL {
        assert!(matches!(job(&Fake::new(Fault::Wrong(4)), kind, true), Err(DeviceError::WrongResult(_))));
        let test = |fault| block_on(self_test(&Fake::new(fault), kind, &Build::default()));
        assert!(matches!(test(Fault::Wrong(1)), Err(DeviceError::WrongResult(_))), "{kind:?}");
        assert_eq!(test(Fault::None), Ok(()));
    }
}

#[test]
fn a_job_reports_a_lost_device_and_a_kernel_that_does_not_build() {
    for kind in KernelKind::ALL {
        assert!(matches!(job(&Fake::new(Fault::Lost(4)), kind, false), Err(DeviceError::Lost(_))));
        assert!(matches!(job(&Fake::new(Fault::PtxTooNew), kind, false), Err(DeviceError::Build(_))));
    }
}

#[test]
fn a_search_whose_list_overflows_is_redone_in_smaller_batches_or_says_so() {
    let search = |fault| job(&Fake::new(fault), KernelKind::Search, false);
    assert_eq!(search(Fault::OverflowAbove(Search::FIRST_BATCH)).unwrap(), search(Fault::None).unwrap());
    assert!(matches!(search(Fault::OverflowAbove(0)), Err(DeviceError::WrongResult(_))));
}

#[test]
fn a_job_short_of_memory_goes_on_in_smaller_batches_or_says_so() {
    let firsts = [Search::FIRST_BATCH, Digest::FIRST_BATCH, Automaton::FIRST_BATCH];
    for (kind, first) in KernelKind::ALL.into_iter().zip(firsts) {
        let expected = job(&ReferenceBackend::default(), kind, false).unwrap();
        assert!(job(&Fake::new(Fault::OutOfMemoryAbove(first * 3 / 2)), kind, false) == Ok(expected));
        let hopeless = job(&Fake::new(Fault::OutOfMemoryAbove(0)), kind, false);
        assert!(matches!(hopeless, Err(DeviceError::OutOfMemory(_))));
    }
}

#[test]
fn the_benchmark_gives_no_rate_after_a_wrong_result_however_late() {
    for task in Task::ALL {
        for fault in [0, 9, 20]
            .into_iter()
            .flat_map(|from| [Fault::Wrong(from), Fault::Untouched(from), Fault::Short(from)])
        {
            let report = Fake::new(fault).bench(task, BRIEF);
            assert_eq!(report.results.len(), 2);
            for row in &report.results {
                assert!(!row.verified && row.per_second.is_none(), "{task:?} {fault:?}");
                assert!(row.warnings[0].contains("wrong result"));
            }
        }
    }
}

#[test]
fn the_benchmark_gives_the_reason_why_a_device_failed() {
    let faults =
        [(Fault::Lost(9), "lost"), (Fault::PtxTooNew, "PTX"), (Fault::OutOfMemoryAbove(0), "memory")];
    for (fault, word) in faults {
        let report = Fake::new(fault).bench(Task::Stt, BRIEF);
        assert!(
            report.results.is_empty() && report.skipped[0].failed && report.skipped[0].reason.contains(word)
        );
    }
}

#[test]
fn the_benchmark_repeats_smaller_batches_when_memory_is_short() {
    let limit = Search::FIRST_BATCH * 3 / 2;
    let report = Fake::new(Fault::OutOfMemoryAbove(limit)).bench(Task::Lbry, BRIEF);
    assert!(report.results[0].verified && report.results[1].verified);
    assert!(report.results[0].times.unwrap().batch <= limit);
}
