//! The ways to stream a city. Each is a [`ServerMode`] and a [`ClientMode`], listed in this file.
//!
//! Both sides install every mode, so that their protocols match, and a client learns from its
//! server which one plays.

mod broadcast;

use std::fmt;

use broadcast::{BroadcastClient, BroadcastServer};
use clap::{Args, ValueEnum};
use netcore::time::TickRate;
use netcore::{Network, NetworkService, Tick, Wire};
use netcore_city::Frame;

use crate::Result;

/// How many entities of one kind a client holds: all that a trace may have.
const MAX_ENTITIES: usize = 1_000_000;

#[derive(Wire, Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Mode {
    /// Every pose in every tick
    #[default]
    Broadcast,
}

impl Mode {
    /// Whether it can send a client only what is near.
    pub(crate) fn limits_view(self) -> bool {
        match self {
            Self::Broadcast => false,
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| formatter.write_str(value.get_name()))
    }
}

/// How a server streams.
#[derive(Debug, Args)]
pub(crate) struct ModeOptions {
    /// How the city is sent
    #[arg(long, value_enum, default_value_t)]
    pub(crate) mode: Mode,
}

/// How far a client sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum View {
    All,
    Metres(f64),
}

pub(crate) trait ServerMode {
    /// Sends `frame` in the network's current tick. At the first tick, `previous` is empty.
    fn send(&mut self, network: &mut Network, previous: &Frame, frame: &Frame) -> Result;
}

pub(crate) trait ClientMode {
    /// The server has begun to play in this mode. Some of its messages may have come already.
    fn begin(&mut self, network: &mut Network, rate: TickRate) -> Result;

    /// Turns the last frame into the one for `tick`, with rows in rising order of id.
    ///
    /// Each tick is drawn once, in order. The last few may follow the server's goodbye.
    fn draw(&mut self, tick: Tick, frame: &mut Frame);
}

/// A server's game state.
#[derive(Default)]
pub(crate) struct Servers {
    broadcast: BroadcastServer,
}

impl Servers {
    pub(crate) fn install(service: &mut NetworkService<Self>) -> Result<Self> {
        BroadcastServer::install(service)?;
        Ok(Self::default())
    }

    pub(crate) fn get(&mut self, mode: Mode) -> &mut dyn ServerMode {
        match mode {
            Mode::Broadcast => &mut self.broadcast,
        }
    }
}

/// A client's game state.
#[derive(Default)]
pub(crate) struct Clients {
    broadcast: BroadcastClient,
}

impl Clients {
    pub(crate) fn install(service: &mut NetworkService<Self>) -> Result<Self> {
        BroadcastClient::install(service)?;
        Ok(Self::default())
    }

    pub(crate) fn get(&mut self, mode: Mode) -> &mut dyn ClientMode {
        match mode {
            Mode::Broadcast => &mut self.broadcast,
        }
    }
}
