//! The plugin, on virtual time and the link simulator.

mod messages;
mod prediction;
mod replication;
mod rig;
