//! The worlds that the `city` demo streams: a built-in simulation, and recorded traces.
//!
//! ```
//! use netcore_city::{City, CityConfig, Kind, World};
//!
//! let mut world = City::new(CityConfig::default().with_entities(500))?;
//! let frame = world.next_frame()?.expect("the built-in city never ends");
//! assert_eq!(frame.rows_of(Kind::Vehicle).count(), 100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod frame;
mod simulation;
mod trace;
mod world;

pub use frame::{Change, Frame, Kind, Light, Row};
pub use simulation::{
    City, CityConfig, CityTooLarge, District, Ghost, Resident, StopLine, StreetPlan,
    ground_height_m,
};
pub use trace::{TraceError, TraceHeader, TraceReader, TraceWriter};
pub use world::{Meddling, World};
