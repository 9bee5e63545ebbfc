//! The WebAssembly inside netcore's npm package. `docs/browser.md` describes the package.
//!
//! The TypeScript in `ts/` is its only caller. That owns the sockets and the clock, describes the
//! game's types as plain objects, and pulls events out, so no listener runs inside a call.

mod character;
mod city;
mod codec;
mod columns;
mod definitions;
mod entities;
mod events;
mod game;
mod items;
mod js;
mod prediction;
mod session;
mod step;
mod transport;

pub use character::walk;
pub use city::roll;
pub use codec::Codec;
pub use definitions::Definitions;
pub use session::Session;
pub use step::StepCall;
