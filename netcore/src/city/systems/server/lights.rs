use super::CityServer;
use crate::city::systems::schema::Light;
use crate::city::{CityError, TRAFFIC_LIGHT, TrafficLightId, TrafficLightSnapshot};

/// Traffic lights.
impl CityServer {
    /// Says what any of the lights show. Only changes are sent, and a late joiner gets them all.
    pub fn set_lights(
        &mut self,
        lights: impl IntoIterator<Item = TrafficLightSnapshot>,
    ) -> Result<(), CityError> {
        for TrafficLightSnapshot { id, state } in lights {
            let entity = match self.lights.get_mut(id.0) {
                Some(&mut (_, shown)) if shown == state => continue,
                Some(&mut (entity, _)) => entity,
                None => self.world.spawn(TRAFFIC_LIGHT)?,
            };
            self.world.set(entity, &Light { id, state })?;
            self.lights.set(id.0, (entity, state));
        }
        Ok(())
    }

    /// Removes a light, and returns whether there was one.
    pub fn remove_light(&mut self, id: TrafficLightId) -> bool {
        self.lights.remove(id.0).is_some_and(|(entity, _)| self.world.despawn(entity).is_ok())
    }
}
