//! Setting up: the plugin, and what a game registers with it.

use std::sync::Mutex;

use bevy_app::{App, Plugin};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use netcore::prediction::{InputConfig, PredictionClient, PredictionConfig, PredictionServer};
use netcore::replication::{
    DisplayConfig, Prefab, Registry, Replicated, ReplicationClient, ReplicationConfig,
    ReplicationServer, Strategy,
};
use netcore::{NetworkService, Protocol, Seed, State};

use crate::messages::Mailboxes;
use crate::net::Halves;
use crate::{
    Clock, Connection, ConnectionState, Failure, Net, OwnedMessage, Proposal, Received, client,
    schedule, server,
};

/// Adds networking. Start from [`default`](Self::default) and set fields.
///
/// # Panics
/// When the app's plugins finish, if a setting is invalid or the system has no randomness.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NetcorePlugin {
    /// How the server replicates.
    pub replication: ReplicationConfig,
    /// How it takes input.
    pub input: InputConfig,
    /// How a client shows what it gets.
    pub display: DisplayConfig,
    /// How it predicts.
    pub prediction: PredictionConfig,
    /// A number that both sides must share, for changes that the types do not show.
    pub version: u32,
    /// For tests alone: replaces the system's randomness, so that a run can be replayed.
    pub insecure_seed: Option<u64>,
}

/// What has been registered, until the plugin finishes.
#[derive(Resource, Default)]
struct Setup {
    protocol: Protocol,
    registry: Registry,
    mailboxes: Mailboxes,
    /// Without it prediction stays out of the protocol, so that a peer need not have it either.
    predicts: bool,
}

/// Registers a game's types, which must be the same on both sides. Add the plugin first.
///
/// # Panics
/// Each of these, if the plugin is missing or has finished, or if the type is invalid or its id taken.
pub trait NetcoreAppExt: sealed::Sealed {
    /// Lets `T` be sent, and arrive as a [`Received<T>`].
    fn add_network_message<T: OwnedMessage>(&mut self) -> &mut Self;

    /// Replicates `T` on every entity with [`Replicate`](crate::Replicate), whenever it has changed.
    fn replicate<T: Replicated + Component<Mutability = Mutable> + PartialEq>(
        &mut self,
    ) -> &mut Self;

    /// Adds a type of input.
    fn add_input<I: Replicated>(&mut self) -> &mut Self;

    /// Adds a kind of entity.
    fn add_prefab(&mut self, prefab: Prefab) -> &mut Self;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::App {}
}

impl NetcoreAppExt for App {
    fn add_network_message<T: OwnedMessage>(&mut self) -> &mut Self {
        register(self, |setup| {
            setup.mailboxes.add::<T>();
            setup.protocol.add::<T>().map(drop)
        });
        self.add_message::<Received<T>>()
    }

    fn replicate<T: Replicated + Component<Mutability = Mutable> + PartialEq>(
        &mut self,
    ) -> &mut Self {
        register(self, |setup| {
            setup.predicts |= T::STRATEGY == Strategy::Predicted;
            setup.registry.add::<T>().map(drop)
        });
        server::add_component::<T>(self);
        client::add_component::<T>(self);
        self
    }

    fn add_input<I: Replicated>(&mut self) -> &mut Self {
        assert!(I::STRATEGY == Strategy::Input, "`{}` needs `#[replicated(input)]`", I::NAME);
        register(self, |setup| {
            setup.predicts = true;
            setup.registry.add::<I>().map(drop)
        });
        self
    }

    fn add_prefab(&mut self, prefab: Prefab) -> &mut Self {
        register(self, |setup| setup.registry.add_prefab(prefab).map(drop));
        self
    }
}

fn register<E: std::fmt::Display>(app: &mut App, add: impl FnOnce(&mut Setup) -> Result<(), E>) {
    let setup = app.world_mut().get_resource_mut::<Setup>();
    let mut setup =
        setup.expect("register types after adding `NetcorePlugin`, and before the app runs");
    add(&mut setup).unwrap_or_else(|error| panic!("{error}"));
}

impl Plugin for NetcorePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Setup>().init_resource::<Clock>();
        app.insert_resource(ConnectionState { state: State::Stopped, client: None });
        app.add_message::<Connection>().add_message::<Proposal>().add_message::<Failure>();
        schedule::add_to(app);
        server::add_to(app);
        client::add_to(app);
    }

    fn finish(&self, app: &mut App) {
        let setup = app.world_mut().remove_resource::<Setup>().expect("a plugin finishes once");
        let net =
            self.net(setup).unwrap_or_else(|error| panic!("netcore cannot be set up: {error}"));
        app.insert_resource(net);
    }
}

impl NetcorePlugin {
    fn net(&self, setup: Setup) -> Result<Net, Box<dyn std::error::Error>> {
        let Setup { mut protocol, registry, mailboxes, predicts } = setup;
        let halves = Halves {
            server: ReplicationServer::new(&registry, self.replication.clone())?,
            inputs: PredictionServer::new(&registry, self.input.clone())?,
            display: ReplicationClient::new(&registry, self.display.clone())?,
            own: PredictionClient::new(&registry, self.prediction.clone())?,
        };
        protocol.set_version(self.version);
        let seed =
            self.insecure_seed.map_or_else(Seed::from_system, |seed| Ok(Seed::insecure(seed)))?;
        let mut service = NetworkService::new(protocol, seed);
        service.add_module(halves.server.module(|halves: &mut Halves| &mut halves.server))?;
        service.add_module(halves.display.module(|halves: &mut Halves| &mut halves.display))?;
        if predicts {
            service.add_module(halves.inputs.module(|halves: &mut Halves| &mut halves.inputs))?;
            service.add_module(halves.own.module(|halves: &mut Halves| &mut halves.own))?;
        }
        let (originals, replicas) = Default::default();
        Ok(Net {
            service: Mutex::new(service),
            halves,
            mailboxes,
            originals,
            replicas,
            stepping: None,
        })
    }
}
