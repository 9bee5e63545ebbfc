//! What a game may enable on a service.

use std::ops::{Deref, DerefMut};

use netcore::Side;
use netcore::city::{CityClient, CityServer};
use netcore::prediction::{PredictionClient, PredictionServer};
use netcore::replication::{ReplicationClient, ReplicationServer};

use crate::NcStatus;
use crate::city::Sounds;
use crate::replication::{Display, World};
use crate::status::Result;

/// The game's state, as the core's modules see it.
#[derive(Default)]
pub(crate) struct Systems {
    pub(crate) world: Part<World>,
    pub(crate) display: Part<Display>,
    pub(crate) input: Part<PredictionServer>,
    pub(crate) prediction: Part<PredictionClient>,
    pub(crate) sounds: Sounds,
    /// Whose step is under way.
    pub(crate) stepping: Option<Side>,
}

/// These reach prediction whether it stands alone or a city holds it.
impl Systems {
    pub(crate) fn any_input(&mut self) -> Result<&mut PredictionServer> {
        match &mut self.world.get()?.server {
            Held::InCity(city) => Ok(city.prediction_mut()),
            Held::Alone(_) => self.input.get(),
        }
    }

    pub(crate) fn any_prediction(&mut self) -> Result<&mut PredictionClient> {
        match &mut self.display.get()?.client {
            Held::InCity(city) => Ok(city.prediction_mut()),
            Held::Alone(_) => self.prediction.get(),
        }
    }

    pub(crate) fn prediction_and_display(
        &mut self,
    ) -> Result<(&PredictionClient, &ReplicationClient)> {
        match &self.display.get()?.client {
            Held::InCity(city) => Ok((city.prediction(), city.replication())),
            Held::Alone(display) => Ok((self.prediction.get()?, display)),
        }
    }
}

/// A system that the game may enable.
pub(crate) struct Part<T>(Option<T>);

pub(crate) trait System {
    /// The function that enables it.
    const ENABLER: &'static str;
}

impl<T> Default for Part<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: System> Part<T> {
    #[inline]
    pub(crate) fn get(&mut self) -> Result<&mut T> {
        let missing =
            || NcStatus::InvalidState.because(format_args!("call `{}` first", T::ENABLER));
        self.0.as_mut().ok_or_else(missing)
    }

    /// For a module, which is added only together with its system.
    pub(crate) fn enabled(&mut self) -> &mut T {
        self.0.as_mut().expect("a module's system is enabled")
    }

    pub(crate) fn enable(&mut self, make: impl FnOnce() -> Result<T>) -> Result {
        if self.0.is_some() {
            return Err(
                NcStatus::InvalidState.because(format_args!("`{}` was already called", T::ENABLER))
            );
        }
        self.0 = Some(make()?);
        Ok(())
    }
}

/// One side of replication, by itself or beneath a city.
pub(crate) enum Held<T, City> {
    Alone(T),
    InCity(Box<City>),
}

impl<T, City> Held<T, City> {
    pub(crate) fn alone(&mut self) -> Result<&mut T> {
        match self {
            Self::Alone(replication) => Ok(replication),
            Self::InCity(_) => Err(NcStatus::InvalidState.because("the city does this by itself")),
        }
    }

    pub(crate) fn city(&mut self) -> Result<&mut City> {
        match self {
            Self::InCity(city) => Ok(city),
            Self::Alone(_) => Err(NcStatus::InvalidState.because("no city is enabled")),
        }
    }
}

macro_rules! dereferences {
    ($($replication:ty, $city:ty;)*) => {$(
        impl Deref for Held<$replication, $city> {
            type Target = $replication;

            #[inline]
            fn deref(&self) -> &$replication {
                match self {
                    Self::Alone(replication) => replication,
                    Self::InCity(city) => city.replication(),
                }
            }
        }

        impl DerefMut for Held<$replication, $city> {
            #[inline]
            fn deref_mut(&mut self) -> &mut $replication {
                match self {
                    Self::Alone(replication) => replication,
                    Self::InCity(city) => city.replication_mut(),
                }
            }
        }
    )*};
}
dereferences! {
    ReplicationServer, CityServer;
    ReplicationClient, CityClient;
}
