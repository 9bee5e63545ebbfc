//! Input and prediction: the server's side, the client's, and the step that both run.

mod character;
mod client;
mod client_events;
mod platform;
mod review;
mod server;
mod stage;
mod step;
mod view;

pub use character::*;
pub use client::*;
pub use client_events::*;
pub use platform::*;
pub use review::*;
pub use server::*;
pub use stage::*;
pub use step::*;
pub use view::*;
