//! Hands entities to other workers, and packs them for checkpoints.

use super::Worker;
use super::publish::{Reader, Subject};
use crate::mesh::messages::{Parcel, Record, Stamp};
use crate::mesh::mirror::origin_among;
use crate::mesh::titles::Title;
use crate::mesh::{MeshEvent, NodeId, PrivateData};
use crate::replication::EntityId;
use crate::replication::server::Source;
use crate::replication::server::meshed::{Origin, Place};
use crate::wire::encode_growing;

/// So that a region that changes hands is spread over several ticks.
const MAX_HANDOVERS_PER_TICK: usize = 2048;
/// A larger family stays where it is.
const MAX_HANDOVER_BYTES: usize = 16 << 20;

pub(super) type Save<'a> = &'a mut dyn FnMut(EntityId, &mut PrivateData);

/// Working space for parcels.
#[derive(Debug, Default)]
pub(super) struct Packing {
    private: PrivateData,
    inputs: Vec<u8>,
}

impl Worker {
    pub(super) fn hand_over(&mut self, own: NodeId, save: Save<'_>) {
        let (mut packing, mut family) = (Packing::default(), Vec::new());
        for index in 0..self.term.survey.strays.len() {
            let (handle, taker) = self.term.survey.strays[index];
            // Until the taker has it nobody simulates it, so it goes only to one that seems well.
            let has_room = self.term.ledger.get(&taker).is_none_or(|account| account.has_room());
            if !has_room || !self.node.hears(taker) {
                continue;
            }
            self.list_family(handle, &mut family);
            let mut parcels = Vec::new();
            for &member in &family {
                self.pack(member, Some(own), (&mut packing, save), &mut parcels);
            }
            if parcels.len() > MAX_HANDOVER_BYTES {
                tracing::warn!(bytes = parcels.len(), "a family is too large to hand over");
                continue;
            }
            self.term.ledger.entry(taker).or_default().give(self.mirror.tick, parcels);
            family.iter().for_each(|&member| self.step_down(member, taker));
            if self.term.departed.len() >= MAX_HANDOVERS_PER_TICK {
                break;
            }
        }
    }

    /// An entity and those of its descendants that are this worker's, parents first.
    fn list_family(&self, handle: usize, family: &mut Vec<usize>) {
        let world = &self.mirror.world;
        family.clear();
        family.push(handle);
        let mut next = 0;
        while let Some(&member) = family.get(next) {
            family.extend(
                world.children_at(member).filter(|&child| world.own_id_at(child).is_some()),
            );
            next += 1;
        }
    }

    /// Appends an entity's parcel: for a handover by `giver`, or without one for a checkpoint.
    pub(super) fn pack(
        &mut self,
        handle: usize,
        giver: Option<NodeId>,
        (packing, save): (&mut Packing, Save<'_>),
        run: &mut Vec<u8>,
    ) {
        let Self { mirror, prediction, outbox, pen, term, .. } = self;
        let Some(&title) = mirror.titles.get(handle) else { return };
        let Stamp { entity, epoch } = title.stamp;
        let title = Title {
            stamp: Stamp { entity, epoch: giver.map_or(epoch, |_| epoch.next()) },
            ..title
        };
        packing.private.run.clear();
        save(entity, &mut packing.private);
        mirror.world.write_components(handle, u64::MAX, &mut outbox.components);
        // After a crash, the input of this moment would be long past.
        let inputs = encode_growing(&mut packing.inputs, 0, usize::MAX, |writer| match giver {
            Some(_) => prediction.write_inputs(entity, mirror.tick, writer),
            None => Ok(()),
        });
        let (parent, world) = (title.container.parent(), &mirror.world);
        let origin = origin_among(&mirror.chart.origins, title.region, parent);
        let subject = Subject { mirror, prediction, handle, title: &title, origin };
        let mut whole = subject.whole(Reader::Successor, &outbox.components);
        whole.state.stretch.take_if(|_| giver.is_none());
        let world_pose =
            parent.and_then(|_| world.world_pose(entity)).filter(|(pose, _)| pose.is_finite());
        let [_, earlier_velocities @ ..] = world.velocities_at(handle);
        let audience = giver
            .map(|giver| term.tenures[handle].audience.iter().copied().chain([giver]).collect());
        let parcel = Parcel {
            whole,
            world_place: world_pose.map(|(pose, _)| Place::new(pose, Origin::default())),
            earlier_velocities: giver.and(Some(earlier_velocities)),
            audience: audience.unwrap_or_default(),
            inputs: inputs.expect("buffered codes are in range"),
            private: &packing.private.run,
        };
        pen.push(run, &parcel);
    }

    /// Turns an entity into a ghost of itself.
    fn step_down(&mut self, handle: usize, taker: NodeId) {
        let Some(title) = self.mirror.titles.get_mut(handle) else { return };
        let held @ Stamp { entity, epoch } = title.stamp;
        *title = Title {
            stamp: Stamp { entity, epoch: epoch.next() },
            authority: taker,
            is_own: false,
            unclaimed_since: Some(self.mirror.tick),
            held_epoch: Some(epoch),
            ..*title
        };
        self.mirror.world.set_source(handle, Source::Departed);
        self.prediction.release(entity);
        let audience = std::mem::take(&mut self.term.tenures[handle].audience);
        self.tell_all(&audience, &Record::Passed(held));
        self.term.departed.push(handle);
        self.mirror.stats.handovers_sent += 1;
        self.mirror.events.push_back(MeshEvent::HandedOver { entity, to: taker });
    }
}
