//! Checks any [`Transport`](crate::Transport) with one call. Needs the `conformance` feature.
//!
//! [`check`] first tests the transport's own duties, then runs a server and its clients over it
//! while the link simulator loses, repeats and reorders datagrams. A [`Harness`] makes the
//! transports and lets time pass. [`MemoryHarness`] is the one for the memory network, and
//! `docs/writing-an-adapter.md` has one for real sockets.
//!
//! ```
//! use netcore::conformance::{self, MemoryHarness};
//! use netcore::transport::MemoryNetwork;
//!
//! let report = conformance::check(MemoryHarness::new(MemoryNetwork::new()))?;
//! // Virtual time cannot show that a call blocks, and the report says so.
//! assert!(report.not_run().any(|name| name == "no_call_blocks"));
//! # Ok::<(), conformance::Failure>(())
//! ```
//!
//! No check depends on how fast the machine is: each waits for a condition, for up to 30 s of the
//! harness's time. A call that never returns hangs the suite; the name of each check is logged
//! through `tracing` as it begins.

mod contract;
mod delivery;
mod harness;
mod lifecycle;
mod node;
mod raw;
mod report;
mod rig;
mod stage;
mod tap;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use harness::{Harness, MemoryHarness};
pub use report::{Failure, Outcome, Report};
use report::{Stop, Verdict};
use rig::Rig;

type Check<H> = (&'static str, fn(Rig<'_, H>) -> Verdict);

macro_rules! named {
    ($($module:ident::$check:ident),* $(,)?) => {
        vec![$((stringify!($check), $module::$check)),*]
    };
}

fn checks<H: Harness>() -> Vec<Check<H>> {
    named![
        contract::a_datagram_crosses_each_way,
        contract::the_description_is_usable_and_constant,
        contract::datagrams_of_every_size_arrive_whole,
        contract::peers_are_told_apart,
        contract::what_cannot_be_sent_is_dropped,
        contract::close_sends_what_was_queued,
        contract::one_peers_end_disturbs_no_other,
        contract::a_backed_up_link_says_so_or_drops,
        contract::no_call_blocks,
        delivery::a_lost_last_message_still_arrives,
        delivery::a_long_one_way_stream_arrives_in_order,
        delivery::nothing_is_lost_where_counters_wrap,
        delivery::repeated_datagrams_deliver_nothing_twice,
        delivery::shuffled_fragments_make_whole_messages,
        delivery::messages_beyond_a_limit_are_refused_whole,
        delivery::a_client_that_stops_reading_harms_no_other,
        delivery::a_host_hears_its_broadcast_once,
        delivery::long_uptime_changes_nothing,
        lifecycle::bursts_stay_between_connect_and_disconnect,
        lifecycle::a_client_restarts_from_the_same_address,
        lifecycle::a_vanished_client_ends_with_one_event,
        lifecycle::departed_clients_leave_no_memory,
        lifecycle::garbage_from_strangers_changes_nothing,
        lifecycle::incompatible_builds_are_refused,
    ]
}

/// Runs every check, each on a new server, and fails if any of them does.
///
/// A check that the harness cannot support is [not run](Report::not_run), which is no failure.
pub fn check(harness: impl Harness) -> Result<Report, Failure> {
    check_only(harness, |_| true)
}

/// As [`check`], for the checks whose names are `wanted`. The others are reported as not run.
pub fn check_only<H: Harness>(
    mut harness: H,
    mut wanted: impl FnMut(&str) -> bool,
) -> Result<Report, Failure> {
    let mut outcomes: Vec<(&str, Outcome)> = Vec::new();
    for (name, check) in checks::<H>() {
        // Every other check would only wait in vain for the same reason.
        let outcome = if matches!(outcomes.first(), Some((_, Outcome::Failed(_)))) {
            Outcome::NotRun("the first check failed".to_owned())
        } else if wanted(name) {
            tracing::info!(check = name, "a conformance check begins");
            run(&mut harness, check)
        } else {
            Outcome::NotRun("it was not asked for".to_owned())
        };
        outcomes.push((name, outcome));
    }
    Report::conclude(outcomes)
}

fn run<H: Harness>(harness: &mut H, check: fn(Rig<'_, H>) -> Verdict) -> Outcome {
    match catch_unwind(AssertUnwindSafe(|| check(Rig::new(harness)))) {
        Ok(Ok(())) => Outcome::Passed,
        Ok(Err(Stop::Failed(why))) => Outcome::Failed(why),
        Ok(Err(Stop::Unsupported(why))) => Outcome::NotRun(why.to_owned()),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
            Outcome::Failed(format!("it panicked: {}", text.unwrap_or("no message")))
        }
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/writing-an-adapter.md")]
struct AdapterGuide;
