//! Who drives which entity, and with what input in this tick.

use super::{InputReview, Pilot, PredictionServer};
use crate::prediction::format::{Format, Write, put_all};
use crate::replication::{
    ComponentId, EntityId, Replicated, ReplicationError, ReplicationServer, Value,
};
use crate::service::ClientId;
use crate::time::{Tick, TickRate};

#[derive(Debug)]
pub(super) struct Control {
    pub(super) entity: EntityId,
    pub(super) driver: Driver,
    /// What the game has set, if the server drives; the last accepted input, if a client does.
    pub(super) held: Vec<u64>,
    pub(super) applied: Vec<u8>,
    resolved: Vec<u64>,
    pub(super) has_input: bool,
    /// In a mesh: its spell's tick and revival, which tell it from any other of its client's.
    #[cfg(feature = "mesh")]
    pub(super) since: Option<(Tick, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Driver {
    Client(ClientId),
    Server,
}

impl Control {
    /// It takes over the storage of `old`, so that getting into a vehicle allocates nothing.
    fn new(entity: EntityId, driver: Driver, format: &Format, old: Option<Self>) -> Self {
        let (mut held, mut applied, mut resolved) =
            old.map(|old| (old.held, old.applied, old.resolved)).unwrap_or_default();
        held.clone_from(&format.blank);
        format.set_view_delay(&mut held, 1.0);
        applied.clear();
        applied.resize(format.press_count(), 0);
        resolved.clone_from(&held);
        Self {
            entity,
            driver,
            held,
            applied,
            resolved,
            has_input: false,
            #[cfg(feature = "mesh")]
            since: None,
        }
    }

    pub(super) fn input(&self) -> Option<&[u64]> {
        self.has_input.then_some(&self.resolved)
    }
}

pub(super) fn find_control(controls: &[Control], entity: EntityId) -> Result<usize, usize> {
    controls.binary_search_by_key(&entity, |control| control.entity)
}

/// Control.
impl PredictionServer {
    /// Sends a client's input to an entity that it owns, or to none.
    ///
    /// Control ends by itself with the entity, or with the client's ownership. Input that is on its
    /// way to the old entity is dropped, so the new one has none for about a round trip.
    pub fn set_control(
        &mut self,
        world: &ReplicationServer,
        client: ClientId,
        entity: Option<EntityId>,
    ) -> Result<(), ReplicationError> {
        world.has_client(client).then_some(()).ok_or(ReplicationError::NoClient(client))?;
        if let Some(entity) = entity.filter(|&entity| world.owner(entity) != Some(client)) {
            return Err(match world.is_spawned(entity) {
                true => ReplicationError::Invalid("a client controls only what it owns"),
                false => ReplicationError::NoEntity(entity),
            });
        }
        if self.controlled(client) == entity {
            return Ok(());
        }
        if let Some(copy) = entity.filter(|&entity| !world.is_own(entity)) {
            return Err(ReplicationError::ReadOnly(copy));
        }
        self.switch_control(client, entity);
        Ok(())
    }

    pub(super) fn switch_control(&mut self, client: ClientId, entity: Option<EntityId>) {
        let old = self.controlled(client).and_then(|old| self.remove_control(old));
        if let Some(entity) = entity {
            self.release(entity);
            self.add_control(entity, Driver::Client(client), old);
            let pilot = self.pilots.entry(client);
            pilot
                .or_insert_with(|| Pilot::new(&self.format, &self.config))
                .take_control(Some(entity));
        }
    }

    /// The entity that the client's input goes to.
    pub fn controlled(&self, client: ClientId) -> Option<EntityId> {
        self.pilots.get(&client)?.controlled
    }

    /// Sets an input of an entity that the server drives, such as a bot, from the next step on.
    ///
    /// It stays until it is set again, but for its presses, each of which is applied once. This
    /// fails while a client controls the entity.
    pub fn drive<I: Replicated>(
        &mut self,
        entity: EntityId,
        input: &I,
    ) -> Result<(), ReplicationError> {
        self.hold(entity, (I::ID, &mut |out| input.write(out)))
    }

    /// As [`drive`](Self::drive), with a value for each field of a schema.
    pub fn drive_values(
        &mut self,
        entity: EntityId,
        input: ComponentId,
        values: &[Value<'_>],
    ) -> Result<(), ReplicationError> {
        self.hold(entity, (input, &mut put_all(values)))
    }

    /// Leaves an entity without input, whether a client controlled it or the server drove it.
    pub fn release(&mut self, entity: EntityId) {
        self.remove_control(entity);
    }

    fn remove_control(&mut self, entity: EntityId) -> Option<Control> {
        let control = self.controls.remove(find_control(&self.controls, entity).ok()?);
        if let Driver::Client(client) = control.driver
            && let Some(pilot) = self.pilots.get_mut(&client)
        {
            pilot.take_control(None);
        }
        Some(control)
    }

    /// Ends the control of entities that are gone, or that have changed hands.
    pub(super) fn release_lapsed(&mut self, world: &ReplicationServer) {
        for index in (0..self.controls.len()).rev() {
            let Control { entity, driver, .. } = self.controls[index];
            let holds = match driver {
                Driver::Client(client) => world.owner(entity) == Some(client),
                Driver::Server => world.is_own(entity),
            };
            if !holds {
                self.release(entity);
            }
        }
    }

    pub(super) fn take_inputs(&mut self, tick: Tick, rate: TickRate, world: &ReplicationServer) {
        self.release_lapsed(world);
        let Self { format, config, pilots, controls, validator, draft, .. } = self;
        let repeat_ticks = rate.ticks_in(config.repeat) as u32;
        for Control { entity, driver, held, applied, resolved, has_input, .. } in controls {
            let Driver::Client(client) = *driver else {
                format.resolve(held, applied, resolved);
                *has_input = true;
                continue;
            };
            let Some(Pilot { buffer, stats, .. }) = pilots.get_mut(&client) else { continue };
            let Some((frame, age_ticks)) = buffer.take(tick) else { continue };
            *has_input = true;
            *(if age_ticks == 0 { &mut stats.timely_ticks } else { &mut stats.missed_ticks }) += 1;
            format.resolve(frame, applied, resolved);
            if age_ticks > repeat_ticks {
                format.release(resolved);
            }
            let Some(validate) = validator else { continue };
            let entity = *entity;
            if validate(&mut InputReview { client, entity, world, format, resolved, draft }) {
                held.copy_from_slice(resolved);
            } else {
                stats.rejected_ticks += 1;
                resolved.copy_from_slice(held);
                format.clear_presses(resolved);
                format.release(resolved);
            }
        }
    }

    fn hold(
        &mut self,
        entity: EntityId,
        input: (ComponentId, Write<'_>),
    ) -> Result<(), ReplicationError> {
        let found = find_control(&self.controls, entity);
        let index = found.unwrap_or_else(|_| self.add_control(entity, Driver::Server, None));
        let Control { driver: Driver::Server, held, applied, .. } = &mut self.controls[index]
        else {
            return Err(ReplicationError::Invalid("a client controls the entity"));
        };
        let outcome = self.format.hold(held, applied, input, &mut self.draft);
        if outcome.is_err() && found.is_err() {
            self.controls.remove(index);
        }
        outcome
    }

    pub(super) fn add_control(
        &mut self,
        entity: EntityId,
        driver: Driver,
        old: Option<Control>,
    ) -> usize {
        let index = self.controls.partition_point(|control| control.entity < entity);
        self.controls.insert(index, Control::new(entity, driver, &self.format, old));
        index
    }
}

impl Pilot {
    fn take_control(&mut self, entity: Option<EntityId>) {
        (self.control, self.controlled) = (self.control.wrapping_add(1), entity);
        self.buffer.clear();
    }
}
