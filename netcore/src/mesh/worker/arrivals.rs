//! Takes in other workers' frames: ghosts, and entities that are handed over or recovered.

use std::ops::Range;

use super::Worker;
use crate::mesh::durability::checkpoint::Legend;
use crate::mesh::framing::{chunks, records};
use crate::mesh::messages::{Frame, Parcel, Record, State};
use crate::mesh::mirror::origin_among;
use crate::mesh::node::Fault;
use crate::mesh::{MeshError, MeshEvent, NodeId};
use crate::prediction::server::meshed::{Spell, Steering};
use crate::replication::entity_map::IdMap;
use crate::replication::server::Source;
use crate::replication::server::meshed::Origin;
use crate::replication::{ComponentId, EntityId, Pose};
use crate::time::Tick;
use crate::wire::{BitReader, Decode, DecodeError};

/// The entities that have come in this tick.
#[derive(Debug, Default)]
pub(super) struct Arrivals {
    /// Where each one's private chunks lie.
    private: IdMap<Range<usize>>,
    bytes: Vec<u8>,
    /// Those that have a parent, with their poses in the world.
    children: Vec<(usize, Option<Pose>)>,
}

impl Arrivals {
    pub(super) fn clear(&mut self) {
        self.private.clear();
        self.bytes.clear();
    }
}

/// Where a parcel comes from.
#[derive(Clone, Copy)]
enum Provenance<'a> {
    Handover(Tick),
    /// With the ids of the components that have not changed since.
    Checkpoint(&'a Legend, &'a [u16]),
}

/// Private data.
impl Worker {
    /// What the last authority [put](crate::mesh::PrivateData::put) for a component, in the tick in
    /// which the entity is [gained](MeshEvent::Gained). A value may leave the end of its chunk unread.
    pub fn private<'a, T: Decode<'a>>(
        &'a self,
        entity: EntityId,
        component: ComponentId,
    ) -> Option<Result<T, DecodeError>> {
        Some(T::decode(&mut BitReader::new(self.private_bytes(entity, component)?)))
    }

    /// As [`private`](Self::private), still encoded.
    pub fn private_bytes(&self, entity: EntityId, component: ComponentId) -> Option<&[u8]> {
        self.private_chunks(entity).find(|chunk| chunk.0 == component).map(|chunk| chunk.1)
    }

    /// All of an entity's chunks, for a game that passes on those that it does not know.
    pub fn private_chunks(&self, entity: EntityId) -> impl Iterator<Item = (ComponentId, &[u8])> {
        let Arrivals { private, bytes, .. } = &self.term.arrivals;
        let run = &bytes[private.get(&entity).cloned().unwrap_or_default()];
        chunks(run).map(|(id, bytes)| (ComponentId(id), bytes))
    }
}

impl Worker {
    pub(super) fn take_frame(&mut self, from: NodeId, frame: &Frame<'_>) -> Result<(), Fault> {
        self.term.ledger.entry(from).or_default().hear(frame.marks);
        for record in records(frame.records) {
            let (handle, state) = match record?.0 {
                Record::Whole(whole) => {
                    (self.mirror.take_whole((from, Source::Ghost), &whole, |_| true)?, whole.state)
                }
                Record::Changed(state) => (self.mirror.take_change(&state), state),
                Record::Gone(stamp) => {
                    self.mirror.take_gone(from, stamp);
                    continue;
                }
                Record::Passed(stamp) => {
                    self.mirror.take_passed(stamp);
                    continue;
                }
                Record::Handover { number, tick, parcels } => {
                    self.take_handover(from, (number, tick), parcels)?;
                    continue;
                }
                _ => return Err(MeshError::Invalid("that record is for a gateway").into()),
            };
            if let Some((handle, body)) = handle.zip(state.body) {
                let origin = self.mirror.origin(handle, state.region);
                self.mirror.world.set_body(handle, &body, origin);
            }
        }
        Ok(())
    }

    fn take_handover(
        &mut self,
        from: NodeId,
        (number, tick): (u64, Tick),
        run: &[u8],
    ) -> Result<(), Fault> {
        let received = self.term.ledger.entry(from).or_default().marks.received;
        let Some(own) = self.id().filter(|_| number > received) else { return Ok(()) };
        MeshError::unless(number == received + 1, "a handover was skipped")?;
        // All or nothing: one that fails here stays with its giver, and comes again.
        let parcels = records::<Parcel<'_>>(run)
            .map(|parcel| Ok(parcel?.0))
            .collect::<Result<Vec<_>, DecodeError>>()?;
        let is_new =
            |parcel: &&Parcel<'_>| !self.mirror.world.is_spawned(parcel.whole.state.stamp.entity);
        if parcels.iter().filter(is_new).count() > self.mirror.world.vacancies() {
            return Err(MeshError::Full("the worker has max_entities entities").into());
        }
        self.term
            .ledger
            .entry(from)
            .or_default()
            .take(parcels.iter().map(|parcel| parcel.whole.state.stamp));
        for parcel in parcels {
            self.mirror.stats.handovers_received +=
                u64::from(self.unpack(own, parcel, Provenance::Handover(tick)));
        }
        self.link_arrivals();
        Ok(())
    }

    /// Brings back the entities of dead workers, if this one has worked out which they are.
    pub(super) fn revive(&mut self, own: NodeId) {
        let vacancies = self.mirror.world.vacancies();
        let Some(bequest) =
            self.term.recovery.bequest.take_if(|bequest| bequest.count <= vacancies)
        else {
            return;
        };
        let current = Legend::of(&self.mirror);
        for (legend, run) in &bequest.lots {
            let unchanged =
                legend.components.iter().filter(|&each| current.components.contains(each));
            let unchanged: Vec<_> = unchanged.map(|each| each.id).collect();
            for (mut parcel, _) in records::<Parcel<'_>>(run).flatten() {
                parcel.whole.state.stamp.epoch = bequest.epoch;
                self.mirror.stats.recovered +=
                    u64::from(self.unpack(own, parcel, Provenance::Checkpoint(legend, &unchanged)));
            }
        }
        self.link_arrivals();
        tracing::info!(entities = bequest.count, "dead workers' entities are recovered");
        self.term.recovery.note_revived(bequest);
        self.term.saver.is_urgent = true;
    }

    /// Becomes an entity's authority, and returns whether it has.
    fn unpack(&mut self, own: NodeId, mut parcel: Parcel<'_>, provenance: Provenance<'_>) -> bool {
        let State { stamp, region, body, stretch, .. } = parcel.whole.state;
        let (legend, unchanged, handed_at) = match provenance {
            Provenance::Handover(tick) => (None, None, Some(tick)),
            Provenance::Checkpoint(legend, unchanged) => (Some(legend), Some(unchanged), None),
        };
        // The atlas may have changed since a checkpoint, and the survey then finds the region.
        let regions = &self.mirror.chart.regions;
        parcel.whole.state.region = region.min(regions.len() as u16 - 1);
        let reads = |id| unchanged.is_none_or(|unchanged| unchanged.contains(&id));
        self.mirror.stats.skipped_chunks +=
            chunks(parcel.whole.state.components).filter(|chunk| !reads(chunk.0)).count() as u64;
        let handle = match self.mirror.take_whole((own, Source::Own), &parcel.whole, reads) {
            Ok(Some(handle)) => handle,
            Ok(None) => return false,
            Err(error) => {
                tracing::error!(entity = %stamp.entity, %error, "an entity cannot be taken over");
                self.mirror.stats.skipped_chunks += 1;
                return false;
            }
        };
        let (world, arrivals) = (&mut self.mirror.world, &mut self.term.arrivals);
        let parent = world.named_parent(handle);
        let origin = origin_among(
            legend.map_or(&self.mirror.chart.origins, |legend| &legend.origins),
            region,
            parent,
        );
        if let Some(body) = body {
            world.set_body(handle, &body, origin);
            let stretch =
                stretch.as_ref().zip(handed_at).map(|(stretch, tick)| (stretch, tick, origin));
            world.take_over_motion(handle, stretch, parcel.earlier_velocities.unwrap_or_default());
        }
        if parent.is_some() {
            arrivals
                .children
                .push((handle, parcel.world_place.map(|place| place.pose(Origin::default()))));
        }
        arrivals.private.insert(
            stamp.entity,
            arrivals.bytes.len()..arrivals.bytes.len() + parcel.private.len(),
        );
        arrivals.bytes.extend_from_slice(parcel.private);
        self.begin_tenure(
            handle,
            parcel
                .audience
                .iter()
                .copied()
                .filter(|worker| self.node.links.peers.contains_key(worker))
                .take(self.node.links.peers.len())
                .collect(),
        );
        self.take_over_control(&parcel, handed_at.is_some());
        self.mirror.events.push_back(MeshEvent::Gained {
            entity: stamp.entity,
            is_recovered: handed_at.is_none(),
        });
        true
    }

    fn take_over_control(&mut self, parcel: &Parcel<'_>, is_handover: bool) {
        let (entity, last_tick) = (parcel.whole.state.stamp.entity, self.mirror.tick - 1);
        if let Some(owner) = self.mirror.world.owner(entity) {
            self.expect_client(owner);
        }
        if let Some(local_id) = parcel.whole.local_id {
            self.prediction.adopt_spawn(entity, local_id, &mut self.mirror.world);
        }
        let has_control = parcel.whole.state.steering.is_none_or(|steering| {
            // Presses were applied after the checkpoint, so their counts must start again.
            let afresh = Steering {
                spell: Spell { revival: self.node.membership.roster.deaths(), ..steering.spell },
                applied: &[],
            };
            self.prediction.steer(entity, if is_handover { steering } else { afresh })
        });
        if is_handover
            && has_control
            && self.prediction.read_inputs(entity, parcel.inputs, last_tick).is_err()
        {
            self.mirror.stats.skipped_chunks += 1;
        }
    }

    fn link_arrivals(&mut self) {
        for (handle, world_pose) in self.term.arrivals.children.drain(..) {
            if !self.mirror.world.relink(handle) {
                self.mirror.world.orphan(handle, world_pose);
            }
        }
    }
}
