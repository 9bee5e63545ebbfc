//! Connections begin and end as they should over the transport.

use std::time::Duration;

use super::Harness;
use super::node::{Entry, Node};
use super::report::{Stop, Verdict, ensure};
use super::rig::{Rig, pattern};
use super::stage::{Opening, Stage, TIMEOUT, bad_link, good_link};
use crate::connection::Rejection;
use crate::transport::{Arrival, Peer, Transport};
use crate::{DisconnectReason, Message, Protocol, Recipient, State};

pub(super) fn bursts_stay_between_connect_and_disconnect<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let mut stage = Stage::open(rig, Opening::default())?;
    stage.start_new(bad_link())?;
    stage.clients[0].send_all(Recipient::Server, 0..200)?;
    let id = stage.await_entry()?;
    (stage.server.may_end, stage.clients[0].may_end) = (true, true);
    stage.clients[0].send_all(Recipient::Server, 200..400)?;
    stage.clients[0].service.stop("done");
    stage.until("the client's goodbye", |stage| !stage.server.ends().is_empty())?;
    stage.server.expect_in_order(400)?;
    let bounds = (stage.server.log.first(), stage.server.log.last());
    let left = Entry::Ended(DisconnectReason::Left("done".to_owned()));
    ensure!(bounds == (Some(&Entry::Connected(id)), Some(&left)), "the server saw {bounds:?}");

    let id = stage.join(bad_link())?;
    stage.clients[1].may_end = true;
    stage.server.send_all(Recipient::Client(id), 0..200)?;
    stage.server.service.kick(id, "go")?;
    stage.until("the server's goodbye", |stage| !stage.clients[1].ends().is_empty())?;
    stage.clients[1].expect_in_order(200)?;
    let (last, kicked) = (stage.clients[1].log.last(), DisconnectReason::Kicked("go".to_owned()));
    ensure!(last == Some(&Entry::Ended(kicked)), "the kicked client last saw {last:?}");
    Ok(())
}

pub(super) fn a_client_restarts_from_the_same_address<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let (mut stage, old_id) = Stage::pair(rig, bad_link())?;
    stage.server.may_end = true;
    let old = stage.unplug(0)?;
    let restarted = stage.with_harness(|harness, server| harness.restart_client(old, server))?;
    let transport = restarted.ok_or(Stop::Unsupported("the harness cannot restart a client"))??;
    let node = stage.new_node()?;
    stage.start(node, transport, bad_link())?;
    let new_id = stage.await_entry()?;
    stage.until("the old connection to end", |stage| !stage.server.ends().is_empty())?;
    stage.clients[0].send_all(Recipient::Server, 0..10)?;
    stage.until("the new connection's messages", |stage| stage.server.has_notes(10))?;
    stage.linger()?;
    let (ends, clients) = (stage.server.ends(), stage.server.service.clients().collect::<Vec<_>>());
    ensure!(ends.len() == 1, "the server saw these ends: {ends:?}");
    ensure!(new_id != old_id && clients == [new_id], "the server's clients are {clients:?}");
    Ok(())
}

/// A transport with connections of its own may notice before the core's timeout.
pub(super) fn a_vanished_client_ends_with_one_event<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    const MARGIN: Duration = Duration::from_secs(30);
    let (mut stage, id) = Stage::pair(rig, good_link())?;
    stage.server.may_end = true;
    // Kept open, since closing a socket may tell the other end.
    let _silent = stage.unplug(0)?;
    stage.hurry(TIMEOUT - MARGIN)?;
    ensure!(stage.server.ends() != [&DisconnectReason::TimedOut], "it timed out early");
    stage.hurry(2 * MARGIN)?;
    let ends = stage.server.ends();
    let is_one_end =
        matches!(ends[..], [DisconnectReason::TimedOut | DisconnectReason::TransportClosed(_)]);
    ensure!(is_one_end, "after the timeout the server had seen these ends: {ends:?}");
    ensure!(stage.server.service.stats(id).is_none(), "the server still knows the client");
    Ok(())
}

pub(super) fn departed_clients_leave_no_memory<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    const CLIENTS_PER_ROUND: usize = 4;
    const TOLERATED_BYTES_PER_CLIENT: isize = 256;
    const UNSUPPORTED: Stop = Stop::Unsupported("the harness does not count memory");
    let mut stage = Stage::open(rig, Opening::default())?;
    stage.server.may_end = true;
    let mut before = stage.rig.harness.live_bytes().ok_or(UNSUPPORTED)?;
    let mut growths = Vec::with_capacity(8);
    // Pools and tables grow for a while, but a leak grows in every round.
    while growths.len() < growths.capacity() {
        for _ in 0..CLIENTS_PER_ROUND {
            stage.join(good_link())?;
        }
        for client in &mut stage.clients {
            client.may_end = true;
            client.service.stop("");
        }
        stage.until("the clients to leave", |stage| {
            let has_stopped = |client: &Node| client.service.state() == State::Stopped;
            stage.clients.iter().all(has_stopped) && stage.server.service.clients().count() == 0
        })?;
        stage.clients.clear();
        stage.linger()?;
        stage.server.log.clear();
        let after = stage.rig.harness.live_bytes().ok_or(UNSUPPORTED)?;
        let growth = (after - std::mem::replace(&mut before, after)) / CLIENTS_PER_ROUND as isize;
        if growth <= TOLERATED_BYTES_PER_CLIENT {
            return Ok(());
        }
        growths.push(growth);
    }
    Err(Stop::Failed(format!("round by round, each client left {growths:?} bytes behind")))
}

/// The garbage goes through a client's transport. What lies beneath that is the adapter's to test.
pub(super) fn garbage_from_strangers_changes_nothing<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let (mut stage, id) = Stage::pair(rig, good_link())?;
    // A real first datagram, to cut short. This client never gets to send it.
    stage.start_new(good_link())?;
    let tap = stage.link(1)?.inner_mut();
    (tap.transport, tap.captured) = (None, Some(Vec::new()));
    stage.frame()?;
    let hello = stage.link(1)?.inner_mut().captured.take().unwrap_or_default().concat();
    ensure!(!hello.is_empty(), "a connecting client sent nothing");
    stage.clients.pop();

    let random = (0..64).map(|seed| pattern(seed, 1 + 5 * seed as usize)).collect();
    let cut_short = (0..hello.len().min(64)).map(|length| hello[..length].to_vec()).collect();
    let huge_lengths = (0..64).map(|kind| [&[4 * kind][..], &[0xFF; 40]].concat()).collect();
    let kinds: [Vec<Vec<u8>>; 4] = [vec![Vec::new(); 64], cut_short, random, huge_lengths];
    for datagrams in kinds {
        let mut stranger = stage.new_transport()?;
        let (mut sent_bytes, mut answered_bytes) = (0, 0);
        for datagram in datagrams.iter().cycle().take(2 * datagrams.len()) {
            let now = stage.rig.now;
            stranger.send(now, Peer::Server, datagram);
            sent_bytes += datagram.len();
            // The server may well hang up on it, so its errors are no failure.
            let _ = stranger.flush(now);
            stage.frame()?;
            while let Ok(Some(Arrival::Datagram { bytes, .. })) = stranger.receive(now) {
                answered_bytes += bytes.len();
            }
        }
        ensure!(answered_bytes <= sent_bytes, "{sent_bytes} bytes drew {answered_bytes} in reply");
    }
    stage.clients[0].send_all(Recipient::Server, 0..1)?;
    stage.until("a real client's message", |stage| stage.server.has_notes(1))?;
    let log = &stage.server.log;
    ensure!(*log == [Entry::Connected(id), Entry::Note(0)], "the server saw {log:?}");
    Ok(())
}

pub(super) fn incompatible_builds_are_refused<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    #[derive(Message)]
    #[message(id = 1)]
    struct Note(bool);

    let mut stage = Stage::open(rig, Opening::default())?;
    let mut protocol = Protocol::new();
    protocol.add::<Note>()?;
    let node = Node { may_end: true, ..Node::with_protocol(protocol, u64::MAX) };
    let transport = stage.new_transport()?;
    stage.start(node, transport, bad_link())?;
    stage.until("the refusal", |stage| !stage.clients[0].log.is_empty())?;
    let log = &stage.clients[0].log;
    let names_it = matches!(
        &log[..],
        [Entry::Ended(DisconnectReason::Rejected(Rejection::Schema(text)))] if text.contains("Note")
    );
    ensure!(names_it, "the client saw {log:?}");
    ensure!(stage.server.log.is_empty(), "the server saw {:?}", stage.server.log);
    Ok(())
}
