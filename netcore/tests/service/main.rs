//! Connections and the service, on virtual time and the link simulator.

mod allocation;
mod clock;
mod congestion;
mod delivery;
mod dispatch;
mod ending;
mod hostile;
mod joining;
mod lifecycle;
mod rig;
mod tap;
mod tickets;
mod vectors;
