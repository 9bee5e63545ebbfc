//! The city as entities of `netcore::replication`, which sends only what a client cannot foresee.

mod client;
mod schema;
mod server;

pub(super) use client::ReplicateClient;
pub(super) use server::ReplicateServer;
