//! What holds for the adapters together. Each one's own tests are in its crate.

mod dependencies;
mod one_server;
