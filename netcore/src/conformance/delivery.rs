//! Messages keep their promises over the transport, on a bad link.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Harness;
use super::report::{Verdict, ensure};
use super::rig::Rig;
use super::stage::{MAX_MESSAGE_BYTES, Opening, QUEUE_BYTES, Stage, bad_link, gone, good_link};
use crate::service::SendError;
use crate::transport::{Peer, Transport};
use crate::{Channel, Party, Recipient, Tick};

const ORDERED: Channel = Channel::RELIABLE_ORDERED;

pub(super) fn a_lost_last_message_still_arrives<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let (mut stage, _) = Stage::pair(rig, good_link())?;
    stage.link(0)?.set_outgoing(good_link().with_loss(1.0));
    stage.clients[0].send_all(Recipient::Server, 0..1)?;
    stage.linger()?;
    stage.server.expect_in_order(0)?;
    stage.link(0)?.set_outgoing(good_link());
    stage.until("the lost message", |stage| stage.server.has_notes(1))?;
    stage.server.expect_in_order(1)
}

pub(super) fn a_long_one_way_stream_arrives_in_order<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let (mut stage, id) = Stage::pair(rig, bad_link())?;
    for first in (0..5000).step_by(25) {
        stage.server.send_all(Recipient::Client(id), first..first + 25)?;
        stage.frame()?;
    }
    stage.until("5,000 messages", |stage| stage.clients[0].has_notes(5000))?;
    stage.linger()?;
    stage.clients[0].expect_in_order(5000)
}

pub(super) fn nothing_is_lost_where_counters_wrap<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    const PACKETS: u64 = 66_000;
    const FRAGMENTED_MESSAGES: u32 = 1100;
    let link = good_link().with_loss(0.005).with_duplication(0.005);
    let (mut stage, _) = Stage::pair(rig, link)?;
    let (mut sent, mut fragmented, mut since) = (0, 0, stage.rig.waited);
    loop {
        let client = &mut stage.clients[0];
        let stats = client.service.stats(Party::Server).ok_or_else(gone)?;
        if stats.sent.count > PACKETS && fragmented > FRAGMENTED_MESSAGES {
            break;
        }
        // A flush after each message gives it a packet of its own.
        for _ in 0..64 {
            let has_budget = client.service.send_budget_bytes(Party::Server) > Some(0);
            if !has_budget || stats.reliable_queued_bytes > QUEUE_BYTES / 2 {
                break;
            }
            let is_fragmented = sent % 50 == 0;
            let body_bytes = if is_fragmented { stats.max_datagram_bytes + 1 } else { 0 };
            client.send(ORDERED, Recipient::Server, sent, body_bytes)?;
            client.service.flush(stage.now);
            (sent, fragmented) = (sent + 1, fragmented + u32::from(is_fragmented));
            since = stage.rig.waited;
        }
        stage.rig.keep_waiting(since, &format!("room to send message {sent}"))?;
        stage.frame()?;
    }
    stage.until("the last of the messages", |stage| stage.server.has_notes(sent))?;
    stage.server.expect_in_order(sent)
}

pub(super) fn repeated_datagrams_deliver_nothing_twice<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    const LAST: u32 = 200;
    let channels = [ORDERED, Channel::RELIABLE_UNORDERED, Channel::SEQUENCED, Channel::UNRELIABLE];
    let mut stage = Stage::open(rig, Opening::default())?;
    stage.start_new(bad_link().with_duplication(0.5))?;
    stage.link(0)?.inner_mut().captured = Some(Vec::new());
    stage.await_entry()?;
    for (number, channel) in (0..LAST).zip(channels.into_iter().cycle()) {
        stage.clients[0].send(channel, Recipient::Server, number, 8)?;
        stage.frame()?;
    }
    stage.until("the reliable messages", |stage| {
        stage.server.notes().filter(|number| number % 4 < 2).count() >= LAST as usize / 2
    })?;
    let captured = stage.link(0)?.inner_mut().captured.take().unwrap_or_default();

    stage.hurry(Duration::from_secs(60))?;
    for datagrams in captured.chunks(8) {
        let (now, tap) = (stage.now, stage.link(0)?.inner_mut());
        datagrams.iter().for_each(|datagram| tap.send(now, Peer::Server, datagram));
        stage.frame()?;
    }
    stage.clients[0].send_all(Recipient::Server, LAST..LAST + 1)?;
    stage.until("a message after the replay", |stage| stage.server.notes().any(|n| n == LAST))?;
    let mut seen = BTreeSet::new();
    for number in stage.server.notes() {
        ensure!(seen.insert(number), "message {number} arrived twice");
    }
    let modes: BTreeSet<_> = seen.iter().map(|number| number % 4).collect();
    ensure!(modes.len() == channels.len(), "a delivery mode carried nothing");
    Ok(())
}

pub(super) fn shuffled_fragments_make_whole_messages<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    const MESSAGES: u32 = 6;
    let (mut stage, id) = Stage::pair(rig, good_link())?;
    stage.link(0)?.set_conditions(bad_link().with_loss(0.2).with_jitter(Duration::from_millis(10)));
    for number in 0..MESSAGES {
        let (channel, bytes) = (Channel::RELIABLE_UNORDERED, 5000 + 3001 * number as usize);
        stage.server.send(channel, Recipient::Client(id), number, bytes)?;
        stage.clients[0].send(channel, Recipient::Server, number, bytes)?;
    }
    stage.until("the large messages", |stage| {
        stage.server.has_notes(MESSAGES) && stage.clients[0].has_notes(MESSAGES)
    })?;
    for node in [&stage.server, &stage.clients[0]] {
        let mut numbers: Vec<_> = node.notes().collect();
        numbers.sort_unstable();
        ensure!(numbers.iter().copied().eq(0..MESSAGES), "messages {numbers:?} arrived");
    }
    Ok(())
}

pub(super) fn messages_beyond_a_limit_are_refused_whole<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let (mut stage, _) = Stage::pair(rig, bad_link().with_loss(0.02))?;
    let client = &mut stage.clients[0];
    let mut body_bytes = MAX_MESSAGE_BYTES;
    while let Err(error) = client.send(ORDERED, Recipient::Server, 0, body_bytes) {
        let names_limit =
            matches!(error, SendError::TooLarge { limit_bytes: MAX_MESSAGE_BYTES, .. });
        ensure!(names_limit && body_bytes + 8 > MAX_MESSAGE_BYTES, "{body_bytes} bytes: {error}");
        body_bytes -= 1;
    }
    ensure!(body_bytes < MAX_MESSAGE_BYTES, "a message over the limit was taken");
    let sent = fill_queue(1, |number| client.send(ORDERED, Recipient::Server, number, 20_000))?;
    stage.until("all that fitted in the queue", |stage| {
        let stats = stage.clients[0].service.stats(Party::Server);
        stats.is_some_and(|stats| stats.reliable_queued_bytes == 0)
    })?;
    stage.clients[0].send_all(Recipient::Server, sent..sent + 1)?;
    stage.until("a message after the refusals", |stage| stage.server.has_notes(sent + 1))?;
    stage.server.expect_in_order(sent + 1)
}

/// Sends numbers from `first` on until the queue is full, and returns the one that was refused.
fn fill_queue(first: u32, mut send: impl FnMut(u32) -> Result<(), SendError>) -> Verdict<u32> {
    let mut number = first;
    loop {
        match send(number) {
            Err(SendError::QueueFull { limit_bytes: QUEUE_BYTES, .. }) => return Ok(number),
            other => other?,
        }
        number += 1;
        ensure!(number - first < 1000, "the queue has no limit");
    }
}

pub(super) fn a_client_that_stops_reading_harms_no_other<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    const ROUNDS: u32 = 100;
    let (mut stage, stuck) = Stage::pair(rig, good_link())?;
    let healthy = stage.join(bad_link())?;
    stage.clients[0].is_frozen = true;
    let mut queued = 0;
    for round in 0..ROUNDS {
        let server = &mut stage.server;
        queued = fill_queue(queued, |n| server.send(ORDERED, Recipient::Client(stuck), n, 4000))?;
        server.send_all(Recipient::Client(healthy), round..round + 1)?;
        stage.frame()?;
    }
    let held_bytes = queued as usize * 4000;
    ensure!(held_bytes <= QUEUE_BYTES, "the server took {held_bytes} bytes for a stuck client");
    stage.until("the other client's messages", |stage| stage.clients[1].has_notes(ROUNDS))?;
    stage.clients[1].expect_in_order(ROUNDS)?;

    stage.clients[0].is_frozen = false;
    stage.until("the client to catch up", |stage| stage.clients[0].has_notes(queued))?;
    stage.clients[0].expect_in_order(queued)
}

pub(super) fn a_host_hears_its_broadcast_once<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let mut stage = Stage::open(rig, Opening { as_host: true, ..Opening::default() })?;
    stage.join(bad_link())?;
    stage.until("the host's own client", |stage| stage.server.service.clients().count() == 2)?;
    for number in 0..50 {
        stage.server.send_all(Recipient::AllClients, number..number + 1)?;
        stage.frame()?;
    }
    stage.until("the broadcasts", |stage| stage.clients[0].has_notes(50))?;
    stage.linger()?;
    stage.server.expect_in_order(50)?;
    stage.clients[0].expect_in_order(50)
}

/// The transports too are told a time 400 days from its origin.
pub(super) fn long_uptime_changes_nothing<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let (uptime, first_tick) = (Duration::from_secs(400 * 86_400), Tick::new(u32::MAX - 100));
    let mut stage = Stage::open(rig, Opening { uptime, first_tick, as_host: false })?;
    let id = stage.join(bad_link())?;
    let mut sent = 0;
    while sent < 50 || !stage.server.service.tick().ok_or_else(gone)?.is_after(Tick::new(10)) {
        stage.server.send_all(Recipient::Client(id), sent..sent + 1)?;
        stage.clients[0].send_all(Recipient::Server, sent..sent + 1)?;
        sent += 1;
        stage.now += Duration::from_millis(20);
        stage.frame()?;
    }
    stage.until("messages from around the tick's wrap", |stage| {
        stage.server.has_notes(sent) && stage.clients[0].has_notes(sent)
    })?;
    stage.server.expect_in_order(sent)?;
    stage.clients[0].expect_in_order(sent)
}
