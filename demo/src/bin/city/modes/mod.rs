//! The ways to stream a city. Each is a [`ServerMode`] and a [`ClientMode`], listed in this file.
//!
//! Both sides install every mode, so that their protocols match, and a client learns from its
//! server which one plays.

mod broadcast;
mod replicate;
mod role;
mod rows;

use std::fmt;

use broadcast::{BroadcastClient, BroadcastServer};
use clap::{Args, ValueEnum, value_parser};
use netcore::city::{PedestrianId, VehicleId};
use netcore::time::{TickRate, TickTime};
use netcore::{ClientId, Network, NetworkService, Tick, Wire};
use netcore_city::{Frame, Meddling};
pub(crate) use replicate::{Bot, Deeds};
use replicate::{ReplicateClient, ReplicateServer};
pub(crate) use role::Role;

use crate::Result;
use crate::cli::tolerance_cm;
use crate::reel::Reel;
use crate::view::View;
use crate::workers::Workers;

/// How many entities of one kind a client holds: all that a trace may have.
const MAX_ENTITIES: usize = 1_000_000;
const DEFAULT_BOTS: u16 = 4;

#[derive(Wire, Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Mode {
    /// Changes of course, to those who see them
    #[default]
    Replicate,
    /// Every pose in every tick
    Broadcast,
}

impl Mode {
    /// Whether it can send a client only what is near.
    pub(crate) fn limits_view(self) -> bool {
        match self {
            Self::Replicate => true,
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
    /// How far a client's copy of a position may stray, in mode replicate [default: 10]
    #[arg(long, value_name = "N", value_parser = tolerance_cm)]
    pub(crate) tolerance_cm: Option<f64>,
    /// How many threads share the work for the clients, in mode replicate
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u16).range(1..=256))]
    pub(crate) threads: u16,
    /// How many bot players walk and drive, in mode replicate [default: 4 in the built-in city]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=256))]
    pub(crate) bots: Option<u16>,
}

impl ModeOptions {
    /// Refuses an option that the mode would ignore.
    pub(crate) fn check(&self) -> Result {
        if self.mode != Mode::Replicate && (self.tolerance_cm.is_some() || self.threads > 1) {
            return Err(format!("mode {} takes no --tolerance-cm or --threads", self.mode).into());
        }
        Ok(())
    }

    pub(crate) fn bot_count(&self, reel: &Reel) -> Result<u16> {
        match (self.mode == Mode::Replicate && reel.is_live, self.bots) {
            (true, count) => Ok(count.unwrap_or(DEFAULT_BOTS)),
            (false, None | Some(0)) => Ok(0),
            (false, _) => Err("bots play only in the built-in city, in mode replicate".into()),
        }
    }
}

pub(crate) trait ServerMode {
    fn welcome(&mut self, _client: ClientId, _view: View) {}

    fn forget(&mut self, _client: ClientId) {}

    /// Sends `frame` in the network's current tick. At the first tick, `previous` is empty.
    fn send(&mut self, network: &mut Network, previous: &Frame, frame: &Frame) -> Result;

    /// A tick before the first frame or after the last, in which what was lost may go again.
    fn send_unchanged(&mut self, _network: &mut Network) -> Result {
        Ok(())
    }

    /// What players did to the world in the latest tick.
    fn meddling(&self) -> Option<&Meddling> {
        None
    }
}

pub(crate) trait ClientMode {
    /// The server has begun to play in this mode. Some of its messages may have come already.
    fn begin(&mut self, _network: &mut Network, _rate: TickRate) -> Result {
        Ok(())
    }

    /// The server's time that the display should be at now.
    fn display_time(&mut self, network: &Network) -> Option<TickTime>;

    /// Whether the display has all that was there when the client joined, as far as the mode can tell.
    fn is_complete(&self) -> bool {
        true
    }

    /// Turns the last frame into the one for `tick`, with rows in rising order of id.
    ///
    /// Each tick is drawn once, in order. The last few may follow the server's goodbye.
    fn draw(&mut self, tick: Tick, frame: &mut Frame);
}

/// A server's game state.
pub(crate) struct Servers {
    replicate: ReplicateServer,
    broadcast: BroadcastServer,
}

impl Servers {
    pub(crate) fn install(
        service: &mut NetworkService<Self>,
        options: &ModeOptions,
        reel: &Reel,
        workers: Workers,
    ) -> Result<Self> {
        Ok(Self {
            replicate: ReplicateServer::install(service, options, reel, workers)?,
            broadcast: BroadcastServer::install(service)?,
        })
    }

    pub(crate) fn players(&self) -> impl Iterator<Item = netcore::city::Player> {
        self.replicate.city.players()
    }

    pub(crate) fn explain(&self, client: ClientId, id: u32) -> String {
        let city = &self.replicate.city;
        let entity =
            city.vehicle_entity(VehicleId(id)).or(city.pedestrian_entity(PedestrianId(id)));
        match entity.map(|entity| city.replication().explain(client, entity)) {
            Some(Ok(explanation)) => format!("for {client}, {id} is {explanation}"),
            Some(Err(error)) => error.to_string(),
            None => format!("no vehicle or pedestrian has the id {id}"),
        }
    }

    pub(crate) fn deeds(&self) -> Deeds {
        self.replicate.deeds()
    }

    pub(crate) fn get(&mut self, mode: Mode) -> &mut dyn ServerMode {
        match mode {
            Mode::Replicate => &mut self.replicate,
            Mode::Broadcast => &mut self.broadcast,
        }
    }
}

/// A client's game state.
pub(crate) struct Clients {
    replicate: ReplicateClient,
    broadcast: BroadcastClient,
}

impl Clients {
    pub(crate) fn install(service: &mut NetworkService<Self>, role: Role) -> Result<Self> {
        Ok(Self {
            replicate: ReplicateClient::install(service, role)?,
            broadcast: BroadcastClient::install(service, role)?,
        })
    }

    pub(crate) fn deeds_seen(&self) -> Deeds {
        self.replicate.seen
    }

    pub(crate) fn city(&mut self) -> &mut netcore::city::CityClient {
        &mut self.replicate.city
    }

    pub(crate) fn get(&mut self, mode: Mode) -> &mut dyn ClientMode {
        match mode {
            Mode::Replicate => &mut self.replicate,
            Mode::Broadcast => &mut self.broadcast,
        }
    }
}
