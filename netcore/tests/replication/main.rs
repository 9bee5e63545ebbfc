//! Replication, through its public interface, on virtual time and simulated links.

mod builds;
mod caps;
mod capture;
mod convergence;
#[path = "../common/described.rs"]
mod described;
mod display;
mod events;
mod explanations;
mod faults;
mod game;
mod hostile;
mod identity;
mod interest;
mod memory;
mod motion;
mod raw;
mod restarts;
mod resume;
mod rig;
mod schemas;
mod strategies;
mod traffic;
mod vectors;
