//! Characters that run under [prediction](crate::prediction), built from its public API alone.
//!
//! The axes are x east, y up and z north, and yaw is clockwise from north.

mod state;
mod walk;

pub use state::Character;
pub use walk::{Contact, Gait, WalkInput};
