//! A small game: runners who tap and shoot, and a lift that everybody predicts.

use netcore::Tick;
use netcore::prediction::Step;
use netcore::replication::{
    EntityId, Pose, Prefab, PrefabId, Registry, Replicated, ReplicationError,
};
use netcore::time::TickTime;
use netcore::wire::Angle16;
use netcore_test_support::Dice;

pub(crate) const RUNNER: PrefabId = PrefabId::new(1);
pub(crate) const BULLET: PrefabId = PrefabId::new(2);
pub(crate) const ROCKET: PrefabId = PrefabId::new(3);
pub(crate) const LIFT: PrefabId = PrefabId::new(4);
pub(crate) const HAT: PrefabId = PrefabId::new(5);

pub(crate) const BLINK_M: f32 = 2.0;

pub(crate) type Outcome = Result<(), ReplicationError>;

#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(id = 1, input)]
pub(crate) struct Stick {
    /// In metres a second.
    pub push: [i8; 2],
    pub yaw: Angle16,
    pub pitch: Angle16,
    #[replicated(press)]
    pub tap: bool,
    #[replicated(press)]
    pub fire: bool,
    #[replicated(press)]
    pub blink: bool,
}

#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(id = 2, predicted)]
pub(crate) struct Body {
    #[replicated(min = -4000, max = 4000, precision = 0.001, predictors_only)]
    pub place: [f32; 2],
    pub yaw: Angle16,
    pub taps: u16,
    pub shots: u16,
    pub last_shot: Option<EntityId>,
    pub is_jammed: bool,
    pub has_rockets: bool,
    pub is_seated: bool,
    /// How many ticks its shots last.
    pub range: u16,
}

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 3, predicted)]
pub(crate) struct Flight {
    pub x: f32,
    pub ticks_left: u16,
}

#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(id = 4, predicted)]
pub(crate) struct Winch {
    pub turns: u32,
    #[replicated(predictors_only)]
    pub strain: u32,
    #[replicated(owner_only)]
    pub key: u32,
    #[replicated(others_only)]
    pub rumour: u32,
}

#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(id = 5, predicted)]
pub(crate) struct Gauges {
    #[replicated(tolerance = 0.5)]
    pub heat: f32,
    #[replicated(tolerance = 2)]
    pub fuel: u8,
    #[replicated(tolerance = 10)]
    pub needle: Angle16,
    pub exact: f32,
}

#[derive(Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 6)]
pub(crate) struct Health(pub u8);

/// What one step did for one body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub tick: Tick,
    pub entity: EntityId,
    pub stick: Option<Stick>,
    pub view_time: Option<TickTime>,
    pub is_replay: bool,
    pub body: Body,
}

impl Stick {
    pub(crate) fn pushing(x: i8) -> Self {
        Self { push: [x, 0], ..Self::default() }
    }

    /// Other than it was in every field that is not a press, with the view turned as by a mouse.
    pub(crate) fn wiggle(&mut self, dice: &mut Dice) {
        self.push = self.push.map(|push| (push + 6 + dice.below(10) as i8) % 11 - 5);
        for angle in [&mut self.yaw, &mut self.pitch] {
            *angle = Angle16::from_degrees(angle.to_degrees() + dice.within(5.0));
        }
    }
}

pub(crate) fn registry() -> Registry {
    let mut lift = Prefab::new(LIFT, "lift");
    lift.predicted_by_all = true;
    let mut registry = Registry::new();
    registry.add::<Stick>().unwrap().add::<Body>().unwrap().add::<Flight>().unwrap();
    registry.add::<Winch>().unwrap().add::<Gauges>().unwrap().add::<Health>().unwrap();
    for (id, name) in [(RUNNER, "runner"), (BULLET, "bullet"), (ROCKET, "rocket"), (HAT, "hat")] {
        registry.add_prefab(Prefab::new(id, name)).unwrap();
    }
    registry.add_prefab(lift).unwrap();
    registry
}

/// On the first axis.
pub(crate) fn at(x: f32) -> Pose {
    Pose::with_yaw([x, 0.0, 0.0], 0.0)
}

pub(crate) fn simulate(step: &mut Step<'_>, turns: &mut Vec<Turn>) -> Outcome {
    step.each(|step, entity, body: &mut Body| {
        let (stick, view_time) = (step.input(entity), step.view_time(entity));
        run(step, entity, body, stick.unwrap_or_default())?;
        let (tick, is_replay) = (step.tick(), step.is_replay());
        turns.push(Turn { tick, entity, stick, view_time, is_replay, body: *body });
        Ok(())
    })?;
    step.each(|step, entity, flight: &mut Flight| {
        if flight.ticks_left == 0 {
            return step.despawn(entity);
        }
        (flight.x, flight.ticks_left) = (flight.x + 30.0 * step.seconds(), flight.ticks_left - 1);
        step.set_pose(entity, at(flight.x))
    })?;
    step.each(|step, entity, winch: &mut Winch| {
        winch.turns += 1;
        step.set_pose(entity, at(winch.turns as f32 * step.seconds()))
    })
}

fn run(step: &mut Step<'_>, entity: EntityId, body: &mut Body, stick: Stick) -> Outcome {
    for (place, push) in body.place.iter_mut().zip(stick.push) {
        *place += f32::from(push) * step.seconds();
    }
    (body.yaw, body.taps) = (stick.yaw, body.taps + u16::from(stick.tap));
    body.place[0] += if stick.blink { BLINK_M } else { 0.0 };
    if stick.fire && !body.is_jammed {
        let shot =
            step.spawn(if body.has_rockets { ROCKET } else { BULLET }, entity, body.shots)?;
        step.set(shot, &Flight { x: body.place[0], ticks_left: body.range })?;
        (body.shots, body.last_shot) = (body.shots + 1, Some(shot));
    }
    let pose = Pose::with_yaw([body.place[0], 0.0, body.place[1]], body.yaw.to_degrees());
    match (body.is_seated, stick.blink) {
        (true, _) => Ok(()),
        (false, true) => step.teleport(entity, pose),
        (false, false) => step.set_pose(entity, pose),
    }
}
