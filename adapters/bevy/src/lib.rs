//! netcore in a Bevy app: messages as Bevy's messages, components replicated through change
//! detection, and interpolation and prediction in the schedule.
//!
//! It needs only `bevy_ecs` and `bevy_app`, and takes any of netcore's transports.
//!
#![doc = include_str!("../README.md")]
#![allow(clippy::type_complexity, reason = "a query's type is its specification")]

mod app;
mod client;
mod components;
mod messages;
mod net;
mod net_pose;
mod schedule;
mod server;
mod simulation;

pub use app::{NetcoreAppExt, NetcorePlugin};
pub use components::{LocalPlayer, NetId, Owned, Owner, Predicted, Replica, Replicate};
pub use messages::{Connection, Failure, OwnedMessage, Proposal, Received};
pub use net::{Clock, ConnectionState, Net};
pub use net_pose::{NetPose, Teleported};
pub use schedule::{NetworkSet, PredictedStep, ServerTick, is_connected, is_serving};
pub use simulation::Simulation;
