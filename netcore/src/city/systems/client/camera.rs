//! Tells the server where the client looks from.

use super::CityClient;
use crate::city::{CityError, CullPoint};
use crate::replication::EntityId;
use crate::service::Network;
use crate::time::TickTime;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Camera {
    pub(super) source: Option<Source>,
    pub(super) sent_at: Option<TickTime>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Fixed(CullPoint),
    Entity(EntityId),
}

/// Cull points. Without one, the server sends what is round the player.
impl CityClient {
    /// Sets the camera, which is sampled at the configured interval. Call it as often as it moves.
    ///
    /// With matrices of zeros it sees all round.
    pub fn set_camera(&mut self, camera: CullPoint) -> Result<(), CityError> {
        let matrices = camera.view.iter().chain(&camera.projection).flatten();
        if !camera.position.iter().chain(matrices).all(|part| part.is_finite()) {
            return Err(CityError::Invalid("a camera must be finite"));
        }
        self.camera.source = Some(Source::Fixed(camera));
        Ok(())
    }

    /// Samples an entity's position in place of a camera, and sees all round from there.
    pub fn follow(&mut self, entity: EntityId) {
        self.camera.source = Some(Source::Entity(entity));
    }

    pub(super) fn send_camera(&mut self, network: &mut Network) {
        let running = network.client_id().and(network.server_time().zip(network.tick_rate()));
        let Some((now, rate)) = running else { return };
        let interval_ticks = rate.ticks_in(self.config.camera_interval);
        if self.camera.sent_at.is_some_and(|then| (0.0..interval_ticks).contains(&now.since(then)))
        {
            return;
        }
        let point = self.camera.source.and_then(|source| match source {
            Source::Fixed(point) => Some(point),
            Source::Entity(entity) => self
                .pose(entity)
                .map(|pose| CullPoint { position: pose.position, ..CullPoint::default() }),
        });
        if let Some(point) = point {
            self.camera.sent_at = Some(now);
            // One that finds no room, or a connection that is ending, is as one that is lost.
            network.send_to_server(&point).ok();
        }
    }
}
