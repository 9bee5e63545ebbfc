//! Tells each client the exact state of what it predicts.

use super::control::find_control;
use super::gather::Gathering;
use super::{Pilot, PredictionServer};
use crate::prediction::compare::have_one_shape;
use crate::prediction::format::Format;
use crate::prediction::packets::StatePacket;
use crate::prediction::packets::state::{self, Lead, Stamps};
use crate::prediction::snapshot::Snapshot;
use crate::replication::{EntityId, ReplicationServer};
use crate::service::{Message, Network};
use crate::time::Tick;
use crate::wire::encode_growing;

/// Far beyond any round trip, and far below where ticks can no longer be compared.
const MAX_BASE_AGE_TICKS: i32 = 1 << 16;

/// What one client has been told.
#[derive(Debug)]
pub(super) struct Feed {
    snapshot: Snapshot,
    stamps: Stamps,
    sent_tick: Option<Tick>,
    confirmed: Option<Tick>,
    /// The client knows that there is nothing to predict.
    is_resting: bool,
    /// The least since the last state.
    lead: Option<Lead>,
    /// The entities that it should predict in this tick.
    wanted: Vec<EntityId>,
}

/// Working space, which clients share.
#[derive(Debug)]
pub(super) struct Scratch {
    snapshot: Snapshot,
    stamps: Stamps,
    shared: Vec<EntityId>,
    buffer: Vec<u8>,
}

impl Scratch {
    pub(super) fn new(format: &Format) -> Self {
        let snapshot = Snapshot::new(format.press_count());
        Self { snapshot, stamps: Stamps::default(), shared: Vec::new(), buffer: Vec::new() }
    }
}

impl PredictionServer {
    /// Queues each client's state of the network's current tick. A second call in one tick does nothing.
    ///
    /// Call it after the tick's last change to a predicted component, and before the
    /// [`ReplicationServer`]'s `send`, which may use all the budget that is left.
    pub fn send(&mut self, network: &mut Network, world: &mut ReplicationServer) {
        let Some(tick) = network.tick() else { return };
        if self.sent_tick.replace(tick) == Some(tick) {
            return;
        }
        self.release_lapsed(world);
        self.list_wanted(world);
        let Self { format, pilots, controls, spawns, scratch, .. } = self;
        for (&client, pilot) in pilots {
            let limit_bytes = network.max_message_bytes(StatePacket::CHANNEL, client.into());
            let Some(limit_bytes) = limit_bytes else {
                pilot.feed.wanted.clear();
                continue;
            };
            let (Pilot { controlled, feed, stats, .. }, next) =
                (&mut *pilot, &mut scratch.snapshot);
            match controlled.and_then(|entity| find_control(controls, entity).ok()) {
                Some(index) => next.applied.clone_from(&controls[index].applied),
                None => next.applied.fill(0),
            }
            if controlled.is_some() {
                feed.wanted.extend(scratch.shared.iter().filter(|&&entity| {
                    world.owner(entity) != Some(client) && world.still_sees(client, entity)
                }));
            }
            let (lacking, controlled) = (network.lacking(client.into()), *controlled);
            stats.unpredicted_entities =
                Gathering { client, controlled, format, world, lacking, spawns }.gather(
                    &mut feed.wanted,
                    &feed.snapshot,
                    limit_bytes,
                    next,
                );
            next.control = pilot.control;
            if next.is_idle() && pilot.feed.is_resting {
                continue;
            }
            let packet = pilot.feed.write(format, tick, limit_bytes, scratch);
            // The next tick's state replaces one that finds no room.
            network.send_to_client(client, &StatePacket(packet)).ok();
        }
        // What its owner can no longer be told of goes on as any other entity.
        spawns.retain_mut(|spawn| {
            let was_sent = std::mem::take(&mut spawn.was_sent);
            if !was_sent {
                world.withhold_from_owner(spawn.entity, false);
            }
            was_sent
        });
    }

    fn list_wanted(&mut self, world: &ReplicationServer) {
        self.scratch.shared.clear();
        for &entity in world.predicted_entities() {
            let owner = world.owner(entity);
            if let Some(owner) =
                owner.filter(|&owner| world.client_room(owner) == world.room(entity))
            {
                let pilot = self.pilots.entry(owner);
                let pilot = pilot.or_insert_with(|| Pilot::new(&self.format, &self.config));
                pilot.feed.wanted.push(entity);
            }
            if world.prefab_of(entity).predicted_by_all {
                self.scratch.shared.push(entity);
            }
        }
    }
}

impl Feed {
    pub(super) fn new(format: &Format) -> Self {
        Self {
            snapshot: Snapshot::new(format.press_count()),
            stamps: Stamps::default(),
            sent_tick: None,
            confirmed: None,
            is_resting: true,
            lead: None,
            wanted: Vec::new(),
        }
    }

    pub(super) fn hear(&mut self, confirmed: Tick, lead: Option<Lead>) {
        let is_possible = |sent: Tick| (0..MAX_BASE_AGE_TICKS).contains(&sent.since(confirmed));
        if self.sent_tick.is_some_and(is_possible)
            && self.confirmed.is_none_or(|known| confirmed.is_after(known))
        {
            self.confirmed = Some(confirmed);
            self.is_resting = self.snapshot.is_idle() && !self.stamps.shape.is_after(confirmed);
        }
        if let Some(lead) = lead
            && !self.is_resting
            && self.lead.is_none_or(|least| lead.ticks < least.ticks)
        {
            self.lead = Some(lead);
        }
    }

    /// Makes the scratch's snapshot this tick's, and returns its packet.
    fn write<'a>(
        &mut self,
        format: &Format,
        tick: Tick,
        limit_bytes: usize,
        scratch: &'a mut Scratch,
    ) -> &'a [u8] {
        self.stamp(tick, &scratch.snapshot, &mut scratch.stamps);
        self.snapshot.copy_from(&scratch.snapshot);
        self.confirmed.take_if(|base| !(0..MAX_BASE_AGE_TICKS).contains(&tick.since(*base)));
        (self.sent_tick, self.is_resting) = (Some(tick), false);
        let (now, lead) = ((tick, &self.snapshot, &self.stamps), self.lead.take());
        encode_growing(&mut scratch.buffer, 0, limit_bytes, |writer| {
            state::write(format, now, self.confirmed, lead, writer)
        })
        .expect("only what is sure to fit was gathered")
    }

    fn stamp(&mut self, tick: Tick, new: &Snapshot, spare: &mut Stamps) {
        let (old, stamps) = (&self.snapshot, &mut self.stamps);
        if self.sent_tick.is_none() || !have_one_shape(old, new) || old.members != new.members {
            stamps.shape = tick;
        }
        if self.sent_tick.is_none() || old.applied != new.applied {
            stamps.applied = tick;
        }
        // Left to age, a stamp would wrap round and pass for news.
        let kept = |stamp: Tick| tick - (tick.since(stamp) as u32).min(MAX_BASE_AGE_TICKS as u32);
        (stamps.shape, stamps.applied) = (kept(stamps.shape), kept(stamps.applied));
        spare.rows.clear();
        spare.codes.clear();
        spare.codes.resize(new.codes.len(), tick);
        for row in &new.rows {
            let before = old.find_row(row.entity, row.place).ok();
            spare.rows.push(before.map_or(tick, |index| kept(stamps.rows[index])));
            let codes_before = before.into_iter().flat_map(|index| old.rows[index].span());
            for (then, now) in codes_before.zip(row.span()) {
                if old.codes[then] == new.codes[now] {
                    spare.codes[now] = kept(stamps.codes[then]);
                }
            }
        }
        stamps.rows.clone_from(&spare.rows);
        stamps.codes.clone_from(&spare.codes);
    }
}
