//! Runs a server, a client or both, and hands typed messages to the game.

mod message;

pub use message::{Direction, Message, MessageId};
