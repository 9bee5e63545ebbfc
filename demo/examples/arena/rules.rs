//! What the server and its clients share: the registry, and the step function.

use std::time::Duration;

use netcore::character::shooter::{
    self, Abilities, Ability, Effect, Effects, Player, Pool, Projectile, Ragdoll, Spectator,
};
use netcore::character::{Character, EyeRay, Gait, Orbit, OrbitCamera, Platform, Tilt, WalkInput};
use netcore::prediction::Step;
use netcore::replication::{
    Axis, EntityId, Motion, Pose, Prefab, PrefabId, Registry, Replicated, ReplicationError,
};

use crate::combat::Deed;
use crate::{Result, level};

type Outcome<T = ()> = std::result::Result<T, ReplicationError>;

pub(crate) const HERTZ: u32 = 60;
pub(crate) const EYE_HEIGHT_M: f32 = 1.6;
pub(crate) const CHEST_HEIGHT_M: f32 = 1.0;
pub(crate) const RIFLE_RANGE_M: f32 = 100.0;
const TURNTABLE_DEGREES_S: f32 = 40.0;

pub(crate) const PLAYER: PrefabId = PrefabId::new(1);
/// A character that is played in first person, and one that is played in third.
pub(crate) const SOLDIER: PrefabId = PrefabId::new(2);
pub(crate) const SKATER: PrefabId = PrefabId::new(3);
pub(crate) const TURNTABLE: PrefabId = PrefabId::new(4);
pub(crate) const WEAPON: PrefabId = PrefabId::new(5);
pub(crate) const ROCKET: PrefabId = PrefabId::new(6);
pub(crate) const GRENADE: PrefabId = PrefabId::new(7);
pub(crate) const CAMERA: PrefabId = PrefabId::new(8);

/// The kinds of item.
pub(crate) const RIFLE: u16 = 0;
pub(crate) const LAUNCHER: u16 = 1;

/// The kinds of effect, each with its pool.
const TRACER: u8 = 0;
pub(crate) const SPARK: u8 = 1;
pub(crate) const BLAST: u8 = 2;
pub(crate) const POOLS: [Pool; 3] = [
    Pool::new(16, Duration::from_millis(100)),
    Pool::new(16, Duration::from_millis(300)),
    Pool::new(8, Duration::from_secs(1)),
];

/// The abilities. A throw breaks off the other two.
const SHOOT: usize = 0;
const LAUNCH: usize = 1;
const THROW: usize = 2;
const ABILITIES: [Ability; 3] =
    [Ability::timed(1, 0), Ability::timed(20, 30), Ability::timed(30, 120).with_priority(1)];

/// The game's own input, beside [`WalkInput`].
#[derive(Replicated, Clone, Copy, Debug, Default)]
#[replicated(id = 1, input)]
pub(crate) struct Buttons {
    #[replicated(press)]
    pub(crate) shoot: bool,
    #[replicated(press)]
    pub(crate) launch: bool,
    #[replicated(press)]
    pub(crate) throw: bool,
}

/// Only a character that has this can die.
#[derive(Replicated)]
#[replicated(id = 2)]
pub(crate) struct Health(#[replicated(min = 0, max = 100, precision = 1)] pub(crate) f32);

/// Whom a character's bot is to aim at.
#[derive(Replicated)]
#[replicated(id = 3)]
pub(crate) struct Rival(#[replicated(owner_only)] pub(crate) Option<EntityId>);

pub(crate) fn registry() -> Result<Registry> {
    let mut registry = Registry::new();
    shooter::register(&mut registry)?.add::<Buttons>()?.add::<Health>()?.add::<Rival>()?;

    let (mut soldier, mut turntable) =
        (Prefab::new(SOLDIER, "soldier"), Prefab::new(TURNTABLE, "turntable"));
    soldier.repeats_motion = true;
    turntable.predicted_by_all = true;
    for prefab in [
        Player::prefab(PLAYER),
        soldier,
        Prefab::new(SKATER, "skater").with_motion(Motion::Full),
        turntable,
        Prefab::new(WEAPON, "weapon"),
        Prefab::new(ROCKET, "rocket").with_motion(Motion::Full),
        Prefab::new(GRENADE, "grenade"),
        Spectator::prefab(CAMERA),
    ] {
        registry.add_prefab(prefab)?;
    }
    Ok(registry)
}

/// What a step leaves to the server, since no client can predict it.
pub(crate) trait Referee {
    /// A character has done something that may hurt.
    fn note(&mut self, _by: EntityId, _deed: Deed) {}

    /// How far a rocket gets before it meets a character.
    fn intercept(&mut self, _rocket: &Projectile, _range_m: f32) -> Option<f32> {
        None
    }
}

/// A client's referee.
pub(crate) struct Nobody;

impl Referee for Nobody {}

/// One tick, for the whole world on the server, and for what it predicts on a client.
pub(crate) fn simulate(
    step: &mut Step<'_>,
    effects: &mut Effects,
    referee: &mut impl Referee,
) -> Outcome {
    Platform::move_all(step, |step, _, pose| {
        let turn_degrees = TURNTABLE_DEGREES_S * step.seconds();
        Pose::with_yaw(pose.position, pose.rotation.to_yaw_degrees(Axis::Y) + turn_degrees)
    })?;
    fly_rockets(step, effects, referee)?;
    step.each(|step, entity, character: &mut Character| {
        let is_alive = step.get::<Ragdoll>(entity).is_none();
        walk(step, entity, character, step.input(entity).filter(|_| is_alive))?;
        let buttons = step.input(entity).filter(|_| is_alive).unwrap_or_default();
        act(step, entity, character.eye_ray(EYE_HEIGHT_M), buttons, effects, referee)
    })?;
    step.each(|step, entity, camera: &mut Spectator| {
        camera.fly(step.input(entity).as_ref(), 8.0, step.seconds());
        step.set_pose(entity, camera.eye_ray().pose())
    })
}

fn walk(
    step: &mut Step<'_>,
    entity: EntityId,
    character: &mut Character,
    input: Option<WalkInput>,
) -> Outcome {
    let (camera, mut gait) = (step.get::<OrbitCamera>(entity), Gait::default());
    gait.faces_camera = camera.is_none();
    let footing = character.walk_on_platforms(
        step,
        entity,
        input.as_ref(),
        &gait,
        |step, from, motion| {
            let contact = level::slide(from, motion);
            (contact, turntable_under(step, contact.position))
        },
    )?;
    let Some(mut camera) = camera else { return step.set_pose(entity, character.pose()) };

    let (input, orbit) = (input.map(|input| footing.steer(&input)), Orbit::default());
    camera.follow(character.position, input.as_ref(), &orbit, step.seconds(), level::distance);
    step.set(entity, &camera)?;
    // A skater leans the way it goes.
    let tilt = Tilt::towards([character.velocity[0], 20.0, character.velocity[2]]);
    step.set(entity, &tilt)?;
    step.set_pose(entity, character.tilted_pose(&tilt))
}

fn turntable_under(step: &mut Step<'_>, feet: [f32; 3]) -> Option<EntityId> {
    let mut found = None;
    let search = step.each_entity(Platform::ID, |step, entity| {
        let local = step.get::<Platform>(entity).map(|platform| platform.to_local(feet));
        if local.is_some_and(|[x, _, z]| x.hypot(z) < level::TURNTABLE_RADIUS_M) {
            found = Some(entity);
        }
        Ok(())
    });
    search.ok().and(found)
}

fn act(
    step: &mut Step<'_>,
    entity: EntityId,
    eye: EyeRay,
    Buttons { shoot, launch, throw }: Buttons,
    effects: &mut Effects,
    referee: &mut impl Referee,
) -> Outcome {
    let Some(mut abilities) = step.get::<Abilities>(entity) else { return Ok(()) };
    let began = abilities.advance(&ABILITIES, [shoot, launch, throw]).began;
    let key = abilities.uses();
    match began {
        Some(SHOOT) => {
            let wall_m = level::distance(eye.origin, eye.direction(), RIFLE_RANGE_M);
            let end = eye.point_at(wall_m.unwrap_or(RIFLE_RANGE_M));
            effects.fire(step, entity, key, Effect::along(TRACER, eye.origin, end))?;
            let seen_at = step.view_time(entity).unwrap_or(step.tick().into());
            referee.note(entity, Deed::Shot { eye, seen_at, key });
        }
        Some(LAUNCH) => _ = Projectile::along(&eye, 25.0, 120).launch(step, ROCKET, entity, key)?,
        Some(THROW) => referee.note(entity, Deed::Throw { eye }),
        _ => {}
    }
    step.set(entity, &abilities)
}

fn fly_rockets(step: &mut Step<'_>, effects: &mut Effects, referee: &mut impl Referee) -> Outcome {
    Projectile::fly_all(step, |step, _, rocket, range_m| {
        let ray = rocket.ray();
        let wall_m = level::distance(ray.origin, ray.direction(), range_m);
        let Some(stop_m) = referee.intercept(rocket, wall_m.unwrap_or(range_m)).or(wall_m) else {
            return Ok(false);
        };
        if let Some(shooter) = rocket.shooter {
            // A little short, so that what it struck does not shield everyone.
            let position = ray.point_at(stop_m - 0.1);
            effects.fire(step, shooter, rocket.key, Effect::at(BLAST, position))?;
            referee.note(shooter, Deed::Burst { position });
        }
        Ok(true)
    })
}
