//! Prediction across a mesh. A worker buffers input and steps, and a gateway talks to the client.

use super::PredictionServer;
use super::control::{Control, Driver, find_control};
use super::stage::{Spawn, find_spawn};
use crate::Wire;
use crate::prediction::format::Format;
use crate::prediction::packets::input;
use crate::prediction::packets::state::Lead;
use crate::replication::{EntityId, ReplicationServer};
use crate::service::ClientId;
use crate::time::Tick;
use crate::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError};

/// A gateway drops input beyond this much between two of its frames.
const MAX_RELAYED_BYTES: usize = 4 << 20;

/// One spell of a client's control of an entity. Input is for one spell only.
#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spell {
    pub(crate) client: ClientId,
    pub(crate) since: Tick,
    /// How many nodes had died when it last came back from a checkpoint, or 0.
    #[wire(varint)]
    pub(crate) revival: u32,
}

/// A spell, and for each button how many of its presses have been applied.
#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Steering<'a> {
    pub(crate) spell: Spell,
    pub(crate) applied: &'a [u8],
}

/// Packets of input on their way through a gateway.
#[derive(Debug, Default)]
pub(super) struct Relay {
    /// How much sooner than here a packet must be on its way, to reach a worker in time.
    margin_ticks: f64,
    packets: Vec<(EntityId, Spell, usize)>,
    bytes: Vec<u8>,
}

impl Relay {
    pub(super) fn at_the_worker(&self, lead: Lead) -> Lead {
        Lead { ticks: lead.ticks - self.margin_ticks, ..lead }
    }

    pub(super) fn push(&mut self, control: &Control, packet: &[u8]) {
        if let Some(spell) = control.spell().filter(|_| self.bytes.len() < MAX_RELAYED_BYTES) {
            self.packets.push((control.entity, spell, packet.len()));
            self.bytes.extend_from_slice(packet);
        }
    }
}

impl Control {
    fn spell(&self) -> Option<Spell> {
        let Driver::Client(client) = self.driver else { return None };
        self.since.map(|(since, revival)| Spell { client, since, revival })
    }
}

/// Either side.
impl PredictionServer {
    /// Whether the registry has anything for prediction to do.
    pub(crate) fn is_needed(&self) -> bool {
        use crate::replication::Strategy::{Input, Predicted};
        let mut schemas = self.format.registry.components.iter();
        schemas.any(|schema| matches!(schema.strategy, Input | Predicted))
    }

    fn control(&self, entity: EntityId) -> Option<&Control> {
        Some(&self.controls[find_control(&self.controls, entity).ok()?])
    }

    pub(crate) fn is_client_driven(&self, entity: EntityId) -> bool {
        self.control(entity).is_some_and(|control| control.driver != Driver::Server)
    }

    pub(crate) fn steering(&self, entity: EntityId) -> Option<Steering<'_>> {
        let control = self.control(entity)?;
        Some(Steering { spell: control.spell()?, applied: &control.applied })
    }

    /// Carries on another server's control. Returns false if the client has had a later one since.
    pub(crate) fn steer(&mut self, entity: EntityId, steering: Steering<'_>) -> bool {
        let Steering { spell, applied } = steering;
        let current = self.controlled(spell.client).and_then(|current| self.control(current));
        match current.map(|control| (control.entity, control.since)) {
            Some(current) if current == (entity, Some((spell.since, spell.revival))) => {}
            Some((_, None)) => return false,
            Some((other, Some((since, _))))
                if other != entity && (since.since(spell.since), other) > (0, entity) =>
            {
                return false;
            }
            _ => self.switch_control(spell.client, Some(entity)),
        }
        let index = find_control(&self.controls, entity).expect("it has just got one");
        let control = &mut self.controls[index];
        control.since = Some((spell.since, spell.revival));
        control.applied.iter_mut().zip(applied).for_each(|(own, &count)| *own = count);
        true
    }

    /// The id by which its owner knows a predicted spawn.
    pub(crate) fn local_id(&self, entity: EntityId) -> Option<EntityId> {
        Some(self.spawns[find_spawn(&self.spawns, entity).ok()?].local_id)
    }

    pub(crate) fn adopt_spawn(
        &mut self,
        entity: EntityId,
        local_id: EntityId,
        world: &mut ReplicationServer,
    ) {
        let owner =
            world.owner(entity).filter(|&owner| world.has_client(owner) && local_id.is_local());
        if let (Err(index), Some(owner)) = (find_spawn(&self.spawns, entity), owner) {
            self.spawns.insert(index, Spawn { entity, local_id, owner, was_sent: false });
            world.withhold_from_owner(entity, true);
        }
    }
}

/// A gateway.
impl PredictionServer {
    /// From now on input waits for [`take_relayed`](Self::take_relayed).
    pub(crate) fn relay_with_margin(&mut self, margin_ticks: f64) {
        self.relay.get_or_insert_default().margin_ticks = margin_ticks;
    }

    pub(crate) fn take_relayed(&mut self, mut forward: impl FnMut(EntityId, Spell, &[u8])) {
        let Some(Relay { packets, bytes, .. }) = &mut self.relay else { return };
        let mut rest = &bytes[..];
        for (entity, spell, length) in packets.drain(..) {
            forward(
                entity,
                spell,
                rest.split_off(..length).expect("its bytes were pushed with it"),
            );
        }
        bytes.clear();
    }
}

/// A worker.
impl PredictionServer {
    /// Ends a tick, in place of [`send`](Self::send).
    pub(crate) fn end_mesh_tick(&mut self, tick: Tick, world: &ReplicationServer) {
        self.release_lapsed(world);
        self.controls.iter_mut().for_each(|control| _ = control.since.get_or_insert((tick, 0)));
        self.spawns.retain(|spawn| world.is_own(spawn.entity));
    }

    /// Starts again with no entity and no client, and keeps the game's validator.
    pub(crate) fn forget_all(&mut self) {
        self.pilots.clear();
        self.controls.clear();
        self.spawns.clear();
    }

    /// Buffers a packet that a gateway has passed on. `now` is the latest tick that was stepped.
    pub(crate) fn take_input(&mut self, entity: EntityId, spell: Spell, packet: &[u8], now: Tick) {
        let control = find_control(&self.controls, entity).map(|index| &self.controls[index]);
        let control = control.ok().filter(|control| control.spell() == Some(spell));
        let Some(pilot) = self.pilots.get_mut(&spell.client) else { return };
        let Some(control) = control else { return pilot.stats.foreign_packets += 1 };
        match input::read(&self.format, packet, (now, &control.applied), &mut self.frames) {
            Err(_) => pilot.stats.malformed_packets += 1,
            Ok(header) if header.tick.since(now).unsigned_abs() > self.config.buffer_ticks => {
                pilot.stats.untimely_packets += 1
            }
            Ok(header) => pilot.buffer.insert_run(header.tick, now, &self.frames),
        }
    }

    /// Writes all that drives an entity after `tick`, but for its [`steering`](Self::steering).
    pub(crate) fn write_inputs(
        &self,
        entity: EntityId,
        tick: Tick,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        let Some(control) = self.control(entity) else { return Ok(()) };
        writer.write_bool(control.has_input)?;
        control.applied.iter().try_for_each(|count| count.encode(writer))?;
        write_frame(&self.format, &control.held, writer)?;
        let pilot = control.spell().and_then(|spell| self.pilots.get(&spell.client));
        for (tick, frame) in pilot.into_iter().flat_map(|pilot| pilot.buffer.held(tick)) {
            writer.write_bool(true)?;
            tick.encode(writer)?;
            write_frame(&self.format, frame, writer)?;
        }
        writer.write_bool(false)
    }

    /// Reads what [`write_inputs`](Self::write_inputs) wrote. Without a client's control, the server drives.
    pub(crate) fn read_inputs(
        &mut self,
        entity: EntityId,
        bytes: &[u8],
        now: Tick,
    ) -> Result<(), DecodeError> {
        let mut reader = BitReader::new(bytes);
        let Ok(has_input) = reader.read_bool() else { return Ok(()) };
        let found = find_control(&self.controls, entity);
        let index = found.unwrap_or_else(|_| self.add_control(entity, Driver::Server, None));
        let control = &mut self.controls[index];
        control.has_input = has_input;
        for count in &mut control.applied {
            *count = u8::decode(&mut reader)?;
        }
        read_frame(&self.format, &mut control.held, &mut reader)?;
        self.frames.clone_from(&self.format.blank);
        while reader.read_bool()? {
            let tick = Tick::decode(&mut reader)?;
            read_frame(&self.format, &mut self.frames, &mut reader)?;
            if let Some(pilot) =
                control.spell().and_then(|spell| self.pilots.get_mut(&spell.client))
            {
                pilot.buffer.insert(tick, now, &self.frames);
            }
        }
        reader.finish()
    }
}

fn write_frame(
    format: &Format,
    frame: &[u64],
    writer: &mut BitWriter<'_>,
) -> Result<(), EncodeError> {
    format.slots.iter().zip(frame).try_for_each(|(slot, &code)| slot.kind.write(code, &[], writer))
}

fn read_frame(
    format: &Format,
    frame: &mut [u64],
    reader: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    for (slot, code) in format.slots.iter().zip(frame) {
        *code = slot.kind.read(reader, &mut Vec::new())?;
    }
    Ok(())
}
