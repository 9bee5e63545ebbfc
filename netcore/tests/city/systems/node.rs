//! One process of the test game: a server, a client or both.

use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};

use netcore::city::*;
use netcore::replication::{Axis, Prefab, PrefabId, Registry};
use netcore::transport::{MemoryTransport, Simulated};
use netcore::wire::Angle16;
use netcore::{ClientId, NetworkService, Protocol, Seed};

use super::engine::Law;

pub(crate) const FRAME_S: f32 = 0.016;
/// A prefab of the game's own, for players.
pub(crate) const HERO: PrefabId = PrefabId::new(1);

pub(crate) struct Game {
    pub server: CityServer,
    pub client: CityClient,
}

pub(crate) struct Node {
    pub service: NetworkService<Game>,
    pub game: Game,
    pub law: Law,
    pub log: Vec<CityClientEvent>,
    /// The engine's own physics of a vehicle that this client is the authority of.
    pub body: Option<Chassis>,
    pub pedals: VehicleInput,
    /// How much faster than it should that physics runs.
    pub cheat: f32,
    /// What an engine that follows the events has built, by kind and id.
    scene: BTreeSet<(char, u32)>,
}

impl Node {
    pub(crate) fn new(config: &CityServerConfig, seed: u64) -> Self {
        let mut registry = Registry::new();
        registry.add_prefab(Prefab::new(HERO, "hero")).unwrap();
        let game = Game {
            server: CityServer::new(&registry, config.clone()).unwrap(),
            client: CityClient::new(&registry, Default::default()).unwrap(),
        };
        Self {
            service: NetworkService::new(Protocol::new(), Seed::insecure(seed)),
            game,
            law: Law::default(),
            log: Vec::new(),
            body: None,
            pedals: VehicleInput::default(),
            cheat: 1.0,
            scene: BTreeSet::new(),
        }
    }

    pub(crate) fn serving(mut self) -> Self {
        self.service
            .add_module(self.game.server.module(|game: &mut Game| &mut game.server))
            .unwrap();
        self
    }

    pub(crate) fn playing(mut self) -> Self {
        self.service
            .add_module(self.game.client.module(|game: &mut Game| &mut game.client))
            .unwrap();
        self
    }

    pub(crate) fn id(&self) -> ClientId {
        self.service.client_id().unwrap()
    }

    pub(crate) fn me(&self) -> Player {
        self.local_player().unwrap()
    }

    /// A host's own client has none.
    pub(crate) fn link(&mut self) -> Option<&mut Simulated<MemoryTransport>> {
        self.service.transport_mut()
    }

    pub(crate) fn signal_ready(&mut self) {
        self.game.client.ready(&mut self.service).unwrap();
    }

    pub(crate) fn ask_in(&mut self, vehicle: VehicleId, seat: Seat) {
        self.game.client.request_enter(&mut self.service, vehicle, seat).unwrap();
    }

    pub(crate) fn ask_out(&mut self) {
        self.game.client.request_exit(&mut self.service).unwrap();
    }

    pub(crate) fn press(&mut self, throttle: f32, steering: f32) {
        self.set_driving(Controls { throttle, steering, ..Default::default() }).unwrap();
        [self.pedals.throttle, self.pedals.steering] =
            [throttle, steering].map(|axis| (axis * 127.0) as i8);
    }

    pub(crate) fn position_of(&self, vehicle: VehicleId) -> [f32; 3] {
        self.vehicle(vehicle).unwrap().pose.position
    }

    pub(crate) fn count(&self, wanted: CityClientEvent) -> usize {
        self.log.iter().filter(|&&event| event == wanted).count()
    }

    /// The events so far that `is_wanted` picks.
    pub(crate) fn heard(&self, is_wanted: fn(&CityClientEvent) -> bool) -> Vec<CityClientEvent> {
        self.log.iter().copied().filter(is_wanted).collect()
    }

    pub(crate) fn play(&mut self) -> Result<(), CityError> {
        self.run_own_physics();
        self.game.client.update(&mut self.service, &mut self.law)
    }

    /// Logs the frame's events, and checks that they tell the truth about what there is.
    pub(crate) fn record(&mut self) {
        use CityClientEvent::*;
        let scene = &mut self.scene;
        for &event in self.game.client.events() {
            let makes_sense = match event {
                VehicleSpawned { vehicle, .. } => scene.insert(('v', vehicle.0)),
                VehicleDespawned(id) => scene.remove(&('v', id.0)),
                HornStarted(id) | HornStopped(id) => scene.contains(&('v', id.0)),
                PedestrianSpawned { pedestrian, .. } => scene.insert(('w', pedestrian.0)),
                PedestrianDespawned(id) => scene.remove(&('w', id.0)),
                Ragdoll(PedestrianRagdoll { id, .. }) | StoodUp(id) => scene.contains(&('w', id.0)),
                PlayerSpawned(id) => scene.insert(('p', id.0)),
                PlayerDespawned(id) => scene.remove(&('p', id.0)),
                Entered(id, _) | Exited(id, _) | LocalPlayerSpawned(id) => {
                    scene.contains(&('p', id.0))
                }
                _ => true,
            };
            assert!(makes_sense, "{event:?}");
            self.log.push(event);
        }
        let pedestrians = self.pedestrians().map(|shown| ('w', shown.id.0));
        let shown = self.vehicles().map(|shown| ('v', shown.id.0)).chain(pedestrians);
        assert!(shown.eq(self.scene.range(('v', 0)..).copied()));
    }

    fn run_own_physics(&mut self) {
        let controlled = self.prediction().controlled().filter(|_| self.has_vehicle_authority());
        let Some(shown) = self.vehicles().find(|shown| Some(shown.entity) == controlled) else {
            self.body = None;
            return;
        };
        let as_shown = Chassis {
            position: shown.pose.position,
            velocity: shown.velocity,
            yaw: Angle16::from_degrees(shown.pose.rotation.to_yaw_degrees(Axis::Y)),
            ..Default::default()
        };
        let mut body = self.body.unwrap_or(as_shown);
        if let Some(Correction::Teleport(_)) = self.correction(shown.id, body.pose()) {
            body = as_shown;
        }
        body.roll(self.pedals, FRAME_S * self.cheat);
        self.claim_vehicle_pose(body.pose()).unwrap();
        self.body = Some(body);
    }
}

impl Deref for Node {
    type Target = CityClient;

    fn deref(&self) -> &CityClient {
        &self.game.client
    }
}

impl DerefMut for Node {
    fn deref_mut(&mut self) -> &mut CityClient {
        &mut self.game.client
    }
}
