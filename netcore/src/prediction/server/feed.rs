//! Tells each client the exact state of what it predicts.

use super::stage::{Spawn, find_spawn};
use super::{Pilot, PredictionServer};
use crate::prediction::compare::have_one_shape;
use crate::prediction::format::Format;
use crate::prediction::packets::StatePacket;
use crate::prediction::packets::state::{self, Lead, Stamps};
use crate::prediction::snapshot::{MAX_MEMBERS, Member, Snapshot};
use crate::replication::{EntityId, FieldKind, ReplicationServer};
use crate::service::{ClientId, Key, Message, Network};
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

/// One client's part of a tick.
struct Gathering<'a> {
    client: ClientId,
    format: &'a Format,
    world: &'a ReplicationServer,
    lacking: &'a [Key],
    spawns: &'a mut [Spawn],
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
            let is_idle = pilot.controlled.is_none() && pilot.feed.wanted.is_empty();
            let Some(limit_bytes) = limit_bytes.filter(|_| !(is_idle && pilot.feed.is_resting))
            else {
                pilot.feed.wanted.clear();
                continue;
            };
            let control = pilot.controlled.and_then(|entity| {
                controls.binary_search_by_key(&entity, |control| control.entity).ok()
            });
            match control {
                Some(index) => scratch.snapshot.applied.clone_from(&controls[index].applied),
                None => scratch.snapshot.applied.fill(0),
            }
            let lacking = network.lacking(client.into());
            Gathering { client, format, world, lacking, spawns }.gather(
                pilot,
                limit_bytes,
                scratch,
            );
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

impl Gathering<'_> {
    /// Fills the scratch's snapshot with as many entities as are sure to fit, the most needed first.
    fn gather(&mut self, pilot: &mut Pilot, limit_bytes: usize, scratch: &mut Scratch) {
        let Self { client, world, .. } = *self;
        let (wanted, snapshot) = (&mut pilot.feed.wanted, &mut scratch.snapshot);
        if pilot.controlled.is_some() {
            wanted.extend(scratch.shared.iter().filter(|&&entity| {
                world.owner(entity) != Some(client)
                    && world.sees(client, entity)
                    && world.client_room(client) == world.room(entity)
            }));
        }
        wanted.sort_unstable_by_key(|&entity| {
            (Some(entity) != pilot.controlled, self.spawn_index(entity).is_some(), entity)
        });

        snapshot.clear_entities();
        let mut left_bits = (limit_bytes * 8).saturating_sub(state::max_header_bits(self.format));
        pilot.stats.unpredicted_entities = 0;
        for entity in wanted.drain(..) {
            let prefab = world.prefab_of(entity).id;
            if self.lacking.contains(&Key::prefab(prefab.get())) {
                continue;
            }
            let schemas = self.rows(entity).map(|row| &self.format.registry.components[row.0]);
            let bits = state::MAX_MEMBER_BITS + schemas.map(state::max_row_bits).sum::<usize>();
            if bits > left_bits || snapshot.members.len() == MAX_MEMBERS {
                pilot.stats.unpredicted_entities += 1;
                continue;
            }
            left_bits -= bits;
            self.spawn_index(entity).inspect(|&index| self.spawns[index].was_sent = true);
            let (id, is_owned) = (self.known_id(entity), world.owner(entity) == Some(client));
            snapshot.insert_member(Member { id, server_id: entity, prefab, is_owned });
        }
        snapshot.control = pilot.control;
        snapshot.controlled = pilot.controlled.map(|entity| self.known_id(entity));
        (0..snapshot.members.len())
            .for_each(|index| self.copy_rows(snapshot.members[index], snapshot));
    }

    fn copy_rows(&self, member: Member, snapshot: &mut Snapshot) {
        for (place, codes) in self.rows(member.server_id) {
            let schema = &self.format.registry.components[place];
            let exact_fields = schema.exact_fields(member.is_owned);
            let row = snapshot.row_mut(member.id, place, codes.len());
            for (field, (&code, kind)) in codes.iter().zip(&schema.fields).enumerate() {
                row[field] = match kind {
                    _ if exact_fields >> field & 1 == 0 => kind.blank(),
                    FieldKind::Entity => EntityId::from_bits(code)
                        .filter(|&entity| self.world.is_spawned(entity))
                        .map_or(0, |entity| self.known_id(entity).to_bits()),
                    _ => code,
                };
            }
        }
    }

    fn rows(&self, entity: EntityId) -> impl Iterator<Item = (usize, &[u64])> {
        self.world.predicted_rows(entity).filter(|&(place, _)| {
            !self.lacking.contains(&Key::component(self.format.registry.components[place].id.0))
        })
    }

    fn spawn_index(&self, entity: EntityId) -> Option<usize> {
        find_spawn(self.spawns, entity)
            .ok()
            .filter(|&index| self.spawns[index].owner == self.client)
    }

    fn known_id(&self, entity: EntityId) -> EntityId {
        let spawn = self.spawn_index(entity).map(|index| &self.spawns[index]);
        spawn.filter(|spawn| spawn.was_sent).map_or(entity, |spawn| spawn.local_id)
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

    pub(super) fn hear(&mut self, confirmed: Tick, lead: Lead) {
        let is_possible = |sent: Tick| (0..MAX_BASE_AGE_TICKS).contains(&sent.since(confirmed));
        if self.sent_tick.is_some_and(is_possible)
            && self.confirmed.is_none_or(|known| confirmed.is_after(known))
        {
            self.confirmed = Some(confirmed);
            self.is_resting = self.snapshot.is_idle() && !self.stamps.shape.is_after(confirmed);
        }
        if !self.is_resting && self.lead.is_none_or(|least| lead.ticks < least.ticks) {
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
        spare.rows.clear();
        spare.codes.clear();
        spare.codes.resize(new.codes.len(), tick);
        for row in &new.rows {
            let before = old.find_row(row.entity, row.place).ok();
            spare.rows.push(before.map_or(tick, |index| stamps.rows[index]));
            let codes_before = before.into_iter().flat_map(|index| old.rows[index].span());
            for (then, now) in codes_before.zip(row.span()) {
                if old.codes[then] == new.codes[now] {
                    spare.codes[now] = stamps.codes[then];
                }
            }
        }
        stamps.rows.clone_from(&spare.rows);
        stamps.codes.clone_from(&spare.codes);
    }
}
