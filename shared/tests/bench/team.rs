use std::rc::Rc;

use warpmark_shared::backend::{Backend, DeviceError, DeviceKind, Flags, KernelKind, ReferenceBackend, Team};

use crate::{
    fake::{Fake, Fault},
    faults::job,
};

fn team(members: &[Fake]) -> Team {
    Team::new(
        members.iter().map(|fake| (Rc::new(fake.clone()) as Rc<dyn Backend>, Flags::default())).collect(),
    )
}

fn cpu(fault: Fault) -> Fake {
    let mut fake = Fake::new(fault);
    fake.device.kind = DeviceKind::Cpu;
    fake
}

#[test]
fn a_team_gives_the_output_of_one_device() {
    for kind in KernelKind::ALL {
        let members = [cpu(Fault::None), Fake::new(Fault::None), Fake::new(Fault::None)];
        assert!(
            job(&team(&members), kind, true).unwrap()
                == job(&ReferenceBackend::default(), kind, false).unwrap()
        );
        assert!(members.iter().all(|member| member.work.get() > 0));
    }
}

#[test]
fn a_member_in_the_middle_that_does_nothing_is_caught() {
    for kind in KernelKind::ALL {
        let members = [Fault::None, Fault::Untouched(2), Fault::None].map(Fake::new);
        assert!(matches!(job(&team(&members), kind, false), Err(DeviceError::WrongResult(_))), "{kind:?}");
    }
}

#[test]
fn a_slow_member_gets_a_small_share() {
    let members = [cpu(Fault::Slow(300_000)), cpu(Fault::None)];
    job(&team(&members), KernelKind::Search, false).unwrap();
    assert!(members[0].work.get() * 4 < members[1].work.get());
}
