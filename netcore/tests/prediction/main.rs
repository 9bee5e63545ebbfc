//! Input and prediction, through their public interface, on virtual time and simulated links.

mod clock;
mod cost;
mod display;
mod game;
mod hostile;
mod input;
mod node;
mod presses;
mod property;
mod raw;
mod rig;
mod rollback;
mod schemas;
mod sessions;
mod sharing;
mod spawns;
mod vectors;
