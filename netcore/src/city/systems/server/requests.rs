//! What clients ask for. It waits for the next step, which has the game's rules at hand.

use super::{CityServer, Rules};
use crate::city::systems::geometry::{are_within, length_squared};
use crate::city::{
    CityError, Occupancy, Player, PlayerId, RefusalReason, Seat, VehicleEnterRefused,
    VehicleExitRefused, VehicleExitRequest, VehicleSeatRequest,
};
use crate::service::{ClientId, Context, Network};

/// More from one client in one tick are refused.
const MAX_REQUESTS: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Request {
    Spawn,
    Enter(VehicleSeatRequest),
    Exit(VehicleExitRequest),
}

impl CityServer {
    pub(super) fn take_request(&mut self, request: Request, context: &mut Context<'_>) {
        let Some(client) = context.sender().client() else { return };
        let Ok(guest) = self.guests.get_mut(client) else { return };
        if guest.request_count == MAX_REQUESTS {
            return refuse(context, client, request, RefusalReason::UNSPECIFIED);
        }
        guest.request_count += 1;
        self.requests.push((client, request));
    }

    pub(super) fn answer_requests(
        &mut self,
        network: &mut Network,
        rules: &mut (impl Rules + ?Sized),
    ) -> Result<(), CityError> {
        let mut outcome = Ok(());
        for index in 0..self.requests.len() {
            let (client, request) = self.requests[index];
            self.guests.get_mut(client).into_iter().for_each(|guest| guest.request_count = 0);
            let answer = match request {
                Request::Spawn => Ok(self.spawn_player(client, rules)),
                Request::Enter(request) => self
                    .check_entry(client, request, rules)
                    .map(|(player, place)| self.seat(&player, place, rules)),
                Request::Exit(request) => self
                    .check_exit(client, request, rules)
                    .map(|position| self.get_out(client, position)),
            };
            match answer {
                Ok(Ok(())) => {}
                Ok(Err(error)) => {
                    refuse(network, client, request, RefusalReason::UNSPECIFIED);
                    outcome = outcome.and(Err(error));
                }
                Err(reason) => refuse(network, client, request, reason),
            }
        }
        self.requests.clear();
        outcome
    }

    fn check_entry(
        &self,
        client: ClientId,
        request: VehicleSeatRequest,
        rules: &mut (impl Rules + ?Sized),
    ) -> Result<(Player, Occupancy), RefusalReason> {
        let (player, vehicle) = (self.own_player(client, request.player)?, request.vehicle);
        if player.occupancy.is_some() {
            return Err(RefusalReason::ALREADY_INSIDE);
        }
        let car = self.cars.get(vehicle.0).ok_or(RefusalReason::NO_SUCH_VEHICLE)?;
        if !are_within(player.pose.position, car.position, self.config.reach_m) {
            return Err(RefusalReason::TOO_FAR);
        }
        let is_wanted = |&seat: &Seat| match request.seat {
            Seat::ANY_PASSENGER => seat != Seat::DRIVER,
            wanted => seat == wanted,
        };
        let is_free =
            |&seat: &Seat| self.guests.occupants(car.entity).all(|(_, place)| place.seat != seat);
        let mut seats = (0..rules.seat_count(car.model)).map(Seat).filter(is_wanted);
        let seat = seats.find(is_free).ok_or(RefusalReason::OCCUPIED)?;
        rules.may_enter(&player, vehicle, seat).map(|()| (player, Occupancy { vehicle, seat }))
    }

    fn check_exit(
        &self,
        client: ClientId,
        request: VehicleExitRequest,
        rules: &mut (impl Rules + ?Sized),
    ) -> Result<[f32; 3], RefusalReason> {
        let player = self.own_player(client, request.player)?;
        let place = player.occupancy.filter(|place| place.vehicle == request.vehicle);
        let car = place.and_then(|place| self.cars.get(place.vehicle.0));
        let velocity = car.ok_or(RefusalReason::NOT_INSIDE)?.velocity.to_array();
        if length_squared(velocity) > self.config.max_exit_speed_m_s.powi(2) {
            return Err(RefusalReason::MOVING);
        }
        rules.exit_position(&player)
    }

    fn own_player(&self, client: ClientId, id: PlayerId) -> Result<Player, RefusalReason> {
        self.player(client).filter(|player| player.id == id).ok_or(RefusalReason::UNSPECIFIED)
    }
}

fn refuse(network: &mut Network, client: ClientId, request: Request, reason: RefusalReason) {
    let sent = match request {
        Request::Spawn => Ok(()),
        Request::Enter(VehicleSeatRequest { vehicle, player, .. }) => {
            network.send_to_client(client, &VehicleEnterRefused { vehicle, player, reason })
        }
        Request::Exit(VehicleExitRequest { vehicle, player }) => {
            network.send_to_client(client, &VehicleExitRefused { vehicle, player, reason })
        }
    };
    // A client that has gone, or that asks faster than it reads, goes without.
    sent.ok();
}
