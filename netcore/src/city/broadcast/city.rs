use super::batches::Rotation;
use super::{Access, PedestrianBroadcaster, TrafficBroadcaster, TrafficLightBroadcaster, messages};
use crate::city::{
    PedestrianInitialStateRequest, PedestrianTransform, TrafficLightSnapshot, VehicleSnapshot,
};
use crate::service::{Module, ModuleContext, ProtocolError, SendError};
use crate::{Event, Network, Protocol};

/// All three broadcasters, with vehicles and pedestrians sharing a short budget fairly.
///
/// Were the two to broadcast one after the other, the second would lose everything before the first
/// lost anything.
///
/// ```
/// use netcore::city::*;
/// use netcore::transport::MemoryNetwork;
/// use netcore::{Instant, NetworkService, Protocol, Seed};
/// use std::time::Duration;
///
/// #[derive(Default)]
/// struct Game {
///     city: CityBroadcaster,
///     traffic: TrafficReceiver,
///     shown: Option<[f32; 3]>,
/// }
///
/// let mut host = NetworkService::<Game>::new(Protocol::new(), Seed::insecure(1));
/// host.add_module(CityBroadcaster::module(|game: &mut Game| &mut game.city))?;
/// host.add_module(TrafficReceiver::module(
///     |game: &mut Game| &mut game.traffic,
///     |game, _tick, update| {
///         if let VehicleUpdate::Moved(snapshot) = update {
///             game.shown = Some(snapshot.position);
///         }
///     },
/// ))?;
/// host.start_host(MemoryNetwork::new().server(), Default::default(), Default::default())?;
///
/// let (mut game, id) = (Game::default(), VehicleId(7));
/// game.city.traffic.spawn(&mut host, VehicleSpawn { id, ..Default::default() })?;
/// for frame in 0..20 {
///     let now = Instant::from(Duration::from_millis(16 * frame));
///     host.receive(now);
///     while host.poll(&mut game).is_some() {}
///     while host.next_tick().is_some() {
///         let car = VehicleSnapshot { id, position: [3.0, 0.0, 4.0], ..Default::default() };
///         game.city.broadcast(&mut host, &[car], &[], [])?;
///     }
///     host.flush(now);
/// }
/// assert_eq!(game.shown, Some([3.0, 0.0, 4.0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CityBroadcaster {
    /// Spawns and despawns vehicles.
    pub traffic: TrafficBroadcaster,
    /// Spawns, changes and despawns pedestrians.
    pub pedestrians: PedestrianBroadcaster,
    /// Knows the traffic lights.
    pub lights: TrafficLightBroadcaster,
    rotation: Rotation,
}

impl CityBroadcaster {
    /// The module for the broadcaster that `access` finds. It takes the place of the parts' own.
    pub fn module<G: 'static>(access: fn(&mut G) -> &mut Self) -> impl Module<G> {
        CityModule(access)
    }

    /// Does what the three parts' own `broadcast` do. Call it once a tick, in their place.
    pub fn broadcast(
        &mut self,
        network: &mut Network,
        vehicles: &[VehicleSnapshot],
        pedestrians: &[PedestrianTransform],
        lights: impl IntoIterator<Item = TrafficLightSnapshot>,
    ) -> Result<(), SendError> {
        self.lights.broadcast(network, lights)?;
        let vehicles = self.traffic.prepare(network, vehicles)?;
        let pedestrians = self.pedestrians.prepare(network, pedestrians)?;
        self.rotation.send(network, (vehicles, pedestrians))
    }
}

struct CityModule<G>(Access<G, CityBroadcaster>);

impl<G: 'static> Module<G> for CityModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        messages::add_traffic(protocol)?;
        messages::add_pedestrians(protocol)?;
        messages::add_lights(protocol)
    }

    fn start_server(&mut self, _: &mut G, context: &mut ModuleContext<'_, G>) {
        let access = self.0;
        context
            .register_fn::<PedestrianInitialStateRequest>(move |game, _, context| {
                access(game).pedestrians.note_request(context)
            })
            .expect(messages::ADDED);
    }

    fn stop_server(&mut self, game: &mut G) {
        let city = self.0(game);
        city.traffic.clear();
        city.pedestrians.clear();
        city.lights.clear();
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, network: &mut Network) {
        let city = self.0(game);
        city.lights.observe(event, network);
        city.traffic.observe(event, network);
        city.pedestrians.observe(event);
    }
}
