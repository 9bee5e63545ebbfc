use crate::character::EyeRay;
use crate::character::vector::{add, length, scale};
use crate::prediction::Step;
use crate::replication::{EntityId, Pose, PrefabId, Replicated, ReplicationError};

/// Something that flies straight, such as a rocket. Its shooter has it at once.
///
/// There it keeps one local id, and so one visual, from
/// [`Spawned`](crate::prediction::PredictionEvent::Spawned) on. If the server does not launch it too,
/// it is [`Despawned`](crate::prediction::PredictionEvent::Despawned) a round trip later.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 17, predicted)]
#[non_exhaustive]
pub struct Projectile {
    /// Who launched it, if that entity is still there.
    pub shooter: Option<EntityId>,
    /// The key that it was launched with, which also suits the effect of its impact.
    #[replicated(predictors_only)]
    pub key: u16,
    /// In metres, within 131 km of the origin.
    #[replicated(min = -131_072, max = 131_071, precision = 1.0 / 1024.0)]
    #[replicated(tolerance = 0.01, predictors_only)]
    pub position: [f32; 3],
    /// In metres a second, up to 1,023 along each axis.
    #[replicated(min = -1023, max = 1023, precision = 1.0 / 256.0)]
    #[replicated(tolerance = 0.02, predictors_only)]
    pub velocity: [f32; 3],
    /// How many more steps it flies if it meets nothing.
    #[replicated(predictors_only)]
    pub life_ticks: u16,
}

impl Projectile {
    /// One that will fly along a ray.
    pub fn along(ray: &EyeRay, speed_m_s: f32, life_ticks: u16) -> Self {
        let velocity = scale(ray.direction(), speed_m_s);
        Self { position: ray.origin, velocity, life_ticks, ..Self::default() }
    }

    /// Spawns it. `key` matches the shooter's to the server's, as in [`Step::spawn`].
    pub fn launch(
        self,
        step: &mut Step<'_>,
        prefab: PrefabId,
        shooter: EntityId,
        key: u16,
    ) -> Result<EntityId, ReplicationError> {
        let entity = step.spawn(prefab, shooter, key)?;
        step.set(entity, &Self { shooter: Some(shooter), key, ..self })
            .and_then(|()| step.set_pose(entity, self.pose()))
            .or_else(|error| step.despawn(entity).and(Err(error)))?;
        Ok(entity)
    }

    /// Moves every projectile on by one step, and ends those that stop or run out.
    ///
    /// `stops` is given each one, which it may steer, and how far it is about to go. It makes the
    /// game's cast, and returns whether that met something. Only the server can test against other
    /// players: where one is in the way, the shooter is corrected.
    pub fn fly_all(
        step: &mut Step<'_>,
        mut stops: impl FnMut(&mut Step<'_>, EntityId, &mut Self, f32) -> Result<bool, ReplicationError>,
    ) -> Result<(), ReplicationError> {
        step.each(|step, entity, projectile: &mut Self| {
            let range_m = length(projectile.velocity) * step.seconds();
            if projectile.life_ticks == 0 || stops(step, entity, projectile, range_m)? {
                return step.despawn(entity);
            }
            projectile.life_ticks = projectile.life_ticks.saturating_sub(1);
            projectile.position =
                add(projectile.position, scale(projectile.velocity, step.seconds()));
            step.set_pose(entity, projectile.pose())
        })
    }

    /// From where it is, the way that it flies.
    pub fn ray(&self) -> EyeRay {
        EyeRay { origin: self.position, ..EyeRay::towards([0.0; 3], self.velocity) }
    }

    fn pose(&self) -> Pose {
        self.ray().pose()
    }
}
