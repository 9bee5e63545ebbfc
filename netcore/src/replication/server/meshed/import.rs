//! Another server's entities, on their way in.

use smallvec::SmallVec;

use super::{Body, Origin, Stretch, Traits};
use crate::replication::schema::builtin::{Owner, Parent};
use crate::replication::server::{ReplicationServer, Source};
use crate::replication::{
    ComponentId, EntityId, Motion, Pose, PrefabId, Replicated, ReplicationError, RoomId,
};
use crate::time::Tick;
use crate::wire::BitReader;

impl ReplicationServer {
    /// The handle of the entity with this id, which is made if need be.
    pub(crate) fn adopt(
        &mut self,
        entity: EntityId,
        traits: &Traits,
        source: Source,
    ) -> Result<usize, ReplicationError> {
        let world = &mut self.world;
        let prefab_place = world.registry.prefab_place(PrefabId::new(traits.prefab))?;
        let handle = match world.find(entity) {
            Ok(handle) if usize::from(world.presences[handle].prefab_place) == prefab_place => {
                handle
            }
            Ok(_) => return Err(ReplicationError::Invalid("an entity keeps its prefab")),
            Err(_) if !entity.is_spawnable() => return Err(ReplicationError::NoEntity(entity)),
            Err(_) => {
                let handle = world.free_handle()?;
                world.adopted.get_or_insert_default().insert(entity, handle as u32);
                world.occupy(handle, entity, prefab_place, source);
                world.histories[handle].count = 0;
                handle
            }
        };
        let room = RoomId::new(traits.room);
        world.presences[handle].relevance = traits.relevance.into();
        world.entities[handle].repeats_motion = traits.repeats_motion;
        if let (None, Some(placement)) = (world.entities[handle].placement, traits.placement) {
            world.entities[handle].placement = Some(placement);
            world.placed.insert((room, placement), entity);
        }
        self.set_source(handle, source);
        self.resettle(handle, self.root_at(handle), room);
        Ok(handle)
    }

    pub(crate) fn set_source(&mut self, handle: usize, source: Source) {
        self.world.movers[handle].source = source;
        self.world.note_predicted(handle);
    }

    /// Stores components, and returns how many it could not read. If they are all, it drops the rest.
    pub(crate) fn store_components<'a>(
        &mut self,
        handle: usize,
        chunks: impl Iterator<Item = (u16, &'a [u8])>,
        are_all: bool,
    ) -> u64 {
        let world = &mut self.world;
        let (mut stored, mut skipped) = (SmallVec::<[usize; 16]>::new(), 0);
        for (id, bytes) in chunks {
            let mut reader = BitReader::new(bytes);
            let place = world.registry.place(ComponentId(id)).ok().filter(|&place| {
                let schema = &world.registry.components[place];
                let read = schema.read(&mut reader, schema.all_fields(), &mut self.draft);
                read.is_ok() && reader.bits_left() < 8
            });
            let Some(place) = place else {
                skipped += 1;
                continue;
            };
            world.store(handle, place, &self.draft);
            stored.push(place);
        }
        let leftover = |&(place, _): &(usize, u32)| are_all && !stored.contains(&place);
        while let Some((place, _)) = { world.entities[handle].components.iter().find(leftover) } {
            world.discard(handle, place);
        }
        let owner = self.id_at(handle).and_then(|entity| self.get::<Owner>(entity));
        let owner = owner.map(|owner| owner.client);
        if std::mem::replace(&mut self.world.presences[handle].owner, owner) != owner {
            self.world.touch(handle);
        }
        skipped
    }

    /// The parent that the entity's components name, in whose space its poses are. It may not be here.
    pub(crate) fn named_parent(&self, handle: usize) -> Option<EntityId> {
        let place = self.world.registry.place(Parent::ID).ok()?;
        let row = self.world.entities[handle].components.row(place)?;
        EntityId::from_bits(self.world.columns[place].column.row(row).codes[0])
    }

    /// Attaches the entity to the parent that its components name. Returns false if it cannot.
    pub(crate) fn relink(&mut self, handle: usize) -> bool {
        let named = self.named_parent(handle);
        let above = named.and_then(|parent| self.handle_of(parent));
        if above != self.parent_at(handle) {
            match self.root_under(handle, above).ok().zip(above) {
                Some((root, above)) => {
                    self.world.set_parent(handle, Some(above as u32));
                    self.resettle(handle, root, self.world.presences[root].room);
                }
                None => self.unlink(handle),
            }
        }
        named.is_none() || self.parent_at(handle).is_some()
    }

    /// Frees an entity of this server from a parent that is not here.
    pub(crate) fn orphan(&mut self, handle: usize, pose: Option<Pose>) {
        let place = self.world.registry.place(Parent::ID).expect("every registry has it");
        self.world.discard(handle, place);
        self.unlink(handle);
        if let Some((entity, pose)) = self.id_at(handle).zip(pose) {
            self.teleport(entity, pose).ok();
        }
    }

    pub(crate) fn set_body(&mut self, handle: usize, body: &Body, origin: Origin) {
        let world = &mut self.world;
        let mover = &mut world.movers[handle];
        mover.set_pose(body.place.pose(origin), &mut world.histories[handle], world.config.up);
        mover.teleports = body.teleports;
        world.trails[handle].velocities()[0] = body.velocity;
    }

    /// Takes over an entity's motion as it was in `tick`, once its body is set.
    pub(crate) fn take_over_motion(
        &mut self,
        handle: usize,
        stretch: Option<(&Stretch, Tick, Origin)>,
        earlier_velocities: [[f32; 3]; 2],
    ) {
        let is_full = self.world.movers[handle].motion == Motion::Full;
        let segment = stretch.map(|(stretch, tick, origin)| {
            stretch.segment(self.count_of(tick), origin, is_full, &self.world.scale)
        });
        self.world.trails[handle].velocities()[1..].copy_from_slice(&earlier_velocities);
        self.world.carry_on(handle, segment);
    }

    /// Ends a copy. Its children stay, since their own authorities say what becomes of them.
    pub(crate) fn drop_copy(&mut self, handle: usize) {
        while let Some(child) = { self.world.children_of(handle).next() } {
            match self.own_id_at(child) {
                Some(entity) => self.orphan(child, self.world_pose(entity).map(|(pose, _)| pose)),
                None => self.unlink(child),
            }
        }
        self.world.despawn(handle);
    }
}
