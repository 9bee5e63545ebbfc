//! Characters that run under [prediction](crate::prediction), as a game could write them.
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
//!
//! ```
//! use netcore::character::{Character, Contact, Gait, WalkInput};
//!
//! let mut character = Character::at([0.0; 3], 0.0);
//! let ahead = WalkInput { forward: 1.0, ..Default::default() };
//! for _ in 0..60 {
//!     let floor = |feet, motion| Contact::on_floor(feet, motion, 0.0);
//!     character.walk(Some(&ahead), &Gait::default(), 1.0 / 60.0, floor);
//! }
//! assert!(character.is_grounded && character.position[2] > 1.0);
//! ```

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
