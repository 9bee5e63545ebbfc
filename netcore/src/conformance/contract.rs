//! The duties that [`Transport`] states, checked without the core.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Harness;
use super::raw::{Raw, Way};
use super::report::{Stop, Verdict, ensure};
use super::rig::{Rig, pattern};
use crate::connection::MIN_DATAGRAM_BYTES;
use crate::transport::{Peer, Transport};

const BOTH_WAYS: [Way; 2] = [Way::ToServer(0), Way::ToClient(0)];
/// Bounds the work for a transport that states no real limit.
const LARGEST_TRIED_BYTES: usize = 1 << 16;

pub(super) fn a_datagram_crosses_each_way<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    Raw::with_clients(rig, 1).map(drop)
}

pub(super) fn the_description_is_usable_and_constant<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let mut raw = Raw::with_clients(rig, 0)?;
    let client = raw.rig.harness.client(&mut raw.server.transport)?.description();
    let before = [client, raw.server.transport.description()];
    raw.join()?;
    for (way, before) in BOTH_WAYS.into_iter().zip(before) {
        let (after, bytes) = (raw.sender(way).0.description(), before.max_datagram_bytes);
        ensure!(before == after, "{before:?} became {after:?}");
        ensure!(!before.name.is_empty(), "the name is empty");
        ensure!(bytes >= MIN_DATAGRAM_BYTES, "{bytes} bytes is under {MIN_DATAGRAM_BYTES}");
    }
    Ok(())
}

/// Beyond 2 KiB it takes every 251st size, the last few, and those around each power of two.
pub(super) fn datagrams_of_every_size_arrive_whole<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let mut raw = Raw::with_clients(rig, 1)?;
    let largest = raw.largest_bytes().min(LARGEST_TRIED_BYTES);
    let is_tried = |&size: &usize| {
        let is_near_a_power = (size - 1..=size + 1).any(usize::is_power_of_two);
        size <= 2048 || size.is_multiple_of(251) || size + 8 > largest || is_near_a_power
    };
    BOTH_WAYS.into_iter().try_for_each(|way| {
        raw.carry(way, (1..=largest).filter(is_tried).map(|size| pattern(0, size)).collect())
    })
}

pub(super) fn peers_are_told_apart<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    const CLIENTS: usize = 4;
    let mut raw = Raw::with_clients(rig, CLIENTS)?;
    let distinct = raw.peers.iter().collect::<BTreeSet<_>>().len();
    ensure!(distinct == CLIENTS, "{CLIENTS} clients appear as {:?}", raw.peers);
    for client in (0..CLIENTS).cycle().take(3 * CLIENTS) {
        let private = raw.fresh_datagram(100);
        raw.carry(Way::ToClient(client), vec![private.clone()])?;
        raw.carry_one(Way::ToServer(client))?;
        for other in (0..CLIENTS).filter(|&other| other != client) {
            let leaked = raw.arrived(Way::ToClient(other)).iter().any(|(_, got)| *got == private);
            ensure!(!leaked, "a datagram for client {client} also reached client {other}");
        }
    }
    Ok(())
}

/// An empty or oversized datagram may arrive whole instead, but never cut.
pub(super) fn what_cannot_be_sent_is_dropped<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let mut raw = Raw::with_clients(rig, 1)?;
    let (largest, nobody) = (raw.largest_bytes().min(LARGEST_TRIED_BYTES), Peer::Handle(u64::MAX));
    for way in BOTH_WAYS {
        for size in [0, largest + 1, 2 * largest + 1000] {
            raw.send(way, &pattern(1, size));
        }
        let now = raw.rig.now;
        let (transport, _) = raw.sender(way);
        transport.send_capacity_bytes(nobody);
        transport.send(now, nobody, b"for nobody");
        transport.close(nobody);
        (0..3).try_for_each(|_| raw.carry_one(way))?;
    }
    Ok(())
}

pub(super) fn close_sends_what_was_queued<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    const TRIES: usize = 5;
    let mut raw = Raw::with_clients(rig, 0)?;
    for way_of in [Way::ToClient, Way::ToServer] {
        let mut arrived = false;
        for _ in 0..TRIES {
            let (way, last_word) = (way_of(raw.join()?), raw.fresh_datagram(40));
            raw.send(way, &last_word);
            let now = raw.rig.now;
            let (transport, to) = raw.sender(way);
            transport.close(to);
            transport.flush(now)?;
            // The core drops a client's transport right after closing it.
            if let Way::ToServer(client) = way {
                raw.clients[client] = None;
            }
            arrived = raw.arrives_within(way, &last_word, Duration::from_secs(3))?;
            if arrived {
                break;
            }
        }
        let way = way_of(0);
        ensure!(arrived, "a datagram sent just before `close` was lost {TRIES} times ({way:?})");
    }
    Ok(())
}

pub(super) fn one_peers_end_disturbs_no_other<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let mut raw = Raw::with_clients(rig, 3)?;
    raw.clients[1] = None;
    for _ in 0..2 {
        raw.server.transport.close(raw.peers[2]);
    }
    for _ in 0..10 {
        raw.send(Way::ToClient(1), b"for one that was dropped");
        raw.send(Way::ToClient(2), b"for one that was closed");
        BOTH_WAYS.into_iter().try_for_each(|way| raw.carry_one(way))?;
    }
    raw.join().map(drop)
}

pub(super) fn a_backed_up_link_says_so_or_drops<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    let mut raw = Raw::with_clients(rig, 1)?;
    for way in BOTH_WAYS {
        raw.arrived(way).clear();
        let is_reliable = raw.sender(way).0.description().reliable;
        let limit_bytes = if is_reliable { 32 << 20 } else { 512 << 10 };
        let (mut taken, is_full) = flood_unread(&mut raw, way, limit_bytes)?;
        if is_reliable {
            ensure!(is_full, "it is reliable, yet has capacity after 32 MiB went unread ({way:?})");
            let since = raw.rig.waited;
            while !taken.is_empty() {
                let what = format!("{} datagrams that there was capacity for", taken.len());
                raw.rig.keep_waiting(since, &what)?;
                raw.frame()?;
                for (_, bytes) in raw.arrived(way).drain(..) {
                    taken.remove(&bytes);
                }
            }
        }
        // This sends only when there is capacity, so it shows that the capacity comes back.
        raw.carry_one(way)?;
    }
    Ok(())
}

/// Sends to an end that does not read. Returns what was sent, and whether the capacity ran out.
fn flood_unread<H: Harness>(
    raw: &mut Raw<'_, H>,
    way: Way,
    limit_bytes: usize,
) -> Verdict<(BTreeSet<Vec<u8>>, bool)> {
    let size = raw.largest_bytes().min(1200);
    let (mut taken, mut full_frames) = (BTreeSet::new(), 0);
    while taken.len() * size < limit_bytes && full_frames < 20 {
        full_frames += 1;
        for _ in 0..64 {
            if raw.capacity_bytes(way) >= size {
                let datagram = raw.fresh_datagram(size);
                raw.send(way, &datagram);
                taken.insert(datagram);
                full_frames = 0;
            }
        }
        match way {
            Way::ToServer(_) => raw.poll_clients()?,
            Way::ToClient(_) => raw.server.poll(&raw.rig)?,
        }
        raw.rig.pause();
    }
    Ok((taken, full_frames > 0))
}

/// The quickest of many rounds counts: load slows some of them, but a wait slows all.
pub(super) fn no_call_blocks<H: Harness>(rig: Rig<'_, H>) -> Verdict {
    const LIMIT: Duration = Duration::from_micros(900);
    let began = rig.harness.wait(Duration::ZERO);
    if (0..1_000_000).all(|_| rig.harness.wait(Duration::ZERO) == began) {
        return Err(Stop::Unsupported("the harness's time is virtual"));
    }
    let mut raw = Raw::with_clients(rig, 1)?;
    for way in BOTH_WAYS {
        let mut quickest = Duration::MAX;
        for _ in 0..200 {
            let (now, began) = (raw.rig.now, raw.rig.harness.wait(Duration::ZERO));
            let (transport, to) = raw.sender(way);
            while transport.receive(now)?.is_some() {}
            transport.send(now, to, b"without waiting");
            transport.flush(now)?;
            quickest = quickest.min(raw.rig.harness.wait(Duration::ZERO).saturating_sub(began));
            if quickest < LIMIT {
                break;
            }
        }
        ensure!(quickest < LIMIT, "a receive, a send and a flush take {quickest:?} ({way:?})");
    }
    Ok(())
}
