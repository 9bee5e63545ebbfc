use crate::replication::EntityId;
use crate::{Message, Wire};

/// Something to see or hear for a moment, on which nothing depends.
#[derive(Wire, Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// The place of its [`Pool`](super::Pool) in the game's list.
    pub kind: u8,
    /// Where it plays.
    pub place: Place,
}

/// Where an effect plays: in metres, within 131 km of the origin. It travels rounded to 1/128 m.
#[derive(Wire, Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// At a point, as an impact or a blast.
    Point(#[wire(min = -131_072, max = 131_071, precision = 1.0 / 128.0)] [f32; 3]),
    /// Along a ray, as a tracer.
    Ray {
        /// Its start.
        #[wire(min = -131_072, max = 131_071, precision = 1.0 / 128.0)]
        from: [f32; 3],
        /// Its end.
        #[wire(min = -131_072, max = 131_071, precision = 1.0 / 128.0)]
        to: [f32; 3],
    },
}

/// What [`Effects`](super::Effects) sends. The effect belongs to the message's tick.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[message(library_id = 32, delivery = unreliable, lane = 18, to_client)]
pub struct EffectFired {
    /// The entity that caused it.
    pub source: EntityId,
    /// Tells it from that entity's other effects of the same kind.
    pub key: u16,
    /// What plays.
    pub effect: Effect,
}

impl Effect {
    /// An effect at a point.
    pub const fn at(kind: u8, position: [f32; 3]) -> Self {
        Self { kind, place: Place::Point(position) }
    }

    /// An effect along a ray.
    pub const fn along(kind: u8, from: [f32; 3], to: [f32; 3]) -> Self {
        Self { kind, place: Place::Ray { from, to } }
    }

    pub(super) fn is_finite(&self) -> bool {
        let (Place::Point(from @ to) | Place::Ray { from, to }) = self.place;
        from.iter().chain(&to).all(|part| part.is_finite())
    }
}
