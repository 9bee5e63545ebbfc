//! What a session's modules work on.

use netcore::NetworkService;
use netcore::city::{CityClient, CityClientConfig};
use netcore::prediction::{PredictionClient, PredictionConfig};
use netcore::replication::{DisplayConfig, Registry, ReplicationClient};
use wasm_bindgen::JsError;

use crate::js::Result;

#[derive(Debug)]
pub(crate) enum Game {
    Plain(Box<ReplicationClient>, Option<Box<PredictionClient>>),
    /// A city has a display and a prediction of its own.
    City(Box<CityClient>),
}

const INSTALLED: &str = "a module is installed only with its part of the game";

impl Game {
    /// Without a registry, the server does not replicate and the display stays empty.
    pub(crate) fn install_plain(
        service: &mut NetworkService<Self>,
        registry: Option<&Registry>,
        display: DisplayConfig,
        prediction: Option<PredictionConfig>,
    ) -> Result<Self> {
        let empty = Registry::new();
        let display = Box::new(ReplicationClient::new(registry.unwrap_or(&empty), display)?);
        if registry.is_some() {
            service.add_module(display.module(Self::display_mut))?;
        }
        let own =
            prediction.map(|config| PredictionClient::new(registry.unwrap_or(&empty), config));
        let own = own.transpose()?.map(Box::new);
        if let Some(own) = &own {
            service.add_module(own.module(|game: &mut Self| game.own_mut().expect(INSTALLED)))?;
        }
        Ok(Self::Plain(display, own))
    }

    pub(crate) fn install_city(
        service: &mut NetworkService<Self>,
        registry: Option<&Registry>,
        display: DisplayConfig,
        prediction: Option<PredictionConfig>,
    ) -> Result<Self> {
        let mut config = CityClientConfig::default();
        (config.display, config.prediction) = (display, prediction.unwrap_or_default());
        let city = Box::new(CityClient::new(registry.unwrap_or(&Registry::new()), config)?);
        service.add_module(city.module(|game: &mut Self| game.city_mut().expect(INSTALLED)))?;
        Ok(Self::City(city))
    }

    pub(crate) fn display(&self) -> &ReplicationClient {
        match self {
            Self::Plain(display, _) => display,
            Self::City(city) => city.replication(),
        }
    }

    pub(crate) fn display_mut(&mut self) -> &mut ReplicationClient {
        match self {
            Self::Plain(display, _) => display,
            Self::City(city) => city.replication_mut(),
        }
    }

    pub(crate) fn own(&self) -> Option<&PredictionClient> {
        match self {
            Self::Plain(_, own) => own.as_deref(),
            Self::City(city) => Some(city.prediction()),
        }
    }

    pub(crate) fn own_mut(&mut self) -> Option<&mut PredictionClient> {
        match self {
            Self::Plain(_, own) => own.as_deref_mut(),
            Self::City(city) => Some(city.prediction_mut()),
        }
    }

    /// What the game's own step function runs on. A city runs its steps itself.
    pub(crate) fn stepped(&mut self) -> Option<(&mut PredictionClient, &ReplicationClient)> {
        match self {
            Self::Plain(display, own) => Some((own.as_deref_mut()?, display)),
            Self::City(_) => None,
        }
    }

    pub(crate) fn city(&self) -> Result<&CityClient> {
        if let Self::City(city) = self { Ok(city) } else { Err(no_city()) }
    }

    pub(crate) fn city_mut(&mut self) -> Result<&mut CityClient> {
        if let Self::City(city) = self { Ok(city) } else { Err(no_city()) }
    }
}

fn no_city() -> JsError {
    JsError::new("this client has no city: give createClient the option `city`")
}
