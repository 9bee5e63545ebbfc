//! What the city asks of the engine.

use std::ffi::c_void;

use netcore::ClientId;
use netcore::character::{Contact, Gait};
use netcore::city::{
    Chassis, DrivingAuthority, FlatGround, Physics, Player, RefusalReason, Rules, Seat, VehicleId,
    VehicleInput,
};
use netcore::prediction::Step;
use netcore::replication::{EntityId, Pose, PrefabId, ReplicationError, ReplicationServer};

use super::mirror::Mirror;
use super::{NcPlayer, NcVehicleInput};
use crate::arguments::{config, inputs, outputs, tagged_structs};
use crate::prediction::Tools;
use crate::status::guard;
use crate::{NcCollisionQuery, NcGait, NcPose, NcStatus, NcStep};

/// What a rule returns in place of an `NC_REFUSAL_`, to let the player go ahead.
pub const NC_ALLOWED: i32 = -1;

/// The state of a vehicle that a player drives.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcChassis {
    /// Which vehicle. A step cannot change it.
    pub vehicle: u32,
    /// The game's number for its model. A step cannot change it.
    pub model: u16,
    /// In metres.
    pub position: [f32; 3],
    /// In metres a second.
    pub velocity: [f32; 3],
    /// Its heading.
    pub yaw_degrees: f32,
    /// Clockwise.
    pub yaw_rate_degrees_s: f32,
}

impl NcChassis {
    fn of(core: &Chassis) -> Self {
        let &Chassis { vehicle, model, position, velocity, yaw, yaw_rate_degrees_s, .. } = core;
        Self {
            vehicle: vehicle.0,
            model,
            position,
            velocity,
            yaw_degrees: yaw.to_degrees(),
            yaw_rate_degrees_s,
        }
    }

    fn move_core(&self, core: &mut Chassis) {
        (core.position, core.velocity) = (self.position, self.velocity);
        core.yaw = netcore::wire::Angle16::from_degrees(self.yaw_degrees);
        core.yaw_rate_degrees_s = self.yaw_rate_degrees_s;
    }
}

/// How players move, and what only the server decides. Whatever is null is as in a flat, empty world.
///
/// The server and each client must give the same answers up to `step`; a client is asked no more.
/// The callbacks run within a call on the service, so they cannot make one.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcCityRules {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// How characters walk.
    pub gait: *const NcGait,
    /// Changes that for one character.
    pub adjust_gait:
        Option<unsafe extern "C" fn(user: *mut c_void, character: u64, gait: *mut NcGait)>,
    /// Moves a character's feet.
    pub slide: NcCollisionQuery,
    /// Drives a player's vehicle for one step. Throttle and steering run from -127 to 127.
    pub drive: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            chassis: *mut NcChassis,
            input: *const NcVehicleInput,
            seconds: f32,
        ),
    >,
    /// Steps whatever else the game predicts, before the players move. The step lasts for this call.
    pub step: Option<unsafe extern "C" fn(user: *mut c_void, step: *const NcStep)>,
    /// Returns the prefab for a ready client's player, or less than 0 for none. It may change `place`.
    pub spawn_player:
        Option<unsafe extern "C" fn(user: *mut c_void, client: u64, place: *mut NcPose) -> i32>,
    /// How many seats a model has, with the driver's.
    pub seat_count: Option<unsafe extern "C" fn(user: *mut c_void, model: u16) -> u8>,
    /// The last check on a request to get in. It returns `NC_ALLOWED` or a refusal.
    pub may_enter: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            player: *const NcPlayer,
            vehicle: u32,
            seat: u8,
        ) -> i32,
    >,
    /// Returns 0 if the server moves the vehicle, or a speed limit if this driver's own physics does.
    pub driver_speed_limit_m_s: Option<
        unsafe extern "C" fn(user: *mut c_void, player: *const NcPlayer, vehicle: u32) -> f32,
    >,
    /// May change the three floats where a player would get out. It returns `NC_ALLOWED` or a refusal.
    pub exit_position: Option<
        unsafe extern "C" fn(user: *mut c_void, player: *const NcPlayer, position: *mut f32) -> i32,
    >,
}

tagged_structs!(NcCityRules..=exit_position;);

pub(super) struct Engine<'a> {
    rules: NcCityRules,
    gait: NcGait,
    tools: Tools<'a>,
}

impl<'a> Engine<'a> {
    pub(super) unsafe fn new(
        rules: *const NcCityRules,
        tools: Tools<'a>,
    ) -> crate::status::Result<Self> {
        let rules = config(rules)?;
        Ok(Self { rules, gait: config(rules.gait)?, tools })
    }
}

fn verdict(code: i32) -> Result<(), RefusalReason> {
    if code < 0 { Ok(()) } else { Err(RefusalReason(code.try_into().unwrap_or_default())) }
}

#[expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each calls the game as it asked to be called"
)]
impl Physics for Engine<'_> {
    fn gait(&mut self, character: EntityId) -> Gait {
        let mut gait = self.gait;
        if let Some(adjust) = self.rules.adjust_gait {
            unsafe { adjust(self.rules.user, character.to_bits(), &raw mut gait) };
        }
        gait.to_core()
    }

    fn slide(&mut self, character: EntityId, from: [f32; 3], motion: [f32; 3]) -> Contact {
        unsafe {
            self.gait.contact(self.rules.slide, self.rules.user, character.to_bits(), from, motion)
        }
    }

    fn drive(&mut self, chassis: &mut Chassis, input: VehicleInput, seconds: f32) {
        let Some(drive) = self.rules.drive else { return chassis.roll(input, seconds) };
        let mut plain = NcChassis::of(chassis);
        unsafe { drive(self.rules.user, &raw mut plain, &input.to_c(), seconds) };
        plain.move_core(chassis);
    }

    fn step(&mut self, step: &mut Step<'_>) -> Result<(), ReplicationError> {
        if let NcCityRules { user, step: Some(callback), .. } = self.rules {
            self.tools.lend(step, |step| unsafe { callback(user, step) });
        }
        Ok(())
    }
}

#[expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each calls the game as it asked to be called"
)]
impl Rules for Engine<'_> {
    fn spawn_player(
        &mut self,
        world: &mut ReplicationServer,
        client: ClientId,
        place: &mut Pose,
    ) -> Option<EntityId> {
        let Some(choose) = self.rules.spawn_player else {
            return FlatGround.spawn_player(world, client, place);
        };
        let mut plain = NcPose::from(*place);
        let prefab = unsafe { choose(self.rules.user, client.get(), &raw mut plain) };
        *place = plain.into();
        world.spawn(PrefabId::new(prefab.try_into().ok()?)).ok()
    }

    fn seat_count(&mut self, model: u16) -> u8 {
        let count = self.rules.seat_count.map(|count| unsafe { count(self.rules.user, model) });
        count.unwrap_or_else(|| FlatGround.seat_count(model))
    }

    fn may_enter(
        &mut self,
        player: &Player,
        vehicle: VehicleId,
        seat: Seat,
    ) -> Result<(), RefusalReason> {
        let Some(check) = self.rules.may_enter else { return Ok(()) };
        verdict(unsafe { check(self.rules.user, &NcPlayer::from(*player), vehicle.0, seat.0) })
    }

    fn authority(&mut self, player: &Player, vehicle: VehicleId) -> DrivingAuthority {
        let Some(limit) = self.rules.driver_speed_limit_m_s else {
            return DrivingAuthority::Server;
        };
        match unsafe { limit(self.rules.user, &NcPlayer::from(*player), vehicle.0) } {
            max_speed_m_s if max_speed_m_s > 0.0 => DrivingAuthority::Driver { max_speed_m_s },
            _ => DrivingAuthority::Server,
        }
    }

    fn exit_position(&mut self, player: &Player) -> Result<[f32; 3], RefusalReason> {
        let mut position = FlatGround.exit_position(player)?;
        if let Some(choose) = self.rules.exit_position {
            verdict(unsafe {
                choose(self.rules.user, &NcPlayer::from(*player), position.as_mut_ptr())
            })?;
        }
        Ok(position)
    }
}

/// Drives each chassis for one step as the default rules do: as a simple car on level ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_chassis_roll(
    chassis: *mut NcChassis,
    vehicle_inputs: *const NcVehicleInput,
    count: usize,
    seconds: f32,
) -> NcStatus {
    guard(|| {
        let all = outputs(chassis, count, "chassis")?.assume_init_mut();
        for (plain, &input) in all.iter_mut().zip(inputs(vehicle_inputs, count, "vehicle_inputs")?)
        {
            let mut core = Chassis::default();
            (core.vehicle, core.model) = (VehicleId(plain.vehicle), plain.model);
            plain.move_core(&mut core);
            core.roll(Mirror::from_c(input)?, seconds);
            *plain = NcChassis::of(&core);
        }
        Ok(())
    })
}
