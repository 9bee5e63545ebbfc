//! A server whose types are derived. It sends them to one client, and expects them back.

use std::time::Duration;

use netcore::city::{TrafficBatch, VehicleId, VehicleSnapshot};
use netcore::replication::{
    EntityId, Prefab, PrefabId, Registry, Replicated, ReplicationServer, ServerEvent,
};
use netcore::service::MessageType;
use netcore::wire::{Angle16, Half3, Records};
use netcore::{
    Channel, ClientId, Event, Message, Network, NetworkService, Protocol, Seed, State, Tick,
};
use netcore_udp::UdpServer;

use crate::Outcome;

const TRUCK: PrefabId = PrefabId::new(1);
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Message)]
#[message(id = 1)]
struct Note {
    number: u32,
}

#[derive(Message, Debug, Default, PartialEq)]
#[message(id = 3, to_client)]
enum Aim {
    #[default]
    Nowhere,
    At(ClientId),
    Along {
        way: Half3,
    },
}

#[derive(Message, Debug, PartialEq)]
#[message(id = 2)]
struct Order<'a> {
    is_urgent: bool,
    #[wire(bits = 5)]
    small: i8,
    #[wire(varint)]
    count: Option<u64>,
    #[wire(min = -8, max = 8, precision = 0.5)]
    place: [f32; 2],
    #[wire(max_len = 15)]
    name: &'a str,
    aims: Vec<Aim>,
    bytes: &'a [u8],
    stops: Records<'a, u16>,
    tick: Tick,
}

#[derive(Replicated, Debug, PartialEq)]
enum Mood {
    Calm,
    Late,
}

#[derive(Replicated, Debug, PartialEq)]
struct Load {
    #[replicated(min = -5, max = 40)]
    tons: i16,
    share: f64,
}

#[derive(Replicated, Debug, PartialEq)]
#[replicated(id = 1, owner_authoritative)]
struct Cargo {
    loads: [Load; 2],
    mood: Mood,
    heading: Angle16,
    #[replicated(max_bytes = 64)]
    route: Vec<u16>,
    #[replicated(encoded)]
    aim: Aim,
    trailer: Option<EntityId>,
}

fn order() -> Order<'static> {
    Order {
        is_urgent: true,
        small: -3,
        count: Some(300),
        place: [1.5, -8.0],
        name: "bus",
        aims: vec![Aim::Nowhere, Aim::Along { way: Half3::new([1.0, 2.0, 3.0]) }],
        bytes: &[1, 2],
        stops: Records::new(&[500, 600]),
        tick: Tick::new(70_000),
    }
}

fn cargo(truck: EntityId) -> Cargo {
    Cargo {
        loads: [Load { tons: -5, share: 0.9 }, Load { tons: 40, share: 0.1 }],
        mood: Mood::Late,
        heading: Angle16::from_degrees(45.0),
        route: vec![1, 2, 3],
        aim: Aim::At(ClientId::new(4)),
        trailer: Some(truck),
    }
}

fn greet(network: &mut Network, client: ClientId) -> Outcome {
    let vehicles = [7, 8].map(|id| VehicleSnapshot { id: VehicleId(id), ..Default::default() });
    let batch = TrafficBatch { tick: Tick::new(1), vehicles: Records::new(&vehicles) };
    network.send_to_client(client, &MessageType::of::<Note>().with_bytes(b"too long"))?;
    network.send_on(Channel::RELIABLE_ORDERED, client.into(), &batch)?;
    network.send_to_client(client, &Aim::At(ClientId::new(4)))?;
    Ok(network.send_to_client(client, &order())?)
}

pub(crate) fn serve() -> Outcome {
    let (mut protocol, mut registry) = (Protocol::new(), Registry::new());
    protocol.add::<Note>()?.add::<Order>()?.add::<Aim>()?.add::<TrafficBatch>()?;
    netcore::character::register(registry.add::<Cargo>()?)?;
    registry.add_prefab(Prefab::new(TRUCK, "truck"))?;
    let mut world = ReplicationServer::new(&registry, Default::default())?;
    let mut service = NetworkService::new(protocol, Seed::from_system()?);
    service.add_module(world.module(|world| world))?;
    let socket = UdpServer::bind("127.0.0.1:0")?;
    println!("{}", socket.local_addr());
    service.start_server(socket, Default::default())?;

    let (began, truck, mut has_order) = (std::time::Instant::now(), world.spawn(TRUCK)?, false);
    world.set(truck, &cargo(truck))?;
    while service.state() != State::Stopped {
        assert!(began.elapsed() < PATIENCE, "the client never sent everything back");
        service.receive(began.elapsed().into());
        while let Some(event) = service.poll(&mut world) {
            match event {
                Event::ClientConnected(client) => {
                    world.set_player(truck, client)?;
                    greet(&mut service, client)?;
                }
                Event::Message(incoming) => has_order = incoming.decode::<Order>()? == order(),
                _ => {}
            }
        }
        if has_order && let Some(ServerEvent::OwnerWrite(write)) = world.poll(&mut service) {
            assert_eq!(world.proposed(&write), Some(cargo(truck)));
            service.stop("all is as it was sent");
        }
        while service.next_tick().is_some() {
            world.send(&mut service);
        }
        service.flush(began.elapsed().into());
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}
