//! What a player does: walk, get in, drive and get out.

use super::CityClient;
use crate::character::WalkInput;
use crate::city::systems::schema::{DriveInput, Pedals};
use crate::city::{CityError, Player, Seat, VehicleExitRequest, VehicleId, VehicleSeatRequest};
use crate::service::Network;

/// An axis that has moved by no more than this has not changed, so a stick's noise costs nothing.
const DEAD_BAND: f32 = 0.01;

/// A driver's controls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// From -1, to brake or reverse, to 1.
    pub throttle: f32,
    /// From -1 for left to 1 for right.
    pub steering: f32,
    /// From 0 to 1. It is pulled once it has moved from 0.
    pub handbrake: f32,
    /// Whether the horn is held.
    pub horn: bool,
}

impl Controls {
    pub(super) fn pedals(&self) -> Pedals {
        let [throttle, steering] =
            [self.throttle, self.steering].map(|axis| (axis * 127.0).round() as i8);
        Pedals { throttle, steering, handbrake: self.handbrake > 0.0 }
    }
}

/// The local player.
impl CityClient {
    /// Sets the controls on foot, until they are set again. In a vehicle they do nothing.
    pub fn set_walking(&mut self, input: &WalkInput) -> Result<(), CityError> {
        Ok(self.own.set_input(input)?)
    }

    /// Sets the controls at the wheel, until they are set again. Anywhere else they do nothing.
    ///
    /// An axis changes once it has moved by more than 0.01. Within that of rest it is exactly at
    /// rest, and either end is always reached.
    pub fn set_driving(&mut self, controls: Controls) -> Result<(), CityError> {
        let Controls { throttle, steering, handbrake, horn } = controls;
        if ![throttle, steering, handbrake].iter().all(|axis| axis.is_finite()) {
            return Err(CityError::Invalid("controls must be finite"));
        }
        let held = self.controls;
        self.controls = Controls {
            throttle: settle(held.throttle, throttle),
            steering: settle(held.steering, steering),
            handbrake: settle(held.handbrake, handbrake),
            horn,
        };
        Ok(self.own.set_input(&DriveInput { pedals: self.controls.pedals(), horn })?)
    }

    /// Asks for a seat. [`Entered`](super::CityClientEvent::Entered) or
    /// [`EnterRefused`](super::CityClientEvent::EnterRefused) follows.
    pub fn request_enter(
        &mut self,
        network: &mut Network,
        vehicle: VehicleId,
        seat: Seat,
    ) -> Result<(), CityError> {
        let player = self.own_player()?.id;
        Ok(network.send_to_server(&VehicleSeatRequest { vehicle, player, seat })?)
    }

    /// Asks to get out. [`Exited`](super::CityClientEvent::Exited) or
    /// [`ExitRefused`](super::CityClientEvent::ExitRefused) follows.
    pub fn request_exit(&mut self, network: &mut Network) -> Result<(), CityError> {
        let Player { id: player, occupancy, .. } = self.own_player()?;
        let vehicle = occupancy.ok_or(CityError::Invalid("the player is on foot"))?.vehicle;
        Ok(network.send_to_server(&VehicleExitRequest { vehicle, player })?)
    }

    fn own_player(&self) -> Result<Player, CityError> {
        self.cast
            .local_player
            .and_then(|id| self.cast.players.get(id.0))
            .ok_or(CityError::NoLocalPlayer)
    }
}

fn settle(held: f32, wanted: f32) -> f32 {
    match wanted.clamp(-1.0, 1.0) {
        wanted if wanted.abs() <= DEAD_BAND => 0.0,
        wanted if wanted.abs() == 1.0 || (wanted - held).abs() > DEAD_BAND => wanted,
        _ => held,
    }
}
