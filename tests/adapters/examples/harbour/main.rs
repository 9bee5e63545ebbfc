//! The server that the browser package is tested against: `harbour BOATS [GRACE_SECONDS]` or
//! `harbour town`.
//!
//! It listens on loopback, prints its addresses and key as JSON, and then says who leaves and why.

mod town;
mod types;

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use netcore::character::Character;
use netcore::prediction::PredictionServer;
use netcore::replication::{EntityId, Pose, ReplicationServer, ServerEvent};
use netcore::service::{Incoming, Redirect};
use netcore::wire::{Angle16, PackedRotation};
use netcore::{ClientId, Event, Network, NetworkService, Seed, ServerConfig, Tick};
use netcore_webrtc::WebRtcServer;
use netcore_websocket::WebSocketServer;
use types::*;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Enough for a page on a busy machine, and less than the minute for which a test stops one.
const PATIENCE: Duration = Duration::from_secs(40);

struct Harbour {
    replication: ReplicationServer,
    prediction: PredictionServer,
    boats: Vec<EntityId>,
    /// A new one each second.
    flare: EntityId,
    counts: BTreeMap<ClientId, u32>,
}

fn main() -> Result {
    match std::env::args().nth(1).ok_or("name a number of boats, or `town`")?.as_str() {
        "town" => town::run(),
        boats => run(Harbour::new(boats.parse()?)?),
    }
}

/// Listens, and runs `frame` between each receive and flush.
fn serve<G: 'static>(
    mut service: NetworkService<G>,
    mut frame: impl FnMut(&mut NetworkService<G>) -> Result,
) -> Result {
    let webrtc = WebRtcServer::bind("127.0.0.1:0")?;
    let websocket = WebSocketServer::bind("127.0.0.1:0")?;
    let addresses = (webrtc.signalling_addr().ok_or("signalling is off")?, websocket.local_addr());
    let mut config = ServerConfig::default();
    (config.connection.timeout, config.connection.connect_timeout) = (PATIENCE, PATIENCE);
    if let Some(seconds) = std::env::args().nth(2) {
        config.grace_period = Duration::from_secs(seconds.parse()?);
    }
    service.start_server(webrtc, config)?;
    service.add_transport(websocket)?;
    let key = service.public_key().ok_or("no server runs")?.to_bytes();
    println!(
        r#"{{"webrtc":"http://{}/","websocket":"ws://{}/","key":{key:?}}}"#,
        addresses.0, addresses.1
    );

    let start = std::time::Instant::now();
    loop {
        let now = start.elapsed().into();
        service.receive(now);
        frame(&mut service)?;
        service.flush(now);
        std::thread::sleep(Duration::from_millis(4));
    }
}

fn run(mut harbour: Harbour) -> Result {
    let mut service = NetworkService::new(protocol()?, Seed::from_system()?);
    service.add_module(harbour.replication.module(|game: &mut Harbour| &mut game.replication))?;
    service.add_module(harbour.prediction.module(|game: &mut Harbour| &mut game.prediction))?;
    serve(service, |service| {
        while let Some(event) = service.poll(&mut harbour) {
            match event {
                Event::ClientConnected(client) => harbour.welcome(client, service)?,
                Event::ClientDisconnected(client, reason) => {
                    harbour.counts.remove(&client);
                    println!("{reason}");
                }
                Event::Message(incoming) => {
                    if let Some(client) = incoming.sender().client() {
                        Request::read(&incoming)?.answer(client, service)?;
                    }
                }
                _ => {}
            }
        }
        harbour.serve_requests(service)?;
        while let Some(tick) = service.next_tick() {
            harbour.step(tick, service)?;
        }
        Ok(())
    })
}

enum Request {
    Echo(Letter),
    Remark(String),
    Kick,
    Nothing,
}

impl Request {
    fn read(incoming: &Incoming<'_>) -> Result<Self> {
        Ok(if incoming.is::<Letter>() {
            Self::Echo(incoming.decode::<Letter>()?)
        } else if incoming.is::<Cargo>() {
            Self::Remark(format!("{} bytes", incoming.decode::<Cargo>()?.0.len()))
        } else if incoming.is::<KickMe>() {
            Self::Kick
        } else {
            Self::Nothing
        })
    }

    fn answer(self, client: ClientId, network: &mut Network) -> Result {
        match self {
            Self::Echo(letter) => {
                network.send_to_client(client, &letter)?;
                network.send_to_client(client, &Remark(&format!("{letter:?}")))?;
            }
            Self::Remark(text) => network.send_to_client(client, &Remark(&text))?,
            Self::Kick => dismiss(client, network)?,
            Self::Nothing => {}
        }
        Ok(())
    }
}

/// A client that joined with a URL is sent there, and any other is kicked.
fn dismiss(client: ClientId, network: &mut Network) -> Result {
    let info = network.client_info(client).ok_or("the client has just asked")?;
    let address = String::from_utf8(info.join_data.clone())?;
    if !address.contains("://") {
        return Ok(network.kick(client, "as you wish")?);
    }
    let key = network.public_key().ok_or("no server runs")?;
    Ok(network
        .redirect(client, &Redirect::new(address).with_ticket([1, 2]).with_pinned_key(key))?)
}

impl Harbour {
    fn new(boat_count: u16) -> Result<Self> {
        let mut replication = ReplicationServer::new(&registry()?, Default::default())?;
        let mut boats = Vec::new();
        for number in 0..boat_count {
            let boat = replication.spawn(BOAT)?;
            replication.set(boat, &Hull { number })?;
            boats.push(boat);
        }
        let flare = replication.spawn(FLARE)?;
        let prediction = PredictionServer::new(&registry()?, Default::default())?;
        Ok(Self { replication, prediction, boats, flare, counts: BTreeMap::new() })
    }

    fn welcome(&mut self, client: ClientId, network: &Network) -> Result {
        let info = network.client_info(client).ok_or("the client has just connected")?;
        let sailor = Sailor {
            health: 72.5,
            rank: Rank::Captain,
            boat: self.boats.first().copied(),
            name: String::from_utf8(info.join_data.clone())?,
            gold_coins: u64::MAX,
            route: vec![3, -4],
            gaze: Angle16::from_degrees(90.0),
        };
        let flag = Flag { colour: [0; 3], tilt: PackedRotation::IDENTITY, motto: String::new() };
        let entity = self.replication.spawn(SAILOR)?;
        self.replication.set(entity, &sailor)?;
        self.replication.set(entity, &flag)?;
        self.replication.set_player(entity, client)?;
        let walker = self.replication.spawn(WALKER)?;
        self.replication.set(walker, &Character::default())?;
        self.replication.set_owner(walker, Some(client))?;
        self.prediction.set_control(&self.replication, client, Some(walker))?;
        self.counts.insert(client, 0);
        Ok(())
    }

    fn serve_requests(&mut self, network: &mut Network) -> Result {
        let server = &mut self.replication;
        while let Some(event) = server.poll(network) {
            match event {
                ServerEvent::Call { entity, payload, .. } => {
                    server.emit(network, entity, &payload.decode::<Knock>()?)?;
                }
                ServerEvent::OwnerWrite(write) => match (write.pose(), server.proposed(&write)) {
                    (Some(pose), _) => server.teleport(write.entity(), pose)?,
                    (_, Some(flag @ Flag { colour: [..=254, ..], .. })) => {
                        server.set(write.entity(), &flag)?;
                    }
                    _ => server.refuse(network, &write),
                },
                _ => {}
            }
        }
        Ok(())
    }

    /// Each boat circles at 20 m round a point of its own, so a test knows where it must be.
    fn step(&mut self, tick: Tick, network: &mut Network) -> Result {
        for (number, &boat) in (0u16..).zip(&self.boats) {
            let angle = f32::from(number % 100) + tick.get() as f32 * 0.005;
            let position = [f32::from(number) + 20.0 * angle.cos(), 0.0, 20.0 * angle.sin()];
            self.replication.set_pose(boat, Pose::with_yaw(position, 90.0))?;
        }
        if tick.get().is_multiple_of(20) {
            self.replication.despawn(self.flare)?;
            self.flare = self.replication.spawn(FLARE)?;
        }
        for (&client, count) in &mut self.counts {
            // It fails only for a client whose leaving is yet to be polled.
            network.send_to_client(client, &Count(*count)).ok();
            *count += 1;
        }
        network.broadcast_to_clients(&Pulse)?;
        simulate(&mut self.prediction.step(network, &mut self.replication)?)?;
        self.prediction.send(network, &mut self.replication);
        self.replication.send(network);
        Ok(())
    }
}
