//! A client, whose player runs to and fro across a border. It knows nothing of the mesh.

use netcore::prediction::PredictionClient;
use netcore::replication::{ClientEvent, ReplicationClient};
use netcore::{ClientConfig, Event, Instant, NetworkService, Protocol, Seed};
use netcore_udp::UdpClient;

use super::game::{self, Runner, Stick};
use crate::Result;

/// How far past the border a player turns round, which is well beyond where it is handed over.
const TURN_M: f32 = 5.0;

pub(super) struct Player {
    service: NetworkService<Screen>,
    screen: Screen,
    stick: Stick,
    pub(super) disconnects: u64,
    pub(super) despawns: u64,
}

struct Screen {
    view: ReplicationClient,
    own: PredictionClient,
}

impl Player {
    pub(super) fn connect(address: &str, index: u16) -> Result<Self> {
        let registry = game::registry()?;
        let screen = Screen {
            view: ReplicationClient::new(&registry, Default::default())?,
            own: PredictionClient::new(&registry, Default::default())?,
        };
        let mut service = NetworkService::new(Protocol::new(), Seed::from_system()?);
        service.add_module(screen.view.module(|screen: &mut Screen| &mut screen.view))?;
        service.add_module(screen.own.module(|screen: &mut Screen| &mut screen.own))?;
        let mut config = ClientConfig::default();
        config.join_data = netcore::wire::encode(&index, &mut [0; 2])?.to_vec();
        service.start_client(UdpClient::connect(address)?, config)?;
        Ok(Self { service, screen, stick: Stick { east: 1 }, disconnects: 0, despawns: 0 })
    }

    pub(super) fn frame(&mut self, now: Instant) -> Result {
        let Self { service, screen, stick, .. } = self;
        service.receive(now);
        while let Some(event) = service.poll(screen) {
            match event {
                Event::Disconnected(_) => self.disconnects += 1,
                Event::ConnectFailed(reason) => {
                    return Err(format!("cannot connect to the gateway: {reason}").into());
                }
                _ => {}
            }
        }
        let runner = screen.own.controlled().and_then(|player| screen.own.get::<Runner>(player));
        if runner.is_some_and(|runner| runner.east_of_home_m * f32::from(stick.east) > TURN_M) {
            stick.east = -stick.east;
        }
        screen.own.set_input(stick)?;
        while let Some(mut step) = screen.own.next_step(service, &screen.view) {
            game::move_players(&mut step)?;
        }
        screen.view.update(service);
        let is_despawn = |event: &&ClientEvent| matches!(event, ClientEvent::Despawned { .. });
        self.despawns += screen.view.events().iter().filter(is_despawn).count() as u64;
        service.flush(now);
        Ok(())
    }

    pub(super) fn is_playing(&self) -> bool {
        self.screen.own.controlled().is_some()
    }

    pub(super) fn entities_shown(&self) -> usize {
        self.screen.view.entity_count()
    }

    pub(super) fn corrections(&self) -> u64 {
        self.screen.own.stats().corrections
    }
}
