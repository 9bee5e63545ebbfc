//! Makes a secure connection with four delivery modes out of bare datagrams.

mod channel;

pub use channel::{Channel, Delivery};
