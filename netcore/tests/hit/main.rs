//! Lag compensation, through its public interface.

mod caps;
mod history;
mod memory;
mod model;
mod properties;
mod range;
mod replicated;
mod rewind;
mod shapes;
mod splash;
