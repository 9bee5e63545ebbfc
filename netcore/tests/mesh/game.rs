//! A small game: cars that bounce round a square, players who walk and jump, and a bus.

use std::collections::BTreeMap;

use netcore::mesh::{Atlas, Bounds, Cabin, MeshConfig, MeshEvent, MeshKey, PrivateData, Worker};
use netcore::prediction::Step;
use netcore::replication::{
    Axis, ComponentId, EntityId, Motion, OwnerLeaves, Pose, Prefab, PrefabId, Registry, Replicated,
    ReplicationError,
};
use netcore::{ClientId, Message, Protocol, Wire};

pub(crate) const SIDE_M: f32 = 200.0;
pub(crate) const TICK_S: f32 = 0.05;
pub(crate) const SECRET: [u8; 32] = [9; 32];

pub(crate) const CAR: PrefabId = PrefabId::new(1);
pub(crate) const PLAYER: PrefabId = PrefabId::new(2);
pub(crate) const BUS: PrefabId = PrefabId::new(3);
pub(crate) const PASSENGER: PrefabId = PrefabId::new(4);
pub(crate) const SCOREBOARD: PrefabId = PrefabId::new(5);
pub(crate) const BALL: PrefabId = PrefabId::new(6);
pub(crate) const DRONE: PrefabId = PrefabId::new(7);

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 1)]
pub(crate) struct Paint(pub u32);

#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(id = 2, input)]
pub(crate) struct Stick {
    pub(crate) push: [i8; 2],
    #[replicated(press)]
    pub(crate) jump: bool,
    #[replicated(press)]
    pub(crate) throw: bool,
    /// How many jumps the player has asked for so far.
    pub(crate) presses: u16,
}

#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(id = 3, predicted)]
pub(crate) struct Walker {
    #[replicated(predictors_only)]
    pub(crate) place: [f32; 2],
    pub(crate) jumps: u16,
    pub(crate) throws: u16,
}

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 4, predicted)]
pub(crate) struct Flight {
    pub(crate) place: [f32; 2],
    pub(crate) ticks_left: u8,
}

#[derive(Replicated, Clone, Debug, PartialEq)]
#[replicated(id = 5)]
pub(crate) struct Tow {
    pub(crate) target: Option<EntityId>,
    #[replicated(max_bytes = 60_000)]
    pub(crate) note: String,
}

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 6, owner_authoritative)]
pub(crate) struct Hat(pub u8);

#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[message(id = 1, to_server)]
pub(crate) struct Poke(pub u32);

#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[message(id = 2, to_client)]
pub(crate) struct Honk(pub u32);

/// What only an entity's authority knows.
#[derive(Wire, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Course {
    pub(crate) velocity_m_s: [f32; 2],
    /// How many ticks it has been moved in.
    pub(crate) steps: u32,
}

pub(crate) const COURSE: ComponentId = ComponentId::game(100);

pub(crate) fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add::<Paint>().unwrap().add::<Stick>().unwrap().add::<Walker>().unwrap();
    registry.add::<Flight>().unwrap().add::<Tow>().unwrap().add::<Hat>().unwrap();
    let mut drone = Prefab::new(DRONE, "drone").with_motion(Motion::Full);
    (drone.owner_moves, drone.owner_leaves) = (true, OwnerLeaves::Release);
    let plain =
        [(CAR, "car"), (PLAYER, "player"), (BUS, "bus"), (PASSENGER, "passenger"), (BALL, "ball")];
    let scoreboard = Prefab::new(SCOREBOARD, "scoreboard").with_motion(Motion::None);
    for prefab in
        plain.map(|(id, name)| Prefab::new(id, name)).into_iter().chain([drone, scoreboard])
    {
        registry.add_prefab(prefab).unwrap();
    }
    registry
}

pub(crate) fn protocol() -> Protocol {
    let mut protocol = Protocol::new();
    protocol.add::<Poke>().unwrap().add::<Honk>().unwrap();
    protocol
}

/// The square, cut into `cells` along x and z.
pub(crate) fn config(cells: [u32; 2]) -> MeshConfig {
    let mut atlas = Atlas::grid([0.0; 2], [SIDE_M; 2], cells, Axis::Y).unwrap();
    atlas
        .add_cabin(Cabin::new(
            BUS,
            Bounds::new([-2.0, -1.0, -6.0], [2.0, 3.0, 6.0]),
            [PASSENGER, PLAYER],
        ))
        .unwrap();
    let mut config = MeshConfig::new(MeshKey::from_bytes(SECRET), atlas, registry());
    (config.protocol, config.balance_interval) = (protocol(), None);
    config
}

pub(crate) fn at(x: f32, z: f32) -> Pose {
    Pose::with_yaw([x, 0.0, z], 0.0)
}

/// The step that workers and clients share. Returns each player's input.
pub(crate) fn simulate(step: &mut Step<'_>) -> Result<Vec<(EntityId, Stick)>, ReplicationError> {
    let mut sticks = Vec::new();
    step.each(|step, ball, flight: &mut Flight| {
        (flight.place[0], flight.ticks_left) =
            (flight.place[0] + 1.0, flight.ticks_left.saturating_sub(1));
        match flight.ticks_left {
            0 => step.despawn(ball),
            _ => step.set_pose(ball, at(flight.place[0], flight.place[1])),
        }
    })?;
    step.each(|step, player, walker: &mut Walker| {
        let stick: Stick = step.input(player).unwrap_or_default();
        for (place, push) in walker.place.iter_mut().zip(stick.push) {
            *place = (*place + f32::from(push) * TICK_S).rem_euclid(SIDE_M);
        }
        walker.jumps += u16::from(stick.jump);
        sticks.push((player, stick));
        if stick.throw {
            walker.throws += 1;
            let ball = step.spawn(BALL, player, walker.throws)?;
            step.set(ball, &Flight { place: walker.place, ticks_left: 40 })?;
            step.set_pose(ball, at(walker.place[0], walker.place[1]))?;
        }
        step.set_pose(player, at(walker.place[0], walker.place[1]))
    })?;
    Ok(sticks)
}

/// The game's own state on one worker.
#[derive(Debug, Default)]
pub(crate) struct Garage {
    pub(crate) courses: BTreeMap<EntityId, Course>,
    /// Every player that it has seen jump, once for each jump.
    pub(crate) jumps: Vec<EntityId>,
    /// Those of the latest step.
    pub(crate) sticks: Vec<(EntityId, Stick)>,
    pub(crate) spawned: Vec<EntityId>,
}

impl Garage {
    pub(crate) fn spawn(
        &mut self,
        worker: &mut Worker,
        prefab: PrefabId,
        pose: Pose,
        velocity_m_s: [f32; 2],
    ) -> EntityId {
        let entity = worker.world_mut().spawn(prefab).unwrap();
        worker.world_mut().set_pose(entity, pose).unwrap();
        self.courses.insert(entity, Course { velocity_m_s, steps: 0 });
        self.spawned.push(entity);
        entity
    }

    pub(crate) fn hear(&mut self, worker: &mut Worker, event: &MeshEvent) {
        match *event {
            MeshEvent::Gained { entity, .. } => {
                self.courses
                    .extend(worker.private(entity, COURSE).map(|course| (entity, course.unwrap())));
            }
            MeshEvent::HandedOver { entity, .. } => drop(self.courses.remove(&entity)),
            MeshEvent::Expelled => self.courses.clear(),
            MeshEvent::Greet(client) => self.greet(worker, client),
            _ => {}
        }
    }

    /// A client that joins with two bytes gets a player at that place.
    fn greet(&mut self, worker: &mut Worker, client: ClientId) {
        let Some(&[x, z]) = worker.client(client).map(|client| &client.join_data[..]) else {
            return;
        };
        let (prediction, world) = worker.prediction_mut();
        let player = world.spawn(PLAYER).unwrap();
        world.set(player, &Walker { place: [x.into(), z.into()], ..Walker::default() }).unwrap();
        world.set_player(player, client).unwrap();
        prediction.set_control(world, client, Some(player)).unwrap();
        self.spawned.push(player);
    }

    pub(crate) fn step(&mut self, worker: &mut Worker) {
        self.sticks = simulate(&mut worker.step().unwrap()).unwrap();
        self.jumps
            .extend(self.sticks.iter().filter(|(_, stick)| stick.jump).map(|&(player, _)| player));
        self.courses.retain(|&entity, course| {
            let Some(mut pose) = worker.world().pose(entity) else { return false };
            let is_free = worker.world().parent(entity).is_none();
            for (axis, velocity) in [0, 2].into_iter().zip(&mut course.velocity_m_s) {
                pose.position[axis] += *velocity * TICK_S;
                if is_free && !(0.0..SIDE_M).contains(&pose.position[axis]) {
                    *velocity = velocity.copysign(SIDE_M / 2.0 - pose.position[axis]);
                }
            }
            course.steps += 1;
            worker.world_mut().set_pose(entity, pose).unwrap();
            true
        });
    }

    pub(crate) fn save(&self, entity: EntityId, data: &mut PrivateData) {
        if let Some(course) = self.courses.get(&entity) {
            data.put(COURSE, course).unwrap();
        }
    }
}
