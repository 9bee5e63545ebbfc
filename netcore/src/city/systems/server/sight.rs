//! Turns each client's player and camera into what it is sent.

use super::CityServer;
use super::guests::Guest;
use crate::city::systems::geometry::are_within;
use crate::city::{CityError, CullPoint};
use crate::replication::{Frustum, Viewpoint};
use crate::service::ClientId;

/// What a client may see. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sight {
    /// How far it sees from its camera, or without one from its player. If it is infinite, the
    /// client sees the whole city from anywhere. Default: 300.
    pub radius_m: f32,
    /// How far it sees outside its camera's frustum, and round its player. Default: 60.
    pub all_round_m: f32,
    /// A camera further than this from the player is ignored. If it is infinite, the camera is free
    /// even without a player. Default: 50.
    pub max_camera_distance_m: f32,
    /// Stands in for the player while there is none, as for a spectator. Without either, and
    /// without a free camera, the client sees only the lights. Default: none.
    pub anchor: Option<[f32; 3]>,
}

impl Default for Sight {
    fn default() -> Self {
        Self { radius_m: 300.0, all_round_m: 60.0, max_camera_distance_m: 50.0, anchor: None }
    }
}

impl Sight {
    pub(super) fn check(&self) -> Result<(), CityError> {
        let distances = [self.radius_m, self.all_round_m, self.max_camera_distance_m];
        let is_valid = distances.iter().all(|&metres| metres >= 0.0)
            && self.anchor.iter().flatten().all(|part| part.is_finite());
        is_valid.then_some(()).ok_or(CityError::Invalid(
            "a sight needs a finite anchor, and distances of zero or more",
        ))
    }
}

/// Cull points.
impl CityServer {
    /// Sets what one client may see, in place of the configuration's.
    pub fn set_sight(&mut self, client: ClientId, sight: Sight) -> Result<(), CityError> {
        sight.check()?;
        self.guests.get_mut(client)?.sight = sight;
        Ok(())
    }

    /// What a client may see.
    pub fn sight(&self, client: ClientId) -> Option<Sight> {
        self.guests.get(client).map(|guest| guest.sight)
    }

    /// A client's latest camera, unless that is further from its player than its sight allows.
    pub fn cull_point(&self, client: ClientId) -> Option<&CullPoint> {
        let guest = self.guests.get(client)?;
        guest.camera(self.centre(guest))
    }

    /// Every client's [`cull_point`](Self::cull_point), for the game's own culling.
    pub fn cull_points(&self) -> impl Iterator<Item = (ClientId, &CullPoint)> {
        let guests = self.guests.0.iter();
        guests.filter_map(|guest| Some((guest.client, guest.camera(self.centre(guest))?)))
    }

    pub(super) fn take_cull_point(&mut self, client: ClientId, point: CullPoint) {
        if let Ok(guest) = self.guests.get_mut(client) {
            **guest.camera.get_or_insert_default() = point;
        }
    }

    pub(super) fn set_viewpoints(&mut self) {
        for guest in &self.guests.0 {
            let (viewpoints, count) = guest.viewpoints(self.centre(guest));
            // Only a client that replication has not heard of yet is refused.
            self.world.set_viewpoints(guest.client, &viewpoints[..count]).ok();
        }
    }

    fn centre(&self, guest: &Guest) -> Option<[f32; 3]> {
        self.player_of(guest).map(|player| player.pose.position).or(guest.sight.anchor)
    }
}

impl Guest {
    fn camera(&self, centre: Option<[f32; 3]>) -> Option<&CullPoint> {
        let limit_m = self.sight.max_camera_distance_m;
        self.camera.as_deref().filter(|camera| {
            limit_m == f32::INFINITY
                || centre.is_some_and(|centre| are_within(camera.position, centre, limit_m))
        })
    }

    fn viewpoints(&self, centre: Option<[f32; 3]>) -> ([Viewpoint; 2], usize) {
        let (Sight { radius_m, all_round_m, .. }, camera) = (self.sight, self.camera(centre));
        let all_round_m = all_round_m.min(radius_m);
        match (camera, centre) {
            _ if radius_m == f32::INFINITY => {
                let position = camera.map(|camera| camera.position).or(centre).unwrap_or_default();
                ([Viewpoint::new(position, radius_m); 2], 1)
            }
            (Some(camera), _) => {
                let frustum =
                    Frustum::from_view_projection(product(camera.projection, camera.view));
                let far =
                    Viewpoint::new(camera.position, radius_m).with_frustum(frustum, all_round_m);
                let near = centre.map(|centre| Viewpoint::new(centre, all_round_m));
                ([far, near.unwrap_or(far)], 1 + usize::from(near.is_some()))
            }
            (None, _) => {
                ([Viewpoint::new(centre.unwrap_or_default(), radius_m); 2], centre.is_some().into())
            }
        }
    }
}

/// Of two matrices that are given column by column.
fn product(left: [[f32; 4]; 4], right: [[f32; 4]; 4]) -> [[f32; 4]; 4] {
    right.map(|column| {
        std::array::from_fn(|row| (0..4).map(|term| left[term][row] * column[term]).sum())
    })
}
