//! The WebRTC transport, on loopback sockets.

mod channel;
mod conformance;
mod descriptions;
mod interop;
mod loss;
mod peers;
mod rig;
mod service;
mod signalling;
