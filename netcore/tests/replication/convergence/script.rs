//! A game that does things at random, and its own account of who should see what.

use std::collections::BTreeMap;

use netcore::ClientId;
use netcore::replication::{
    ComponentId, EntityId, Pose, PrefabId, Relevance, ReplicationError, ReplicationServer, RoomId,
    Value, Viewpoint, Visibility,
};
use netcore_test_support::Dice;

use super::schemas::{Component, PREFABS, random_value};
use crate::rig::distance;

#[derive(Default)]
pub(super) struct Script {
    pub components: Vec<Component>,
    pub clients: Vec<ClientId>,
    values: BTreeMap<(EntityId, ComponentId), Vec<Value<'static>>>,
    velocities: BTreeMap<EntityId, [f32; 3]>,
    relevances: BTreeMap<EntityId, Relevance>,
    visibilities: BTreeMap<(EntityId, ClientId), Visibility>,
    views: BTreeMap<ClientId, ([f32; 3], f32)>,
}

fn random_pose(dice: &mut Dice) -> Pose {
    let position = std::array::from_fn(|_| dice.within(60.0));
    if dice.chance(0.5) {
        Pose::with_yaw(position, dice.within(720.0))
    } else {
        Pose::with_quaternion(position, std::array::from_fn(|_| dice.within(1.0)))
    }
}

/// The script does not know which of its wishes break a rule.
fn unless_invalid<T>(outcome: Result<T, ReplicationError>) {
    use ReplicationError::{Invalid, NoMotion};
    assert!(matches!(outcome, Ok(_) | Err(Invalid(_) | NoMotion(_))));
}

impl Script {
    pub(super) fn new(components: Vec<Component>) -> Self {
        Self { components, ..Self::default() }
    }

    /// Keeps to the entities and the clients that are still there.
    pub(super) fn forget_the_gone(
        &mut self,
        server: &ReplicationServer,
        clients: impl Iterator<Item = ClientId>,
    ) {
        self.clients = clients.collect();
        self.values.retain(|&(entity, _), _| server.is_spawned(entity));
        self.velocities.retain(|&entity, _| server.is_spawned(entity));
        self.relevances.retain(|&entity, _| server.is_spawned(entity));
        self.visibilities.retain(|(entity, client), _| {
            server.is_spawned(*entity) && self.clients.contains(client)
        });
        self.views.retain(|client, _| self.clients.contains(client));
    }

    pub(super) fn act(&mut self, dice: &mut Dice, server: &mut ReplicationServer) {
        let (entities, client) = (Vec::from_iter(server.entities()), dice.pick(&self.clients));
        let room = RoomId::new(dice.pick(&[0, 0, 0, u32::MAX]));
        if entities.len() < 3 || (entities.len() < 40 && dice.chance(0.12)) {
            let prefab = PrefabId::new(dice.below(PREFABS.into()) as u16 * 999);
            let placed = server.bind(prefab, room, dice.pick(&[0, 7, u64::MAX]));
            let entity = placed.or_else(|_| server.spawn(prefab)).unwrap();
            return unless_invalid(server.set_pose(entity, random_pose(dice)));
        }
        // A few entities get most of the changes, so that those overlap in flight.
        let entity =
            dice.pick(&entities[..if entities.len() % 2 == 0 { 3 } else { entities.len() }]);
        let (component, fields) = &self.components[dice.below(self.components.len())];
        match dice.below(100) {
            0..5 => server.despawn(entity).unwrap(),
            5..10 => _ = server.remove(entity, *component).unwrap(),
            10..15 => server.set_owner(entity, dice.chance(0.7).then_some(client)).unwrap(),
            15..19 => unless_invalid(
                server.set_parent(entity, dice.chance(0.7).then(|| dice.pick(&entities))),
            ),
            19..22 => unless_invalid(server.set_room(entity, room)),
            22 => server.set_client_room(client, room).unwrap(),
            23 => server.resend(client).unwrap(),
            24..32 => {
                let visibility =
                    dice.pick(&[Visibility::Usual, Visibility::Shown, Visibility::Hidden]);
                server.set_visibility(entity, client, visibility).unwrap();
                self.visibilities.insert((entity, client), visibility);
            }
            32..34 => {
                let relevance =
                    dice.pick(&[Relevance::Nearby, Relevance::Always, Relevance::Private]);
                server.set_relevance(entity, relevance).unwrap();
                self.relevances.insert(entity, relevance);
            }
            34..36 => {
                let view = (random_pose(dice).position, dice.pick(&[40.0, 90.0, f32::INFINITY]));
                server.set_viewpoints(client, &[Viewpoint::new(view.0, view.1)]).unwrap();
                self.views.insert(client, view);
            }
            36..40 => unless_invalid(server.teleport(entity, random_pose(dice))),
            40..43 => unless_invalid(server.set_pose(entity, random_pose(dice))),
            43..55 => {
                let speed = dice.pick(&[0.0, 0.02, 1.0]);
                self.velocities.insert(entity, std::array::from_fn(|_| dice.within(speed)));
            }
            _ => {
                let values = self.values.entry((entity, *component)).or_insert_with(|| {
                    fields.iter().map(|&(kind, _)| random_value(dice, kind, &entities)).collect()
                });
                for _ in 0..fields.len().min(1 + dice.below(2)) {
                    let field = dice.below(fields.len());
                    values[field] = random_value(dice, fields[field].0, &entities);
                }
                server.set_values(entity, *component, values).unwrap();
            }
        }
    }

    /// Moves everything on by a tick.
    pub(super) fn advance(&mut self, dice: &mut Dice, server: &mut ReplicationServer) {
        for (&entity, velocity) in &mut self.velocities {
            let Some(mut pose) = server.pose(entity) else { continue };
            for (position, speed) in pose.position.iter_mut().zip(velocity) {
                *speed *= 1.0 + dice.within(0.1);
                *position += *speed;
            }
            server.set_pose(entity, pose).unwrap();
        }
    }

    /// None at the edge of a view, where it depends on the past.
    pub(super) fn must_see(
        &self,
        server: &ReplicationServer,
        client: ClientId,
        entity: EntityId,
    ) -> Option<bool> {
        if server.room(entity) != server.client_room(client) {
            return Some(false);
        }
        let root = std::iter::successors(Some(entity), |&child| server.parent(child)).last()?;
        let view = self.views.get(&client).zip(server.pose(root));
        match (self.visibilities.get(&(entity, client)), self.relevances.get(&entity), view) {
            _ if server.owner(entity) == Some(client) => Some(true),
            (Some(Visibility::Shown), ..) => Some(true),
            (Some(Visibility::Hidden), ..) | (_, Some(Relevance::Private), _) => Some(false),
            (_, Some(Relevance::Always), _) | (.., None) => Some(true),
            (.., Some((&(centre, radius_m), pose))) => {
                let share = distance(centre, pose.position) / radius_m;
                (!(0.999..1.051).contains(&share)).then_some(share < 1.0)
            }
        }
    }
}
