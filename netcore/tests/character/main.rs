//! Characters and the shooter's parts, through the public API.

mod abilities;
mod effects;
mod format;
mod platforms;
mod players;
mod rig;
mod views;
mod walking;
mod weapons;
