//! Reads one entity's record, and stores what it says.

use super::ReplicationClient;
use super::receive::{Fault, Packet};
use super::timeline::{Change, FieldsAt};
use crate::replication::cache::warm;
use crate::replication::stream::codes::{read_age, read_narrow, read_unsigned};
use crate::replication::stream::fields::Numbering;
use crate::replication::stream::{Course, RecordKind};
use crate::replication::{EntityId, Motion, PrefabId};
use crate::wire::DecodeError;

impl ReplicationClient {
    /// Reads the whole record, even if it then cannot be used.
    #[inline]
    pub(super) fn read_record(
        &mut self,
        handle: usize,
        packet: &mut Packet<'_>,
    ) -> Result<(), Fault> {
        let kind = RecordKind::read(&mut packet.reader)?;
        match kind {
            RecordKind::Spawn => return self.read_spawn(handle, packet),
            RecordKind::Despawn => return self.read_despawn(handle, packet),
            RecordKind::Motion | RecordKind::Fields | RecordKind::Both => {}
        }
        if kind != RecordKind::Fields {
            let course = Course::read(&mut packet.reader, packet.tick, &packet.status.scale)?;
            self.courses.push((handle as u32, course));
        }
        if kind != RecordKind::Motion {
            let (fields, _) = self.read_fields(packet)?;
            if let Some(index) = self.subject(handle, packet)? {
                let course = self.courses.last().filter(|_| kind == RecordKind::Both);
                self.take_fields(index, fields, course.map(|&(_, course)| course), packet);
            }
        }
        Ok(())
    }

    /// The entity that an update is for, unless its despawn or the handle's next entity overtook it.
    #[inline]
    fn subject(&self, handle: usize, packet: &Packet<'_>) -> Result<Option<usize>, Fault> {
        let slot = self.store.slot(handle);
        match slot.index.filter(|_| packet.tick >= slot.since) {
            None if packet.tick >= slot.decided_at => Err(Fault::OutOfStep),
            found => Ok(found.map(|index| index as usize)),
        }
    }

    /// Stores the packet's updates of motion, all together, so that their data can be fetched so.
    pub(super) fn take_courses(&mut self, packet: &Packet<'_>) -> Result<(), Fault> {
        let (mut courses, store) = (std::mem::take(&mut self.courses), &self.store);
        let slots = courses.iter().map(|&(handle, _)| store.slot(handle as usize));
        warm(slots.clone().map(|slot| slot.since as u32));
        let indices = slots.filter_map(|slot| slot.index).map(|index| index as usize);
        warm(
            indices.clone().map(|index| {
                store.expiries[index] as u32 ^ u32::from(store.figures[index].is_shown)
            }),
        );
        warm(indices.map(|index| store.ring(index).touch(usize::MAX)));

        let mut outcome = Ok(());
        for (handle, course) in courses.drain(..) {
            let subject = self.subject(handle as usize, packet);
            if let Err(fault) = subject.and_then(|index| {
                index.map_or(Ok(()), |index| self.take_course(index, &course, packet))
            }) {
                outcome = Err(fault);
            }
        }
        self.courses = courses;
        outcome
    }

    /// Queues a record's components for their tick, or for that of a teleport that comes with them.
    ///
    /// What changed along with a teleport, such as the parent, must show along with it, even if the
    /// packet of that tick was lost and this one holds later changes too.
    #[inline]
    fn take_fields(
        &mut self,
        index: usize,
        fields: FieldsAt,
        course: Option<Course>,
        packet: &Packet<'_>,
    ) {
        let jumps = |course: &Course| {
            course.base_before.is_none()
                && self.store.ring(index).newest_start().is_some_and(|newest| {
                    course.resolve(None, &packet.status.scale).jumped_since(newest)
                })
        };
        let tick = course.filter(jumps).map_or(fields.changed_at, |course| course.start());
        let handle = self.store.entities[index].handle;
        let change = |tick: i64| Change {
            tick,
            sent_at: packet.tick,
            handle,
            fields: Some(FieldsAt { changed_at: fields.changed_at.min(tick), ..fields }),
        };
        self.timeline.push(change(tick));
        // Records of the ticks between may still show, so it has the last word at its own.
        if tick < fields.changed_at {
            self.timeline.push(change(fields.changed_at));
        }
    }

    #[inline]
    fn take_course(
        &mut self,
        index: usize,
        course: &Course,
        packet: &Packet<'_>,
    ) -> Result<(), Fault> {
        if self.store.figures[index].motion
            != if course.is_full { Motion::Full } else { Motion::Yaw }
        {
            return Err(DecodeError::Invalid("motion").into());
        }
        let ring = self.store.ring(index);
        let base = course.base_before.map(|tick| ring.newest_before(tick));
        if base.is_some_and(|found| found.is_none()) {
            return if ring.newest_start() >= Some(course.start()) {
                Ok(())
            } else {
                Err(Fault::OutOfStep)
            };
        }
        let (segment, figure) =
            (course.resolve(base.flatten(), &packet.status.scale), &mut self.store.figures[index]);
        if figure.head.insert(&mut self.store.segments[index], segment) && figure.is_shown {
            let (bends_at, expiry) = (course.start() - 2, &mut self.store.expiries[index]);
            if self.clock.shown.is_some_and(|shown| shown > bends_at as f64) {
                (figure.is_disturbed, *expiry) = (true, i64::MIN);
            } else {
                *expiry = bends_at.min(*expiry);
            }
        }
        Ok(())
    }

    /// Validates a record's components. Returns where they lie, and whether they are all of them.
    #[inline]
    pub(super) fn read_fields(
        &mut self,
        packet: &mut Packet<'_>,
    ) -> Result<(FieldsAt, bool), DecodeError> {
        let changed_at = packet.tick - read_age(&mut packet.reader)?;
        packet.fields_bit = packet.bit();
        let (bit, usual) = (packet.fields_bit, packet.usual_component);
        let numbering =
            Numbering { registry: &self.store.registry, shared_places: &self.shared_places, usual };
        let is_whole = numbering.read(&mut packet.reader, &mut self.draft, |_, _, _, _| {})?;
        Ok((
            FieldsAt {
                changed_at,
                packet: packet.copy,
                bit,
                usual_component: usual,
                is_staged: false,
            },
            is_whole,
        ))
    }

    fn read_spawn(&mut self, handle: usize, packet: &mut Packet<'_>) -> Result<(), Fault> {
        let reader = &mut packet.reader;
        let generation = read_narrow::<u32>(reader, 0)?.wrapping_add(1);
        let (origin, first_handle) = match packet.status.origin {
            Some(origin) => (origin, handle),
            None => (read_narrow(reader, 2)?, read_narrow(reader, 10)?),
        };
        let id =
            EntityId::new(origin, generation, first_handle).ok_or(DecodeError::Invalid("id"))?;
        let prefab = PrefabId::new(read_narrow(reader, 2)?);
        let registry = &self.store.registry;
        let motion = registry.prefabs
            [registry.prefab_place(prefab).map_err(|_| DecodeError::Invalid("prefab"))?]
        .motion;
        let placement = reader.read_bool()?.then(|| read_unsigned(reader, 8)).transpose()?;
        let course = (motion != Motion::None)
            .then(|| Course::read(reader, packet.tick, &packet.status.scale))
            .transpose()?;
        let (fields, is_whole) = self.read_fields(packet)?;
        let fits = |course: Course| {
            course.base_before.is_none() && course.is_full == (motion == Motion::Full)
        };
        if !is_whole || !course.is_none_or(fits) {
            return Err(DecodeError::Invalid("spawn").into());
        }

        let Some(index) = self.admit((id, handle), prefab, motion, placement, packet.tick)? else {
            return Ok(());
        };
        if self.store.figures[index].is_shown {
            self.take_fields(index, fields, course, packet);
        } else {
            // It shows from the first tick at which all of this was true.
            let tick =
                course.map_or(fields.changed_at, |course| course.start().max(fields.changed_at));
            let (sent_at, handle) = (packet.tick, handle as u32);
            self.timeline.push(Change { tick, sent_at, handle, fields: Some(fields) });
        }
        course.map_or(Ok(()), |course| self.take_course(index, &course, packet))
    }

    /// Finds or makes the entity that a spawn is for, unless later packets have done away with it.
    fn admit(
        &mut self,
        (id, handle): (EntityId, usize),
        prefab: PrefabId,
        motion: Motion,
        placement: Option<u64>,
        tick: i64,
    ) -> Result<Option<usize>, Fault> {
        let store = &mut self.store;
        let slot = store.slot(handle);
        let present = slot.index.map(|index| index as usize);
        let is_latest = tick > slot.decided_at;
        let (index, since) = match present {
            Some(index) if store.figures[index].id == id => (index, slot.since.min(tick)),
            _ if !is_latest => return Ok(None),
            None if store.entities.len() >= self.config.max_entities => {
                return Err(Fault::TooManyEntities);
            }
            _ => {
                // In a mesh an entity can come back from a checkpoint, under another handle.
                let former = store.slot(store.handle(id));
                let twin = former.index.filter(|&index| store.figures[index as usize].id == id);
                match twin {
                    Some(_) if tick <= former.since => return Ok(None),
                    Some(index) => store.remove(index as usize, &mut self.early_events),
                    None => {}
                }
                if let Some(index) = store.slot(handle).index {
                    store.remove(index as usize, &mut self.early_events);
                }
                (store.insert((id, handle), prefab, motion, placement), tick)
            }
        };
        store.entities[index].leaves_by.take_if(|_| is_latest);
        let slot = store.slot_mut(handle);
        (slot.decided_at, slot.since) = (slot.decided_at.max(tick), since);
        Ok(Some(index))
    }

    fn read_despawn(&mut self, handle: usize, packet: &mut Packet<'_>) -> Result<(), Fault> {
        let tick = packet.tick - read_age(&mut packet.reader)?;
        let slot = self.store.slot_mut(handle);
        if packet.tick > slot.decided_at {
            slot.decided_at = packet.tick;
            if let Some(index) = slot.index
                && let leaves_by @ None = &mut self.store.entities[index as usize].leaves_by
            {
                *leaves_by = Some(packet.tick);
                self.timeline.push(Change {
                    tick,
                    sent_at: packet.tick,
                    handle: handle as u32,
                    fields: None,
                });
            }
        }
        Ok(())
    }
}
