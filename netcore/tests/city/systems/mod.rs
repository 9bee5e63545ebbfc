//! The city's systems, at 10% loss and a round trip of 150 ms, on a dedicated server and on a host.

mod audio;
mod authority;
mod cull_points;
mod driving;
mod endings;
mod engine;
mod faults;
mod lights;
mod memory;
mod node;
mod pedestrians;
mod players;
mod rig;
mod seats;
mod soak;
mod traffic;
mod vectors;
