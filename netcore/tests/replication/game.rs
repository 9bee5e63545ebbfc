//! The components, prefabs and messages that most tests play with.

use netcore::replication::{
    EntityId, Motion, OwnerLeaves, Pose, Prefab, PrefabId, Registry, Relevance, Replicated,
    ReplicationServer,
};
use netcore::{Message, Protocol};

pub(crate) const CAR: PrefabId = PrefabId::new(1);
pub(crate) const DRONE: PrefabId = PrefabId::new(2);
pub(crate) const SCORE: PrefabId = PrefabId::new(3);
/// Its owner moves it, and it outlives its owner.
pub(crate) const BALL: PrefabId = PrefabId::new(4);
pub(crate) const BOSS: PrefabId = PrefabId::new(5);

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 1)]
pub(crate) struct Health(pub u32);

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 2)]
pub(crate) struct Lights {
    pub brake: bool,
    pub beam: bool,
}

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 3)]
pub(crate) struct Target(pub Option<EntityId>);

#[derive(Replicated, Clone, Debug, PartialEq)]
#[replicated(id = 4)]
pub(crate) struct Story(#[replicated(max_bytes = 65_536)] pub String);

#[derive(Replicated, Clone, Debug, PartialEq)]
#[replicated(id = 5)]
pub(crate) struct Hand {
    pub count: u8,
    #[replicated(owner_only)]
    pub cards: String,
    #[replicated(others_only)]
    pub rumour: String,
}

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 6, owner_authoritative)]
pub(crate) struct Paint(#[replicated(min = 0, max = 9)] pub u8);

#[derive(Message, Debug, PartialEq)]
#[message(id = 1, to_client)]
pub(crate) struct Honk(pub u32);

#[derive(Message, Debug, PartialEq)]
#[message(id = 2, to_server)]
pub(crate) struct Open(pub u32);

#[derive(Message, Debug, PartialEq)]
#[message(id = 3)]
pub(crate) struct Speech<'a>(#[wire(max_len = 100_000)] pub &'a [u8]);

pub(crate) fn protocol() -> Protocol {
    let mut protocol = Protocol::new();
    protocol.add::<Honk>().unwrap().add::<Open>().unwrap().add::<Speech>().unwrap();
    protocol
}

pub(crate) fn registry() -> Registry {
    let mut ball = Prefab::new(BALL, "ball");
    (ball.owner_moves, ball.owner_leaves, ball.repeats_motion) = (true, OwnerLeaves::Release, true);
    let mut boss = Prefab::new(BOSS, "boss");
    (boss.relevance, boss.priority) = (Relevance::Always, 100.0);
    let drone = Prefab::new(DRONE, "drone").with_motion(Motion::Full);
    let score = Prefab::new(SCORE, "score").with_motion(Motion::None);

    let mut registry = Registry::new();
    registry.add::<Health>().unwrap().add::<Lights>().unwrap().add::<Target>().unwrap();
    registry.add::<Story>().unwrap().add::<Hand>().unwrap().add::<Paint>().unwrap();
    for prefab in [Prefab::new(CAR, "car"), drone, score, ball, boss] {
        registry.add_prefab(prefab).unwrap();
    }
    registry
}

/// On the first axis.
pub(crate) fn at(x: f32) -> Pose {
    Pose::with_yaw([x, 0.0, 0.0], 0.0)
}

pub(crate) fn spawn_at(server: &mut ReplicationServer, prefab: PrefabId, x: f32) -> EntityId {
    let entity = server.spawn(prefab).unwrap();
    server.set_pose(entity, at(x)).unwrap();
    entity
}

/// Round a circle of its own, so that it changes course about every twentieth tick.
pub(crate) fn circling(number: usize, tick: u32) -> Pose {
    let angle = number as f32 + tick as f32 * 0.005;
    let [x, z] = [number % 71, number / 71].map(|place| place as f32 * 20.0);
    Pose::with_yaw([x + 20.0 * angle.cos(), 0.0, z + 20.0 * angle.sin()], angle.to_degrees())
}

/// What names an entity in the stream.
pub(crate) fn handle(entity: EntityId) -> u64 {
    entity.to_bits() % (1 << 20)
}
