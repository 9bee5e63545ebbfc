//! One world, read at their own pace by the server and by whoever checks the clients against it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use netcore::time::TickRate;
use netcore_city::{City, CityConfig, Frame, Meddling, TraceReader, World};

use crate::Result;
use crate::cli::WorldOptions;

/// One reader's place in the world. A clone is a further reader, at the same place.
pub(crate) struct Reel {
    shared: Arc<Mutex<Shared>>,
    reader: usize,
    pub(crate) tick_rate: TickRate,
    /// `None` if there is no end.
    pub(crate) tick_count: Option<u32>,
    pub(crate) light_count: usize,
    /// Whether it is the built-in city, the only world that players can be in.
    pub(crate) is_live: bool,
}

struct Shared {
    world: Box<dyn World>,
    frames: VecDeque<Arc<Frame>>,
    first_index: u32,
    /// For each reader, the oldest frame that it still needs.
    places: Vec<u32>,
    /// The vehicles that players have taken out of the world.
    taken: Vec<u32>,
}

impl Reel {
    /// Without `--seconds`, the built-in city plays for `city_seconds`, if there are any.
    pub(crate) fn open(options: &WorldOptions, city_seconds: Option<f64>) -> Result<Self> {
        let (world, seconds): (Box<dyn World>, _) = match &options.trace {
            Some(path) => (Box::new(TraceReader::open(path)?), options.seconds),
            None => {
                let city = City::new(CityConfig::default().with_entities(options.entities))?;
                (Box::new(city), options.seconds.or(city_seconds))
            }
        };
        let hertz = world.tick_rate_hz();
        let wanted = seconds.map(|seconds| ((seconds * f64::from(hertz)).round() as u32).max(1));
        Ok(Self {
            reader: 0,
            tick_rate: TickRate::new(hertz).ok_or("the world's tick rate is out of range")?,
            tick_count: wanted.into_iter().chain(world.tick_count()).min(),
            light_count: world.light_count(),
            is_live: options.trace.is_none(),
            shared: Arc::new(Mutex::new(Shared {
                world,
                frames: VecDeque::new(),
                first_index: 0,
                places: vec![0],
                taken: Vec::new(),
            })),
        })
    }

    /// The frame with this index, which this reader has not released, or `None` past the end.
    pub(crate) fn frame(&self, index: u32) -> Result<Option<Arc<Frame>>> {
        if self.tick_count.is_some_and(|count| index >= count) {
            return Ok(None);
        }
        let shared = &mut *self.lock();
        let offset = (index - shared.first_index) as usize;
        while shared.frames.len() <= offset {
            let frame = shared.world.next_frame()?.ok_or("the world ended early")?;
            shared.frames.push_back(Arc::new(frame.clone()));
        }
        Ok(Some(shared.frames[offset].clone()))
    }

    pub(crate) fn meddle(&self, meddling: &Meddling) {
        let shared = &mut *self.lock();
        shared.world.meddle(meddling);
        // Only a scorer asks, and a server without one may run for ever.
        if shared.places.len() > 1 {
            shared.taken.extend(&meddling.taken);
        }
    }

    /// Whether a player has taken this vehicle, so that the frames no longer say where it is.
    pub(crate) fn was_taken(&self, id: u32) -> bool {
        self.lock().taken.contains(&id)
    }

    /// Promises not to ask for a frame before this one.
    pub(crate) fn release_before(&self, index: u32) {
        let shared = &mut *self.lock();
        shared.places[self.reader] = index;
        let needed = shared.places.iter().copied().min().unwrap_or(index);
        while shared.first_index < needed && shared.frames.pop_front().is_some() {
            shared.first_index += 1;
        }
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Reel {
    fn clone(&self) -> Self {
        let places = &mut self.lock().places;
        places.push(places[self.reader]);
        Self { shared: self.shared.clone(), reader: places.len() - 1, ..*self }
    }
}

impl Drop for Reel {
    fn drop(&mut self) {
        self.release_before(u32::MAX);
    }
}
