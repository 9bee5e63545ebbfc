//! Keeps a Bevy entity for everything that a client shows or predicts.

use bevy_app::{App, PreUpdate};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use netcore::Party;
use netcore::prediction::PredictionEvent;
use netcore::replication::{
    ClientEvent, ComponentId, EntityId, EntityMap, PrefabId, Replicated, Strategy,
};

use crate::net::Halves;
use crate::{LocalPlayer, Net, NetId, NetPose, NetworkSet, Owned, Predicted, Replica};

/// Makes one component of a replica what the client has now, or removes it.
type Refresh = fn(&mut EntityWorldMut<'_>, &Halves, EntityId);

#[derive(Resource, Default)]
struct Refreshers(Vec<(ComponentId, Refresh)>);

pub(crate) fn add_to(app: &mut App) {
    app.init_resource::<Refreshers>();
    app.add_systems(PreUpdate, (show, place).chain().in_set(NetworkSet::Show));
}

pub(crate) fn add_component<T: Replicated + Component<Mutability = Mutable> + PartialEq>(
    app: &mut App,
) {
    let refresh: Refresh = |entity, halves, id| match (halves.shown::<T>(id), entity.get_mut::<T>())
    {
        (Some(component), Some(mut held)) => _ = held.set_if_neq(component),
        (Some(component), None) => _ = entity.insert(component),
        (None, _) => _ = entity.remove::<T>(),
    };
    app.world_mut().resource_mut::<Refreshers>().0.push((T::ID, refresh));
    if T::STRATEGY != Strategy::Authoritative {
        app.add_systems(PreUpdate, glide::<T>.after(show).in_set(NetworkSet::Show));
    }
}

impl Halves {
    fn shown<T: Replicated>(&self, id: EntityId) -> Option<T> {
        if T::STRATEGY == Strategy::Predicted && self.own.is_predicted(id) {
            self.own.get(id)
        } else {
            self.display.get(id)
        }
    }
}

/// The client's side of the world, while its events are applied.
struct Scene<'a> {
    world: &'a mut World,
    halves: &'a Halves,
    replicas: &'a mut EntityMap<Entity>,
    refreshers: &'a Refreshers,
}

fn show(world: &mut World) {
    world.resource_scope(|world, net: Mut<Net>| {
        let net = net.into_inner();
        let (service, halves) = net.split();
        halves.display.update(service);
        let Net { halves, mailboxes, replicas, .. } = net;
        world.resource_scope(|world, refreshers: Mut<Refreshers>| {
            let mut scene = Scene { world, halves, replicas, refreshers: &refreshers };
            for event in halves.display.events() {
                if let ClientEvent::Event(id, payload) = event {
                    let from = (Party::Server, scene.replicas.get(*id).copied());
                    mailboxes.deliver(scene.world, from, (payload.id(), payload.bytes()));
                }
                scene.take_shown(event);
            }
            halves.own.events().iter().for_each(|event| scene.take_predicted(event));
            // A step can add and remove components without any event.
            halves.own.entities().for_each(|id| scene.refresh(id, None));
        });
    });
}

impl Scene<'_> {
    fn take_shown(&mut self, event: &ClientEvent) {
        match *event {
            ClientEvent::Spawned { entity, prefab, .. } => self.spawn(entity, prefab),
            ClientEvent::Despawned { entity, .. } => self.despawn(entity),
            ClientEvent::ComponentAdded(id, component)
            | ClientEvent::ComponentChanged(id, component)
            | ClientEvent::ComponentRemoved(id, component) => self.refresh(id, Some(component)),
            ClientEvent::OwnerChanged(id, _) => self.mark(id),
            _ => {}
        }
    }

    fn take_predicted(&mut self, event: &PredictionEvent) {
        match *event {
            PredictionEvent::Spawned { entity, prefab } => self.spawn(entity, prefab),
            PredictionEvent::Despawned(id) => self.despawn(id),
            PredictionEvent::Started(id) | PredictionEvent::Stopped(id) => {
                self.mark(id);
                self.refresh(id, None);
            }
            _ => {}
        }
    }

    fn spawn(&mut self, id: EntityId, prefab: PrefabId) {
        let Halves { display, own, .. } = self.halves;
        let mut entity = self.world.spawn(NetId(id));
        own.pose(display, id).map(|pose| entity.insert(NetPose::from(pose)));
        let entity = entity.id();
        self.replicas.insert(id, entity);
        self.refresh(id, None);
        self.mark(id);
        // Last, so that an observer of this finds the rest.
        self.world
            .get_entity_mut(entity)
            .map(|mut entity| _ = entity.insert(Replica { prefab }))
            .ok();
    }

    fn despawn(&mut self, id: EntityId) {
        // The game may have despawned it already.
        self.replicas.remove(id).map(|entity| self.world.try_despawn(entity));
    }

    fn refresh(&mut self, id: EntityId, only: Option<ComponentId>) {
        let (halves, refreshers) = (self.halves, self.refreshers);
        let Some(mut entity) = self.entity(id) else { return };
        let chosen = refreshers.0.iter().filter(|entry| only.is_none_or(|only| only == entry.0));
        chosen.for_each(|(_, refresh)| refresh(&mut entity, halves, id));
    }

    fn mark(&mut self, id: EntityId) {
        let Halves { display, own, .. } = self.halves;
        let Some(mut entity) = self.entity(id) else { return };
        mark_if(&mut entity, Owned, id.is_local() || display.is_owner(id));
        mark_if(&mut entity, LocalPlayer, display.is_local_player(id));
        mark_if(&mut entity, Predicted, own.is_predicted(id));
    }

    fn entity(&mut self, id: EntityId) -> Option<EntityWorldMut<'_>> {
        self.world.get_entity_mut(self.replicas.get(id).copied()?).ok()
    }
}

fn mark_if<T: Component>(entity: &mut EntityWorldMut<'_>, marker: T, is_wanted: bool) {
    match (is_wanted, entity.contains::<T>()) {
        (true, false) => _ = entity.insert(marker),
        (false, true) => _ = entity.remove::<T>(),
        _ => {}
    }
}

fn place(net: Res<Net>, mut net_poses: Query<&mut NetPose>, mut commands: Commands) {
    net.halves.own.poses(&net.halves.display).for_each(|(id, pose)| {
        let Some(entity) = net.replicas.get(id).copied() else { return };
        match net_poses.get_mut(entity) {
            Ok(mut net_pose) => _ = net_pose.set_if_neq(pose.into()),
            // A child has no pose until its parent has come.
            Err(_) => _ = commands.entity(entity).try_insert(NetPose::from(pose)),
        }
    });
}

fn glide<T: Replicated + Component<Mutability = Mutable> + PartialEq>(
    net: Res<Net>,
    mut replicas: Query<(&NetId, &mut T), With<Replica>>,
) {
    for (&NetId(id), mut held) in &mut replicas {
        net.halves.shown(id).map(|component| held.set_if_neq(component));
    }
}
