//! All the entities, laid out so that an attack scans one dense array.

use super::body::Body;
use super::bounds::Bound;
use super::{HitConfig, HitError, Hitbox, PoseHistory, Ray};
use crate::replication::EntityId;

#[derive(Debug, Default)]
pub(super) struct Bodies {
    /// One for each bound, and then spare ones that keep their storage for the next entities.
    bodies: Vec<Body>,
    bounds: Vec<Bound>,
    /// Sorted. An id's own index would not do, since entities of other servers may share it.
    places: Vec<(EntityId, usize)>,
}

impl Bodies {
    pub(super) fn len(&self) -> usize {
        self.bounds.len()
    }

    #[inline]
    pub(super) fn find(&self, entity: EntityId) -> Result<usize, HitError> {
        let rank = self.rank(entity).map_err(|_| HitError::NoEntity(entity))?;
        Ok(self.places[rank].1)
    }

    pub(super) fn get(&self, place: usize) -> &Body {
        &self.bodies[place]
    }

    /// Changes a body, and keeps its bound in step.
    #[inline]
    pub(super) fn change<T>(&mut self, place: usize, change: impl FnOnce(&mut Body) -> T) -> T {
        let body = &mut self.bodies[place];
        let outcome = change(body);
        self.bounds[place] = body.bound();
        outcome
    }

    pub(super) fn insert(
        &mut self,
        entity: EntityId,
        hitboxes: &[Hitbox],
        config: &HitConfig,
    ) -> Result<(), HitError> {
        let place = match self.rank(entity) {
            Ok(rank) => self.places[rank].1,
            Err(_) if self.len() == config.max_entities => {
                return Err(HitError::Full("the hit world has max_entities entities"));
            }
            Err(rank) => {
                let place = self.len();
                if place == self.bodies.len() {
                    self.bodies.push(Body::new(entity, PoseHistory::new(config.history)?));
                }
                self.bounds.push(Bound::default());
                self.places.insert(rank, (entity, place));
                place
            }
        };
        self.change(place, |body| body.reset(entity, hitboxes, config.history.up));
        Ok(())
    }

    /// The last body takes the place of the one that is removed.
    pub(super) fn remove(&mut self, entity: EntityId) -> bool {
        let Ok(rank) = self.rank(entity) else { return false };
        let (_, place) = self.places.remove(rank);
        self.bounds.swap_remove(place);
        self.bodies.swap(place, self.bounds.len());
        if let Ok(moved) = self.rank(self.bodies[place].entity) {
            self.places[moved].1 = place;
        }
        true
    }

    /// Those that the ray may touch, at any time that an attack can look at.
    pub(super) fn near(&self, ray: Ray) -> impl Iterator<Item = &Body> {
        let pairs = self.bounds.iter().zip(&self.bodies);
        pairs.filter(move |(bound, _)| bound.may_meet(&ray)).map(|(_, body)| body)
    }

    #[inline]
    fn rank(&self, entity: EntityId) -> Result<usize, usize> {
        self.places.binary_search_by_key(&entity, |&(entity, _)| entity)
    }
}
