//! Characters that run under [prediction](crate::prediction), built from its public API alone.
//!
//! `docs/axes.md` states the axes and the direction of yaw.
//!
//! | to | use |
//! | --- | --- |
//! | walk, turn and jump | [`Character::walk`], with a [`WalkInput`] and a [`Gait`] |
//! | turn about every axis | [`Tilt`] |
//! | look in first person | [`Character::eye_ray`] |
//! | look in third person | [`OrbitCamera`] |
//! | stand on what moves | [`Platform`] and [`Character::walk_on_platforms`]; [`Riders`] shows other players there |

mod eye;
mod footing;
mod orbit;
mod platform;
mod riders;
#[cfg(feature = "shooter")]
pub mod shooter;
mod state;
mod tilt;
pub(crate) mod vector;
mod walk;

pub use eye::EyeRay;
pub use footing::Footing;
pub use orbit::{Orbit, OrbitCamera};
pub use platform::Platform;
pub use riders::Riders;
pub use state::Character;
pub use tilt::Tilt;
pub use walk::{Contact, Gait, WalkInput};

use crate::replication::{Registry, SchemaError};

/// Adds [`WalkInput`] and every component of a character, a camera and a platform.
pub fn register(registry: &mut Registry) -> Result<&mut Registry, SchemaError> {
    registry.add::<Character>()?.add::<WalkInput>()?.add::<Tilt>()?;
    registry.add::<OrbitCamera>()?.add::<Platform>()?.add::<Footing>()
}
