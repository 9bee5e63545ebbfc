//! What a game may enable on a service.

use std::convert::Infallible;
use std::ops::{Deref, DerefMut};

use netcore::city::{CityClient, CityServer};
use netcore::prediction::{PredictionClient, PredictionServer, Step};
use netcore::replication::{ReplicationClient, ReplicationServer};
use netcore::{Network, Side};

use crate::NcStatus;
use crate::city::Sounds;
use crate::mesh::Node;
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

/// These reach prediction whether it stands alone, or a city or a worker holds it.
impl Systems {
    pub(crate) fn any_input(&mut self) -> Result<&mut PredictionServer> {
        match &mut self.world.get()?.server {
            Held::InCity(city) => Ok(city.prediction_mut()),
            Held::InMesh(node) => Ok(node.worker()?.prediction_mut().0),
            Held::Alone(_) => self.input.get(),
        }
    }

    /// A city steps by itself, and says who controls what.
    pub(crate) fn input_and_world(
        &mut self,
    ) -> Result<(&mut PredictionServer, &mut ReplicationServer)> {
        match &mut self.world.get()?.server {
            Held::InMesh(node) => Ok(node.worker()?.prediction_mut()),
            world => Ok((self.input.get()?, world)),
        }
    }

    pub(crate) fn server_step(&mut self, network: &Network) -> Result<Step<'_>> {
        match &mut self.world.get()?.server {
            Held::InMesh(node) => Ok(node.worker()?.step()?),
            world => Ok(self.input.get()?.step(network, world)?),
        }
    }

    pub(crate) fn any_prediction(&mut self) -> Result<&mut PredictionClient> {
        match &mut self.display.get()?.client {
            Held::InCity(city) => Ok(city.prediction_mut()),
            _ => self.prediction.get(),
        }
    }

    pub(crate) fn prediction_and_display(
        &mut self,
    ) -> Result<(&PredictionClient, &ReplicationClient)> {
        match &self.display.get()?.client {
            Held::InCity(city) => Ok((city.prediction(), city.replication())),
            display => Ok((self.prediction.get()?, display)),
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

    pub(crate) fn present(&mut self) -> Option<&mut T> {
        self.0.as_mut()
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

/// One side of replication, by itself, beneath a city, or in a mesh.
pub(crate) enum Held<T, City, Node = Infallible> {
    Alone(T),
    InCity(Box<City>),
    InMesh(Box<Node>),
}

impl<T, City, Node> Held<T, City, Node> {
    pub(crate) fn node(&mut self) -> Option<&mut Node> {
        if let Self::InMesh(node) = self { Some(node) } else { None }
    }

    pub(crate) fn alone(&mut self) -> Result<&mut T> {
        match self {
            Self::Alone(replication) => Ok(replication),
            Self::InCity(_) => Err(NcStatus::InvalidState.because("the city does this by itself")),
            Self::InMesh(_) => Err(NcStatus::InvalidState.because("the mesh does this by itself")),
        }
    }

    pub(crate) fn city(&mut self) -> Result<&mut City> {
        match self {
            Self::InCity(city) => Ok(city),
            _ => Err(NcStatus::InvalidState.because("no city is enabled")),
        }
    }
}

macro_rules! dereferences {
    ($($replication:ty, $city:ty, $mesh:ty, $node:ident => $shared:expr, $exclusive:expr;)*) => {$(
        impl Deref for Held<$replication, $city, $mesh> {
            type Target = $replication;

            #[inline]
            fn deref(&self) -> &$replication {
                match self {
                    Self::Alone(replication) => replication,
                    Self::InCity(city) => city.replication(),
                    Self::InMesh($node) => $shared,
                }
            }
        }

        impl DerefMut for Held<$replication, $city, $mesh> {
            #[inline]
            fn deref_mut(&mut self) -> &mut $replication {
                match self {
                    Self::Alone(replication) => replication,
                    Self::InCity(city) => city.replication_mut(),
                    Self::InMesh($node) => $exclusive,
                }
            }
        }
    )*};
}
dereferences! {
    ReplicationServer, CityServer, Node, node => node.replication(), node.replication_mut();
    ReplicationClient, CityClient, Infallible, never => match **never {}, match **never {};
}
