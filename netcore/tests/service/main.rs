//! Connections and the service, on virtual time and the link simulator.

mod allocation;
mod clock;
mod congestion;
mod delivery;
mod deployment;
mod dispatch;
mod ending;
mod hostile;
mod joining;
mod lifecycle;
mod load;
mod resume;
mod rig;
mod run_time;
mod tap;
mod tickets;
mod vectors;
