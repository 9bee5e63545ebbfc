//! The city's broadcasters, receivers and systems, on virtual time.

#[path = "../common/described.rs"]
mod described;
mod joining;
mod limits;
mod ordering;
mod rig;
mod streaming;
mod systems;
