//! The baseline: the broadcasters of `netcore::city`, which send every pose in every tick.

mod client;
mod server;
mod track;

pub(super) use client::BroadcastClient;
pub(super) use server::BroadcastServer;
