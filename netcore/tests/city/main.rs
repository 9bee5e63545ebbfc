//! The city's broadcasters and receivers, on virtual time.

mod joining;
mod limits;
mod ordering;
mod rig;
mod streaming;
