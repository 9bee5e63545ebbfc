//! From Bevy to netcore, by change detection.

use bevy_ecs::prelude::*;
use netcore::replication::{EntityId, Replicated, ReplicationError};

use super::Ids;
use crate::net::Halves;
use crate::{Failure, Net, NetId, NetPose, Owner, Replicate, Teleported};

/// The originals on which `T` has changed, or that are new to netcore.
type Fresh<T> = (With<Replicate>, Or<(Changed<T>, Added<NetId>)>);

fn report(
    failures: &mut MessageWriter<Failure>,
    entity: Entity,
    outcome: Result<(), ReplicationError>,
) {
    if let Err(error) = outcome {
        failures.write(Failure { entity, error });
    }
}

pub(super) fn spawn_entities(
    new: Query<(Entity, &Replicate), (Added<Replicate>, Without<NetId>)>,
    (mut net, mut ids): (ResMut<Net>, ResMut<Ids>),
    mut commands: Commands,
    mut failures: MessageWriter<Failure>,
) {
    for (entity, &Replicate(prefab)) in &new {
        let outcome = net.halves.server.spawn(prefab).map(|id| {
            net.originals.insert(id, entity);
            ids.0.insert(entity, id);
            commands.entity(entity).insert(NetId(id));
        });
        report(&mut failures, entity, outcome);
    }
}

pub(super) fn end_entities(
    mut removed: RemovedComponents<Replicate>,
    (mut net, mut ids): (ResMut<Net>, ResMut<Ids>),
    mut commands: Commands,
) {
    for (entity, id) in removed.read().filter_map(|entity| Some((entity, ids.0.remove(&entity)?))) {
        net.originals.remove(id);
        // It may have ended with its parent.
        net.halves.server.despawn(id).ok();
        commands.entity(entity).try_remove::<NetId>();
    }
}

pub(super) fn set_relations(
    owners: Query<(Entity, &NetId, &Owner), Fresh<Owner>>,
    children: Query<(Entity, &NetId, &ChildOf), Fresh<ChildOf>>,
    (mut net, ids): (ResMut<Net>, Res<Ids>),
    mut failures: MessageWriter<Failure>,
) {
    for (entity, &NetId(id), &owner) in &owners {
        report(&mut failures, entity, give(&mut net.halves, id, owner));
    }
    for (entity, &NetId(id), child_of) in &children {
        let parent = ids.0.get(&child_of.parent()).copied();
        report(&mut failures, entity, net.halves.server.set_parent(id, parent));
    }
}

fn give(halves: &mut Halves, id: EntityId, owner: Owner) -> Result<(), ReplicationError> {
    let (Halves { server, inputs, .. }, client) = (halves, owner.client);
    match owner.is_player {
        true => server.set_player(id, client)?,
        false => server.set_owner(id, Some(client))?,
    }
    if owner.is_controlled {
        inputs.set_control(server, client, Some(id))?;
    } else if inputs.controlled(client) == Some(id) {
        inputs.release(id);
    }
    Ok(())
}

pub(super) fn end_relations(
    (mut owners, mut parents): (RemovedComponents<Owner>, RemovedComponents<ChildOf>),
    present: Query<(&NetId, Has<Owner>, Has<ChildOf>), With<Replicate>>,
    mut net: ResMut<Net>,
) {
    // Neither can fail for an entity that is still there.
    for (id, ..) in owners.read().filter_map(|entity| present.get(entity).ok()).filter(|has| !has.1)
    {
        net.halves.server.set_owner(id.0, None).ok();
    }
    for (id, ..) in
        parents.read().filter_map(|entity| present.get(entity).ok()).filter(|has| !has.2)
    {
        net.halves.server.set_parent(id.0, None).ok();
    }
}

pub(super) fn set_poses(
    moved: Query<(Entity, &NetId, &NetPose), Fresh<NetPose>>,
    jumped: Query<(Entity, &NetId, &NetPose), (With<Replicate>, With<Teleported>)>,
    mut net: ResMut<Net>,
    mut commands: Commands,
    mut failures: MessageWriter<Failure>,
) {
    let server = &mut net.halves.server;
    moved.iter().for_each(|(entity, &NetId(id), &net_pose)| {
        report(&mut failures, entity, server.set_pose(id, net_pose.into()));
    });
    for (entity, &NetId(id), &net_pose) in &jumped {
        // The line above has reported a pose that is invalid.
        server.teleport(id, net_pose.into()).ok();
        commands.entity(entity).remove::<Teleported>();
    }
}

pub(super) fn set_component<T: Replicated + Component>(
    changed: Query<(Entity, &NetId, &T), Fresh<T>>,
    mut net: ResMut<Net>,
    mut failures: MessageWriter<Failure>,
) {
    let server = &mut net.halves.server;
    changed.iter().for_each(|(entity, &NetId(id), component)| {
        report(&mut failures, entity, server.set(id, component));
    });
}

pub(super) fn remove_component<T: Replicated + Component>(
    mut removed: RemovedComponents<T>,
    lacking: Query<&NetId, (With<Replicate>, Without<T>)>,
    mut net: ResMut<Net>,
) {
    for &NetId(id) in removed.read().filter_map(|entity| lacking.get(entity).ok()) {
        net.halves.server.remove(id, T::ID).ok();
    }
}
