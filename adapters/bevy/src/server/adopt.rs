//! From netcore to Bevy, after a step.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use netcore::replication::Replicated;

use super::Ids;
use crate::net::unlocked;
use crate::{Net, NetId, NetPose, Owner, Replicate};

pub(super) fn drop_ended(
    originals: Query<(Entity, &NetId), With<Replicate>>,
    (mut net, mut ids): (ResMut<Net>, ResMut<Ids>),
    mut commands: Commands,
) {
    for (entity, &NetId(id)) in &originals {
        if !net.halves.server.is_spawned(id) {
            net.originals.remove(id);
            ids.0.remove(&entity);
            commands.entity(entity).try_despawn();
        }
    }
}

pub(super) fn take_predicted<T: Replicated + Component<Mutability = Mutable> + PartialEq>(
    mut having: Query<(Entity, &NetId, &mut T), With<Replicate>>,
    mut net_poses: Query<&mut NetPose, With<Replicate>>,
    (net, mut ids): (ResMut<Net>, ResMut<Ids>),
    mut commands: Commands,
) {
    let Net { service, halves, originals, .. } = net.into_inner();
    for (entity, &NetId(id), _) in &having {
        if halves.server.values(id, T::ID).is_none() {
            commands.entity(entity).remove::<T>();
        }
    }
    let Ok(mut step) = halves.inputs.step(unlocked(service), &mut halves.server) else { return };
    let visited = step.each_entity(T::ID, |step, id| {
        let Some(server) = step.server() else { return Ok(()) };
        let Some((component, prefab)) = server.get::<T>(id).zip(server.prefab(id)) else {
            return Ok(());
        };
        let entity = originals.get(id).copied().unwrap_or_else(|| {
            let mut spawned = commands.spawn((Replicate(prefab), NetId(id)));
            server.owner(id).map(|client| spawned.insert(Owner::new(client)));
            originals.insert(id, spawned.id());
            ids.0.insert(spawned.id(), id);
            spawned.id()
        });
        match having.get_mut(entity) {
            Ok((_, _, mut held)) => _ = held.set_if_neq(component),
            Err(_) => _ = commands.entity(entity).insert(component),
        }
        match (server.pose(id).map(NetPose::from), net_poses.get_mut(entity)) {
            (Some(net_pose), Ok(mut held)) => _ = held.set_if_neq(net_pose),
            (Some(net_pose), Err(_)) => _ = commands.entity(entity).insert(net_pose),
            (None, _) => {}
        }
        Ok(())
    });
    visited.expect("the component is predicted");
}
