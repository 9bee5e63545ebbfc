//! Moves the display on: applies the changes that it passes, and keeps every piece current.

use std::time::Duration;

use super::store::Store;
use super::timeline::{Change, FieldsAt};
use super::track::{Path, Units};
use super::{ClientEvent, ReplicationClient};
use crate::replication::cache::warm;
use crate::replication::schema::builtin::{Owner, Parent};
use crate::replication::stream::fields::Numbering;
use crate::replication::{ComponentId, Motion, Replicated, Strategy};
use crate::service::Network;
use crate::time::TickTime;

/// How long an event waits for its entity's spawn, and holds up the events behind it.
const MAX_EVENT_WAIT: Duration = Duration::from_secs(2);
const VALIDATED: &str = "the record was validated when it arrived";

/// The display.
impl ReplicationClient {
    /// Moves the display on to now. Call it once a frame, after polling the service.
    pub fn update(&mut self, network: &Network) {
        match self.steer(network) {
            Some(time) => self.show(time),
            None => self.begin_events(),
        }
    }

    /// The time that [`update`](Self::update) would show now, once the stream has begun.
    ///
    /// With [`show`](Self::show), it lets a game show other moments on the way, such as whole ticks.
    pub fn steer(&mut self, network: &Network) -> Option<TickTime> {
        let (time, delay_ticks) = self.clock.steer(network.server_time()?, self.config.buffer)?;
        self.stats.delay =
            Duration::try_from_secs_f64(delay_ticks / f64::from(self.clock.rate.hertz()))
                .unwrap_or_default();
        self.clock.to_server(time)
    }

    /// Moves the display on to `time`. It never goes back, nor far past the newest tick.
    pub fn show(&mut self, time: TickTime) {
        self.begin_events();
        let (Some(wanted), Some((newest, ..))) = (self.clock.to_own(time), self.newest) else {
            return;
        };
        let limit = newest as f64 + self.clock.rate.ticks_in(self.config.max_extrapolation);
        let before = self.clock.shown;
        let time = wanted.min(limit).max(before.unwrap_or(f64::MIN));
        self.clock.shown = Some(time);
        self.stats.is_extrapolating = wanted > newest as f64;

        let tick = time.floor() as i64;
        // An entity's last event comes before its despawn, and its first after its spawn.
        self.release_events_of_shown(tick);
        self.apply_changes(tick);
        self.renew_pieces(before, time);
        self.release_events(tick);
        if self.complete_at.take_if(|at| *at <= tick).is_some() {
            self.is_complete = true;
            self.events.push(ClientEvent::Complete);
        }
    }

    fn begin_events(&mut self) {
        self.events.clear();
        self.events.append(&mut self.early_events);
    }

    pub(super) fn apply_changes(&mut self, tick: i64) {
        self.timeline.sort();
        let interpolates = self
            .store
            .registry
            .components
            .iter()
            .any(|schema| schema.strategy != Strategy::Authoritative);
        let mut changes = std::mem::take(&mut self.timeline.changes);
        let due = changes.partition_point(|change| change.tick <= tick);
        let store = &self.store;
        let entities =
            changes[..due].iter().filter_map(|change| store.slot(change.handle as usize).index);
        warm(changes[..due].iter().map(|change| store.slot(change.handle as usize).since as u32));
        warm(entities.clone().map(|index| store.entities[index as usize].changed_at as u32));
        let components =
            entities.flat_map(|index| store.entities[index as usize].components.iter());
        warm(components.map(|(place, row)| {
            store.columns[place].column.row(row).codes.first().map_or(0, |&code| code as u32)
        }));
        changes.drain(..due).for_each(|change| self.apply(&change));
        if interpolates {
            let next = changes.iter_mut().take_while(|change| change.tick == tick + 1);
            next.for_each(|change| self.look_ahead(change));
        }
        self.timeline.changes = changes;
    }

    /// Gives interpolation the values of a change that is due in the next tick.
    fn look_ahead(&mut self, change: &mut Change) {
        if let (Some(index), Some(fields)) = (self.target(change), &mut change.fields)
            && !std::mem::replace(&mut fields.is_staged, true)
        {
            self.stage(index, fields, change.tick);
        }
    }

    /// The entity that a change is for, if it is still there.
    #[inline]
    fn target(&self, change: &Change) -> Option<usize> {
        let slot = self.store.slot(change.handle as usize);
        slot.index.filter(|_| change.sent_at >= slot.since).map(|index| index as usize)
    }

    fn apply(&mut self, change: &Change) {
        match (self.target(change), &change.fields) {
            (Some(index), None) if self.store.entities[index].leaves_by == Some(change.sent_at) => {
                self.store.remove(index, &mut self.events);
            }
            // A later record holds all that an earlier one did, unless that had already arrived.
            (Some(index), Some(fields))
                if fields.changed_at >= self.store.entities[index].changed_at =>
            {
                self.apply_fields(index, fields);
            }
            _ => {}
        }
        if let Some(fields) = change.fields {
            self.timeline.release(fields.packet);
        }
    }

    fn apply_fields(&mut self, index: usize, at: &FieldsAt) {
        let Store { registry, columns, entities, figures, .. } = &mut self.store;
        let (entity, id, first_event) =
            (&mut entities[index], figures[index].id, self.events.len());
        let numbering =
            Numbering { registry, shared_places: &self.shared_places, usual: at.usual_component };
        let (events, listed) = (&mut self.events, &mut self.listed_places);
        listed.clear();
        let read = numbering.read(
            &mut self.timeline.reader(at),
            &mut self.draft,
            |place, fields, is_whole, draft| {
                let (schema, shown) = (&registry.components[place], &mut columns[place]);
                let fields = if is_whole {
                    schema.blank(schema.all_fields() & !fields, draft);
                    listed.push(place);
                    schema.all_fields()
                } else {
                    fields
                };
                if let Some(row) = entity.components.row(place) {
                    if shown.column.merge(row, draft, fields) != 0 {
                        events.push(ClientEvent::ComponentChanged(id, schema.id));
                    }
                } else if is_whole {
                    let row = shown.column.allocate();
                    shown.column.merge(row, draft, fields);
                    if let Some(tick) = shown.next_ticks.get_mut(row as usize) {
                        *tick = i64::MIN;
                    }
                    entity.components.insert(place, row);
                    events.push(ClientEvent::ComponentAdded(id, schema.id));
                }
            },
        );
        let is_whole = read.expect(VALIDATED);
        if is_whole {
            while let Some((place, _)) =
                { entity.components.iter().find(|(place, _)| !listed.contains(place)) }
            {
                entity.components.remove(place).inspect(|&row| columns[place].column.release(row));
                events.push(ClientEvent::ComponentRemoved(id, registry.components[place].id));
            }
        }
        entity.changed_at = at.changed_at;

        if !figures[index].is_shown {
            self.events.truncate(first_event);
            if is_whole {
                self.store.reveal(index, &mut self.events);
            }
        }
        if is_whole || self.events[first_event..].iter().any(|event| built_in(event).is_some()) {
            self.note_identity(index, first_event);
        }
    }

    /// Follows up a change to an entity's owner, its parent or its list of components.
    fn note_identity(&mut self, index: usize, first_event: usize) {
        let id = self.store.figures[index].id;
        let (owner, has_parent) = (self.owner(id), self.values(id, Parent::ID).is_some());
        for event in &mut self.events[first_event..] {
            match built_in(event) {
                Some(Owner::ID) => *event = ClientEvent::OwnerChanged(id, owner),
                Some(_) => *event = ClientEvent::ParentChanged(id),
                None => {}
            }
        }
        let figure = &mut self.store.figures[index];
        figure.has_parent = has_parent;
        figure.is_plain = figure.is_shown && figure.motion == Motion::Yaw && !has_parent;
    }

    /// Notes the values of the next tick, for interpolation to head for.
    fn stage(&mut self, index: usize, at: &FieldsAt, tick: i64) {
        let Store { registry, columns, entities, .. } = &mut self.store;
        let numbering =
            Numbering { registry, shared_places: &self.shared_places, usual: at.usual_component };
        let read = numbering.read(
            &mut self.timeline.reader(at),
            &mut self.draft,
            |place, fields, _, draft| {
                let (shown, row) = (&mut columns[place], entities[index].components.row(place));
                let Some(row) =
                    row.filter(|_| fields & registry.components[place].interpolated_fields != 0)
                else {
                    return;
                };
                let span = shown.column.span(row);
                shown.column.keep_pace(&mut shown.next_codes);
                shown.next_ticks.resize(shown.next_ticks.len().max(row as usize + 1), i64::MIN);
                shown.next_ticks[row as usize] = tick;
                for (field, (next, &now)) in
                    shown.next_codes[span].iter_mut().zip(shown.column.row(row).codes).enumerate()
                {
                    *next = if fields >> field & 1 == 1 { draft.codes[field] } else { now };
                }
            },
        );
        read.expect(VALIDATED);
    }

    pub(super) fn renew_pieces(&mut self, before: Option<f64>, time: f64) {
        let Some(status) = &self.status else { return };
        let (store, units, tick) =
            (&mut self.store, &Units::new(status.scale), time.floor() as i64);
        // Finding them first, without a branch, spares a misprediction for each.
        self.expired.resize(store.expiries.len() + 1, 0);
        let mut count = 0;
        for (index, &expiry) in (0..).zip(&store.expiries) {
            self.expired[count] = index;
            count += usize::from(expiry <= tick);
        }
        let expired = self.expired[..count].iter().map(|&index| index as usize);
        warm(expired.clone().map(|index| store.figures[index].is_shown.into()));
        warm(expired.clone().map(|index| store.ring(index).touch(0)));

        for index in expired {
            let figure = &store.figures[index];
            let path =
                Path { ring: store.ring(index), units, is_full: figure.motion == Motion::Full };
            let rejoining = before
                .filter(|_| figure.is_disturbed)
                .and_then(|shown| {
                    path.stretch_to_rejoin(&figure.piece, figure.segment_start, shown)
                })
                .filter(|stretch| stretch.end > tick);
            let stretch = rejoining.unwrap_or_else(|| path.stretch_from(tick));
            if path.is_full {
                store.turns[index] = path.turn(&stretch, rejoining.map(|_| &store.turns[index]));
            }
            let figure = &mut store.figures[index];
            (figure.piece, figure.segment_start) = (stretch.piece, stretch.segment_starts.0);
            (figure.is_disturbed, store.expiries[index]) = (false, stretch.end);
        }
    }

    fn release_events_of_shown(&mut self, tick: i64) {
        let entered_at = self.status.map_or(i64::MAX, |status| status.entered_at);
        while let Some(&(due, ClientEvent::Event(entity, _))) = self.pending_events.front()
            && (entered_at..=tick).contains(&due)
            && self.is_spawned(entity)
        {
            self.events.extend(self.pending_events.pop());
        }
    }

    fn release_events(&mut self, tick: i64) {
        let patience_ticks = self.clock.rate.ticks_in(MAX_EVENT_WAIT) as i64;
        while let Some(&(due, ref event)) =
            self.pending_events.front().filter(|(due, _)| *due <= tick)
        {
            let is_known = match *event {
                ClientEvent::Event(entity, _) => {
                    // One that was despawned before the event is about to come back.
                    let slot = self.store.slot(self.store.handle(entity));
                    let has_gone_since = slot.index.is_none() && slot.decided_at >= due;
                    self.is_spawned(entity) || (has_gone_since && slot.last_shown == Some(entity))
                }
                _ => true,
            };
            let is_current = self.status.is_some_and(|status| due >= status.entered_at);
            if is_current && !is_known && tick - due < patience_ticks {
                return;
            }
            self.stats.dropped_events += u64::from(is_current && !is_known);
            self.events.extend(self.pending_events.pop().filter(|_| is_current && is_known));
        }
    }
}

/// The library's component that the event is about, if it is about one.
fn built_in(event: &ClientEvent) -> Option<ComponentId> {
    match *event {
        ClientEvent::ComponentAdded(_, id)
        | ClientEvent::ComponentChanged(_, id)
        | ClientEvent::ComponentRemoved(_, id) => {
            [Owner::ID, Parent::ID].contains(&id).then_some(id)
        }
        _ => None,
    }
}
