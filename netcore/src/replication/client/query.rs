//! What a game reads from a client. All of it is as of the time on display.

use super::{ClientEvent, DisplayStats, ReplicationClient};
use crate::replication::schema::builtin::{Owner, Parent};
use crate::replication::server::MAX_ANCESTORS;
use crate::replication::{
    ComponentId, EntityId, FieldReader, Motion, Pose, PrefabId, Replicated, Role, RoomId, Strategy,
};
use crate::service::ClientId;
use crate::time::TickTime;

/// The room as a whole.
impl ReplicationClient {
    /// What the latest update passed, in order.
    pub fn events(&self) -> &[ClientEvent] {
        &self.events
    }

    /// The time on display.
    pub fn display_time(&self) -> Option<TickTime> {
        self.clock.to_server(self.clock.shown?)
    }

    /// The client's room, once the stream has begun.
    pub fn room(&self) -> Option<RoomId> {
        self.status.map(|status| status.room)
    }

    /// The axis that the server's yaws are about. It is `Y` until the stream has begun.
    pub fn up(&self) -> crate::replication::Axis {
        self.status.map_or(crate::replication::Axis::Y, |status| status.scale.up)
    }

    /// Whether it has had [`ClientEvent::Complete`] in this room.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// How the stream is doing.
    pub fn stats(&self) -> DisplayStats {
        self.stats
    }

    /// How many entities are shown.
    pub fn entity_count(&self) -> usize {
        self.store.shown_count
    }

    /// The entities that are shown, in no particular order.
    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.store.figures.iter().filter(|figure| figure.is_shown).map(|figure| figure.id)
    }

    /// The entity that is bound to an object of the level.
    pub fn placed(&self, placement: u64) -> Option<EntityId> {
        let placed = &self.store.placed;
        placed
            .binary_search_by_key(&placement, |&(other, _)| other)
            .ok()
            .map(|found| placed[found].1)
    }

    /// Every pose, in world space. A child whose parent has not come has none.
    #[inline]
    pub fn poses(&self) -> impl Iterator<Item = (EntityId, Pose)> {
        let time = self.clock.shown.unwrap_or_default();
        self.store.figures.iter().filter_map(move |figure| match figure.motion {
            _ if figure.is_plain => Some((figure.id, figure.piece.pose(time))),
            Motion::None => None,
            Motion::Yaw | Motion::Full => Some((figure.id, self.pose(figure.id)?)),
        })
    }
}

/// For prediction, which shows some entities elsewhere.
#[cfg(feature = "prediction")]
impl ReplicationClient {
    /// Each entity that has motion, with its pose unless there is more to that than one piece.
    #[inline]
    pub(crate) fn plain_poses(&self) -> impl Iterator<Item = (EntityId, Option<Pose>)> {
        let time = self.clock.shown.unwrap_or_default();
        let moving = self.store.figures.iter().filter(|figure| figure.motion != Motion::None);
        moving.map(move |figure| (figure.id, figure.is_plain.then(|| figure.piece.pose(time))))
    }

    /// Whether the entity's pose is in a parent's space, even if that parent has not come.
    pub(crate) fn has_parent(&self, entity: EntityId) -> bool {
        self.store.find(entity).is_some_and(|index| self.store.figures[index].has_parent)
    }
}

/// One entity.
impl ReplicationClient {
    /// Whether the entity is shown.
    pub fn is_spawned(&self, entity: EntityId) -> bool {
        self.store.find(entity).is_some()
    }

    /// A small number that no other shown entity has, and that lasts as long as it is shown.
    #[inline]
    pub fn index(&self, entity: EntityId) -> Option<usize> {
        Some(self.store.entities[self.store.find(entity)?].handle as usize)
    }

    /// The entity's kind.
    pub fn prefab(&self, entity: EntityId) -> Option<PrefabId> {
        Some(self.store.entities[self.store.find(entity)?].prefab)
    }

    /// The entity's pose in world space. A child whose parent has not come has none.
    pub fn pose(&self, entity: EntityId) -> Option<Pose> {
        let (mut pose, mut child, up) = (self.local_pose(entity)?, entity, self.status?.scale.up);
        for _ in 0..=MAX_ANCESTORS {
            if !self.store.figures[self.store.find(child)?].has_parent {
                return Some(pose);
            }
            child = self.parent(child)?;
            pose = self.local_pose(child).map_or(pose, |parent| pose.within(parent, up));
        }
        None
    }

    /// The entity's pose in its parent's space, or without a parent in the world's.
    pub fn local_pose(&self, entity: EntityId) -> Option<Pose> {
        let (index, time) = (self.store.find(entity)?, self.clock.shown?);
        let figure = &self.store.figures[index];
        match figure.motion {
            Motion::None => None,
            Motion::Yaw => Some(figure.piece.pose(time)),
            Motion::Full => Some(figure.piece.full_pose(&self.store.turns[index], time)),
        }
    }

    /// How fast the entity moves in its parent's space or the world's, in metres a second.
    ///
    /// It is that of the line that the entity follows, so it changes in steps, and not with blending.
    pub fn velocity(&self, entity: EntityId) -> Option<[f32; 3]> {
        let (ring, tick) = (self.store.ring(self.store.find(entity)?), self.clock.shown? as i64);
        ring.newest_start()?;
        let per_tick = ring.back(ring.steps_at(tick)).velocity_m(&self.status?.scale);
        Some(per_tick.map(|metres| metres * self.clock.rate.hertz() as f32))
    }

    /// One of the entity's components.
    #[inline]
    pub fn get<T: Replicated>(&self, entity: EntityId) -> Option<T> {
        T::read(&mut self.values(entity, T::ID)?).ok()
    }

    /// As [`get`](Self::get), with a value for each field. Strings and bytes are borrowed.
    #[inline]
    pub fn values(&self, entity: EntityId, component: ComponentId) -> Option<FieldReader<'_>> {
        let (store, place) = (&self.store, self.store.registry.place(component).ok()?);
        let (row, shown) =
            (store.entities[store.find(entity)?].components.row(place)?, &store.columns[place]);
        let towards = shown.next_ticks.get(row as usize).zip(self.clock.shown).and_then(
            |(&next_tick, time)| {
                let fraction = time - (next_tick as f64 - 1.0);
                (fraction > 0.0 && fraction < 1.0)
                    .then(|| (&shown.next_codes[shown.column.span(row)], fraction))
            },
        );
        Some(FieldReader::new(
            &store.registry.components[place],
            shown.column.row(row),
            towards,
            store,
        ))
    }

    /// The entity's parent, once both are shown.
    pub fn parent(&self, entity: EntityId) -> Option<EntityId> {
        self.get::<Parent>(entity)?.entity
    }

    /// The entity's owner.
    pub fn owner(&self, entity: EntityId) -> Option<ClientId> {
        self.get::<Owner>(entity).map(|owner| owner.client)
    }

    /// Whether this client owns the entity.
    pub fn is_owner(&self, entity: EntityId) -> bool {
        self.client_id.is_some() && self.owner(entity) == self.client_id
    }

    /// Whether the entity is this client's own player.
    pub fn is_local_player(&self, entity: EntityId) -> bool {
        self.is_owner(entity) && self.get::<Owner>(entity).is_some_and(|owner| owner.is_player)
    }

    /// Which [factory](crate::replication::Factories) builds the entity here.
    pub fn role(&self, entity: EntityId) -> Role {
        if self.is_owner(entity) { Role::Owner } else { Role::Remote }
    }

    /// Whether this client may propose the component, or with `None` the pose.
    pub fn has_authority(&self, entity: EntityId, component: Option<ComponentId>) -> bool {
        let registry = &self.store.registry;
        let is_owners = match component {
            Some(id) => registry.place(id).is_ok_and(|place| {
                registry.components[place].strategy == Strategy::OwnerAuthoritative
            }),
            None => {
                let place =
                    self.prefab(entity).and_then(|prefab| registry.prefab_place(prefab).ok());
                place.is_some_and(|place| registry.prefabs[place].owner_moves)
            }
        };
        is_owners && self.is_owner(entity)
    }
}
