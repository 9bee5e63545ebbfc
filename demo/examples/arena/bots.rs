//! Who plays, and how. A bot gives the same input whether a client runs it or the server does.

use fastrand::Rng;
use netcore::character::{Character, EyeRay, Footing, WalkInput};
use netcore::replication::Pose;
use netcore::wire::Angle16;

use crate::level::{self, FAIR_M, PIT_M, RANGE_M};
use crate::rules::{Buttons, CHEST_HEIGHT_M, EYE_HEIGHT_M};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// Stands, and shoots at the centre of its rival as that is displayed.
    Marksman,
    /// Strafes at full speed, and reverses at random. It cannot die.
    Target,
    /// Roams and jumps in third person, within this far of the turntable's middle.
    Skater { reach_m: f32 },
    /// Fights with rockets and grenades, dies, watches and comes back. It also tries to cheat.
    Brawler,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub(crate) role: Role,
    /// If not, the server drives it.
    pub(crate) has_client: bool,
    pub(crate) start: [f32; 3],
    /// The place in the cast of the one that it aims at.
    pub(crate) rival: Option<usize>,
}

/// The first four are the shooting range.
pub(crate) const CAST: [Part; 9] = [
    client(Role::Marksman, [RANGE_M - 7.5, 0.0, -10.0], Some(2)),
    client(Role::Marksman, [RANGE_M + 7.5, 0.0, -10.0], Some(3)),
    client(Role::Target, [RANGE_M - 7.5, 0.0, 10.0], None),
    Part { has_client: false, ..client(Role::Target, [RANGE_M + 7.5, 0.0, 10.0], None) },
    client(Role::Skater { reach_m: 5.0 }, [FAIR_M + 4.0, 0.0, 0.0], None),
    client(Role::Skater { reach_m: 14.0 }, [FAIR_M - 12.0, 0.0, 0.0], None),
    client(Role::Brawler, [PIT_M - 6.0, 0.0, -6.0], Some(7)),
    client(Role::Brawler, [PIT_M + 6.0, 0.0, -6.0], Some(8)),
    Part { has_client: false, ..client(Role::Brawler, [PIT_M, 0.0, 6.0], Some(6)) },
];

const fn client(role: Role, start: [f32; 3], rival: Option<usize>) -> Part {
    Part { role, has_client: true, start, rival }
}

/// What a bot knows when it decides.
pub(crate) struct Senses {
    pub(crate) body: Character,
    pub(crate) footing: Footing,
    pub(crate) rival: Option<Pose>,
    /// Presses are made only while the match is on.
    pub(crate) may_press: bool,
}

pub(crate) struct Bot {
    pub(crate) part: Part,
    dice: Rng,
    input: WalkInput,
    frames_to_turn: u32,
    frames_to_shoot: u32,
    pan_degrees: f32,
}

impl Bot {
    pub(crate) fn new(part: Part, seed: u64) -> Self {
        let (dice, input) = (Rng::with_seed(seed), WalkInput::default());
        Self { part, dice, input, frames_to_turn: 0, frames_to_shoot: 0, pan_degrees: 0.0 }
    }

    /// One frame's input.
    pub(crate) fn decide(&mut self, senses: &Senses) -> (WalkInput, Buttons) {
        let is_turning = count_down(&mut self.frames_to_turn, || self.dice.u32(15..75));
        let (mut buttons, mut jump) = (Buttons::default(), false);
        match self.part.role {
            Role::Marksman => {
                let is_due = count_down(&mut self.frames_to_shoot, || self.dice.u32(4..12));
                buttons.shoot = self.aim(senses) && is_due;
            }
            Role::Target => self.strafe(senses, is_turning),
            Role::Skater { reach_m } => {
                if is_turning {
                    self.pan_degrees = self.dice.f32() * 6.0 - 3.0;
                }
                let yaw_degrees = self.input.camera_yaw.to_degrees() + self.pan_degrees;
                self.input.camera_yaw = Angle16::from_degrees(yaw_degrees);
                self.input.camera_pitch =
                    Angle16::from_degrees(yaw_degrees.to_radians().sin() * 30.0);
                self.roam(senses, is_turning, reach_m);
                jump = senses.body.is_grounded && self.once_in(60);
            }
            Role::Brawler => {
                self.aim(senses);
                self.roam(senses, is_turning, 9.0);
                (buttons.launch, buttons.throw) = (self.once_in(40), self.once_in(200));
                // It has no rifle.
                buttons.shoot = self.once_in(600);
            }
        }
        match senses.may_press {
            true => (WalkInput { jump, ..self.input }, buttons),
            false => (self.input, Buttons::default()),
        }
    }

    /// Returns whether there is anyone to aim at.
    fn aim(&mut self, senses: &Senses) -> bool {
        let Some(Pose { position: [x, y, z], .. }) = senses.rival else { return false };
        let eye = senses.body.eye_ray(EYE_HEIGHT_M).origin;
        let ray = EyeRay::towards(eye, [x, y + CHEST_HEIGHT_M, z]);
        (self.input.camera_yaw, self.input.camera_pitch) = (ray.yaw, ray.pitch);
        true
    }

    fn strafe(&mut self, senses: &Senses, is_turning: bool) {
        let strayed_m = senses.body.position[0] - self.part.start[0];
        if strayed_m.abs() > 5.0 {
            self.input.right = -strayed_m.signum();
        } else if is_turning {
            self.input.right = -self.input.right.signum();
        }
    }

    fn roam(&mut self, senses: &Senses, is_turning: bool, reach_m: f32) {
        let (feet, middle) = (senses.body.position, level::middle(senses.body.position));
        if (feet[0] - middle[0]).hypot(feet[2] - middle[2]) > reach_m {
            let camera = senses.footing.steer(&self.input).camera_yaw;
            let home_radians = EyeRay::towards(feet, middle).yaw.to_radians() - camera.to_radians();
            (self.input.right, self.input.forward) = home_radians.sin_cos();
        } else if is_turning {
            let push = if self.once_in(5) { 0.0 } else { 1.0 };
            let (right, forward) = (self.dice.f32() * std::f32::consts::TAU).sin_cos();
            (self.input.right, self.input.forward) = (right * push, forward * push);
        }
    }

    fn once_in(&mut self, frames: u32) -> bool {
        self.dice.u32(..frames) == 0
    }
}

/// Returns whether the count has run out, and if so starts it again.
fn count_down(frames: &mut u32, restart: impl FnOnce() -> u32) -> bool {
    let has_run_out = *frames == 0;
    *frames = frames.checked_sub(1).unwrap_or_else(restart);
    has_run_out
}
