//! A world played in advance, so that no library is charged for simulating or reading it.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;

use netcore_city::{City, CityConfig, Frame, Row, TraceReader, World};

pub struct Script {
    pub name: String,
    pub tick_rate_hz: u32,
    pub ticks: Vec<Step>,
    /// Every row's id is below this.
    pub ids: usize,
}

/// One tick. Beside the poses, it lists what an engine's change detection would.
#[derive(Default)]
pub struct Step {
    pub rows: Vec<Row>,
    pub lights: Vec<u8>,
    pub spawned: Vec<Row>,
    pub despawned: Vec<u32>,
    pub braking_changes: Vec<(u32, bool)>,
    pub light_changes: Vec<(usize, u8)>,
}

impl Script {
    pub fn trace(path: &Path) -> Result<Self, Box<dyn Error>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self::play(name, TraceReader::open(path)?, usize::MAX)
    }

    pub fn city(entities: u32, ticks: usize) -> Result<Self, Box<dyn Error>> {
        let city = City::new(CityConfig::default().with_entities(entities))?;
        Self::play(format!("built-in city of {entities}"), city, ticks)
    }

    fn play(name: String, mut world: impl World, max_ticks: usize) -> Result<Self, Box<dyn Error>> {
        let (mut ticks, mut ids, mut last) = (Vec::new(), HashMap::new(), Frame::default());
        let tick_rate_hz = world.tick_rate_hz();
        while ticks.len() < max_ticks
            && let Some(frame) = world.next_frame()?
        {
            let mut step = Step::default();
            for row in &frame.rows {
                let next_id = ids.len() as u32;
                let renamed = Row { id: *ids.entry(row.id).or_insert(next_id), ..*row };
                match last.row(row.id) {
                    None => step.spawned.push(renamed),
                    Some(before) if before.braking != row.braking => {
                        step.braking_changes.push((renamed.id, row.braking))
                    }
                    Some(_) => {}
                }
                step.rows.push(renamed);
            }
            step.despawned.extend(
                last.rows.iter().filter(|row| frame.row(row.id).is_none()).map(|row| ids[&row.id]),
            );
            step.lights.extend(frame.lights.iter().map(|&light| light as u8));
            let changed =
                |&(index, _): &(usize, u8)| last.lights.get(index) != frame.lights.get(index);
            step.light_changes.extend(step.lights.iter().copied().enumerate().filter(changed));
            last.copy_from(frame);
            ticks.push(step);
        }
        Ok(Self { name, tick_rate_hz, ticks, ids: ids.len() })
    }
}
