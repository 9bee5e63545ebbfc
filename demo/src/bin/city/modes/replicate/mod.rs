//! The city through the systems of `netcore::city`, which send only what a client cannot foresee.

mod bot;
mod client;
mod deeds;
mod mischief;
mod server;
mod streets;

pub(crate) use bot::Bot;
pub(super) use client::ReplicateClient;
pub(crate) use deeds::Deeds;
pub(super) use server::ReplicateServer;

/// A trace can give a pedestrian brake lights, which travel as this flag of its action.
const BRAKING: u8 = 1;
