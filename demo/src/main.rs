//! The `city` program.

use netcore_city::{City, CityConfig, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if let Some(frame) = City::new(CityConfig::default())?.next_frame()? {
        println!("{} entities, {} traffic lights", frame.rows.len(), frame.lights.len());
    }
    Ok(())
}
