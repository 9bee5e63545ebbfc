//! Workers, gateways and clients in one process, on virtual time and simulated links.

mod game;
mod rig;
mod stage;
mod wiring;

mod capture;
mod chaos;
mod clients;
mod containers;
mod failures;
mod ghosts;
mod handovers;
mod membership;
mod player_vectors;
mod vectors;
