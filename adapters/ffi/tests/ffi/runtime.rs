use std::ffi::CStr;

use netcore_ffi::*;
use netcore_test_support::allocations_during;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::host::{Host, ID, ok};

#[test]
fn a_warm_frame_allocates_nothing() {
    const COUNT: usize = 100;
    const SIZE: usize = size_of::<NcSlice>();
    let (mut host, mut messages, mut count) = (Host::new(COUNT), 0, 0);
    let labels = [NcSlice { items: c"taxi".as_ptr().cast(), count: 4 }; COUNT];
    let (mut read, mut found, mut poses) = (labels, [0; COUNT], [NcEntityPose::default(); COUNT]);
    let mut run = |frames| {
        for _ in 0..frames {
            let (service, entities) = (host.service, host.entities.as_ptr());
            unsafe {
                ok(nc_send(service, NC_SERVER, ID, labels.as_ptr().cast(), SIZE));
                ok(nc_world_set(service, ID, entities, COUNT, labels.as_ptr().cast(), SIZE));
                messages += host.frame();
                ok(nc_display_poses(service, poses.as_mut_ptr(), COUNT, &mut count));
                ok(nc_display_get(
                    service,
                    ID,
                    entities,
                    COUNT,
                    read.as_mut_ptr().cast(),
                    SIZE,
                    found.as_mut_ptr(),
                ));
            }
        }
    };
    run(600);
    assert_eq!(allocations_during(|| run(200)), 0);
    assert!(messages > 790 && count == COUNT && found == [1; COUNT]);
}

/// Stands in for a bug, at whatever point the core logs.
struct Bug;

impl Subscriber for Bug {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn event(&self, _: &Event<'_>) {
        panic!("a bug");
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}

#[test]
fn a_panic_becomes_a_status_and_retires_its_handle() {
    let host = Host::new(0);
    let frame = |now_ns| unsafe {
        match nc_receive(host.service, now_ns) {
            NcStatus::Ok => nc_flush(host.service, now_ns),
            failure => failure,
        }
    };
    let failure = tracing::subscriber::with_default(Bug, || {
        (0..20).map(frame).find(|&status| status != NcStatus::Ok)
    });
    assert_eq!(
        (failure, unsafe { CStr::from_ptr(nc_last_error()) }),
        (Some(NcStatus::Panic), c"a bug")
    );
    assert_eq!(frame(20), NcStatus::Panic);
}
