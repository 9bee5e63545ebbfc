//! Keeps the city's entities by the game's ids, and turns replication's events into the city's.

use super::{CityClientEvent, ShownPedestrian, ShownVehicle};
use crate::city::roster::Roster;
use crate::city::systems::schema::PedestrianStoodUp;
use crate::city::{PedestrianRagdoll, Player, PlayerId, TrafficLightSnapshot};
use crate::replication::{ClientEvent, EntityId, EntityMap, Payload, ReplicationClient};

/// One kind of thing in the city, but for its pose, which is read when it is asked for.
pub(super) trait Figure: Copy {
    /// Its id and its state, if the entity is of this kind.
    fn read(display: &ReplicationClient, entity: EntityId) -> Option<(u32, Self)>;
    fn spawned(&self, display: &ReplicationClient, events: &mut Vec<CityClientEvent>);
    fn changed(&self, before: &Self, events: &mut Vec<CityClientEvent>);
    fn despawned(id: u32) -> CityClientEvent;
}

#[derive(Debug, Default)]
pub(super) struct Cast {
    pub(super) vehicles: Troupe<ShownVehicle>,
    pub(super) pedestrians: Troupe<ShownPedestrian>,
    pub(super) lights: Troupe<TrafficLightSnapshot>,
    pub(super) players: Troupe<Player>,
    pub(super) local_player: Option<PlayerId>,
    /// Each entity's troupe and its id, since a despawn leaves no component to ask.
    roles: EntityMap<(u8, u32)>,
}

#[derive(Debug)]
pub(super) struct Troupe<T> {
    pub(super) roster: Roster<(EntityId, T)>,
    /// Entities whose id the game has used again, and whose forerunner's despawn is late.
    understudies: Vec<(u32, EntityId)>,
}

/// A troupe of any kind.
trait Company {
    /// Returns the entity's id, if it is of this kind.
    fn add(
        &mut self,
        display: &ReplicationClient,
        entity: EntityId,
        events: &mut Vec<CityClientEvent>,
    ) -> Option<u32>;
    fn change(
        &mut self,
        display: &ReplicationClient,
        role: (u32, EntityId),
        events: &mut Vec<CityClientEvent>,
    );
    fn remove(
        &mut self,
        display: &ReplicationClient,
        role: (u32, EntityId),
        events: &mut Vec<CityClientEvent>,
    );
}

impl Cast {
    pub(super) fn take_events(
        &mut self,
        display: &ReplicationClient,
        events: &mut Vec<CityClientEvent>,
    ) {
        for event in display.events() {
            match *event {
                ClientEvent::Complete => events.push(CityClientEvent::Complete),
                ClientEvent::Spawned { entity, .. } => self.add(display, entity, events),
                ClientEvent::Despawned { entity, .. } => {
                    if let Some((troupe, id)) = self.role(entity) {
                        troupe.remove(display, (id, entity), events);
                    }
                    self.roles.remove(entity);
                }
                ClientEvent::ComponentAdded(entity, _)
                | ClientEvent::ComponentChanged(entity, _)
                | ClientEvent::ComponentRemoved(entity, _) => {
                    if let Some((troupe, id)) = self.role(entity) {
                        troupe.change(display, (id, entity), events);
                    }
                }
                ClientEvent::Event(entity, ref payload) => {
                    events.extend(self.pedestrian_event(entity, payload));
                }
                _ => {}
            }
        }
        for event in events {
            match *event {
                CityClientEvent::LocalPlayerSpawned(id) => self.local_player = Some(id),
                CityClientEvent::PlayerDespawned(id) if self.local_player == Some(id) => {
                    self.local_player = None
                }
                _ => {}
            }
        }
    }

    fn pedestrian_event(&self, entity: EntityId, payload: &Payload) -> Option<CityClientEvent> {
        let &(_, id) = self.roles.get(entity)?;
        let id = self.pedestrians.get(id).filter(|shown| shown.entity == entity)?.id;
        if payload.is::<PedestrianStoodUp>() {
            return Some(CityClientEvent::StoodUp(id));
        }
        let hit = payload.decode::<PedestrianRagdoll>().ok();
        hit.filter(|hit| hit.id == id).map(CityClientEvent::Ragdoll)
    }

    fn add(
        &mut self,
        display: &ReplicationClient,
        entity: EntityId,
        events: &mut Vec<CityClientEvent>,
    ) {
        let role = (0..)
            .zip(self.troupes())
            .find_map(|(kind, troupe)| Some((kind, troupe.add(display, entity, events)?)));
        if let Some(role) = role {
            self.roles.insert(entity, role);
        }
    }

    fn role(&mut self, entity: EntityId) -> Option<(&mut dyn Company, u32)> {
        let &(kind, id) = self.roles.get(entity)?;
        Some((self.troupes().into_iter().nth(kind.into())?, id))
    }

    fn troupes(&mut self) -> [&mut dyn Company; 4] {
        [&mut self.vehicles, &mut self.pedestrians, &mut self.lights, &mut self.players]
    }
}

impl<T> Default for Troupe<T> {
    fn default() -> Self {
        Self { roster: Roster::default(), understudies: Vec::new() }
    }
}

impl<T: Copy> Troupe<T> {
    pub(super) fn get(&self, id: u32) -> Option<T> {
        self.roster.get(id).map(|&(_, figure)| figure)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = T> {
        self.roster.values().map(|&(_, figure)| figure)
    }
}

impl<T: Figure> Company for Troupe<T> {
    fn add(
        &mut self,
        display: &ReplicationClient,
        entity: EntityId,
        events: &mut Vec<CityClientEvent>,
    ) -> Option<u32> {
        let (id, figure) = T::read(display, entity)?;
        if self.roster.get(id).is_some() {
            self.understudies.push((id, entity));
        } else {
            self.roster.set(id, (entity, figure));
            figure.spawned(display, events);
        }
        Some(id)
    }

    fn change(
        &mut self,
        display: &ReplicationClient,
        (id, entity): (u32, EntityId),
        events: &mut Vec<CityClientEvent>,
    ) {
        if let Some((_, shown)) = self.roster.get_mut(id).filter(|shown| shown.0 == entity)
            && let Some((_, figure)) = T::read(display, entity).filter(|read| read.0 == id)
        {
            figure.changed(&std::mem::replace(shown, figure), events);
        }
    }

    fn remove(
        &mut self,
        display: &ReplicationClient,
        (id, entity): (u32, EntityId),
        events: &mut Vec<CityClientEvent>,
    ) {
        self.understudies.retain(|&(_, waiting)| waiting != entity);
        if self.roster.get(id).is_some_and(|shown| shown.0 == entity) {
            self.roster.remove(id);
            events.push(T::despawned(id));
            let is_next =
                |&(wanted, waiting): &(u32, EntityId)| wanted == id && display.is_spawned(waiting);
            if let Some(index) = self.understudies.iter().position(is_next) {
                let (_, next) = self.understudies.remove(index);
                self.add(display, next, events);
            }
        }
    }
}
