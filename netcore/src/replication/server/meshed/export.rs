//! A worker's entities, on their way out.

use super::{Body, Origin, Place, Stretch, Traits};
use crate::replication::Motion;
use crate::replication::server::ReplicationServer;
use crate::time::Tick;
use crate::wire::{encode_growing, varint};

/// What has happened to an entity in a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct News {
    /// Its traits or its set of components have changed.
    pub(crate) is_restructured: bool,
    /// It has a new segment.
    pub(crate) was_cut: bool,
    /// A bit for each component that has changed, by its place round 64.
    pub(crate) altered: u64,
}

impl ReplicationServer {
    /// Ends a worker's tick, for which no client's records are prepared.
    pub(crate) fn cut_for_mesh(&mut self, tick: Tick) {
        let elapsed_ticks = self.sent_tick.replace(tick).map_or(1, |last| tick.since(last) as u32);
        self.world.advance_motion(elapsed_ticks);
    }

    #[inline]
    pub(crate) fn take_news(&mut self, handle: usize) -> News {
        let entity = &mut self.world.entities[handle];
        let structure_version = std::mem::replace(&mut entity.structure_version, entity.version);
        News {
            is_restructured: entity.is_touched || structure_version != entity.version,
            was_cut: std::mem::take(&mut entity.motion_sends) > 0,
            altered: std::mem::take(&mut entity.altered),
        }
    }

    /// Call it once all news is taken.
    pub(crate) fn end_mesh_tick(&mut self) {
        self.world.end_tick();
    }

    pub(crate) fn traits(&self, handle: usize) -> Traits {
        let (entity, presence) = (&self.world.entities[handle], &self.world.presences[handle]);
        Traits {
            prefab: self.prefab_at(handle).get(),
            room: presence.room.get(),
            placement: entity.placement,
            relevance: presence.relevance.into(),
            repeats_motion: entity.repeats_motion,
        }
    }

    pub(crate) fn body(&self, handle: usize, origin: Origin) -> Option<Body> {
        let mover = &self.world.movers[handle];
        (mover.motion != Motion::None).then(|| Body {
            place: Place::new(mover.pose(&self.world.histories[handle]), origin),
            velocity: self.velocities_at(handle)[0],
            teleports: mover.teleports,
        })
    }

    pub(crate) fn stretch(&self, handle: usize, origin: Origin) -> Option<Stretch> {
        let world = &self.world;
        (world.movers[handle].motion != Motion::None).then(|| {
            Stretch::new(world.histories[handle].back(0), world.tick, origin, &world.scale)
        })
    }

    /// Replaces `out` with a chunk for each component that `mask` has a bit for, with all its fields.
    pub(crate) fn write_components(&mut self, handle: usize, mask: u64, out: &mut Vec<u8>) {
        out.clear();
        let world = &self.world;
        for (place, row) in world.entities[handle].components.iter() {
            if mask >> (place % 64) & 1 == 0 {
                continue;
            }
            let (schema, row) =
                (&world.registry.components[place], world.columns[place].column.row(row));
            let bytes = encode_growing(&mut self.buffer, 0, usize::MAX, |writer| {
                schema.write(row, schema.all_fields(), writer)
            })
            .expect("stored codes are in range");
            varint::push(out, schema.id.0.into());
            varint::push(out, bytes.len() as u64);
            out.extend_from_slice(bytes);
        }
    }
}
