//! A city with one car. It expects a client to walk, get in, and drive north.

use std::time::Duration;

use netcore::city::{CityServer, FlatGround, VehicleId, VehicleSnapshot};
use netcore::replication::Registry;
use netcore::{NetworkService, Protocol, Seed, State};
use netcore_udp::UdpServer;

use crate::Outcome;
use crate::server::PATIENCE;

const MODEL: u16 = 3;
const FINISH_M: f32 = 10.0;

pub(crate) fn serve() -> Outcome {
    let mut city = CityServer::new(&Registry::new(), Default::default())?;
    let mut service = NetworkService::new(Protocol::new(), Seed::from_system()?);
    service.add_module(city.module(|city| city))?;
    let socket = UdpServer::bind("127.0.0.1:0")?;
    println!("{}", socket.local_addr());
    service.start_server(socket, Default::default())?;

    let car = VehicleSnapshot { id: VehicleId(7), position: [8.0, 0.0, 0.0], ..Default::default() };
    let began = std::time::Instant::now();
    while service.state() != State::Stopped {
        assert!(began.elapsed() < PATIENCE, "no client drove the car");
        service.receive(began.elapsed().into());
        while service.poll(&mut city).is_some() {}
        while service.state() == State::Serving && service.next_tick().is_some() {
            city.set_traffic(&[car], |_| MODEL)?;
            city.step(&mut service, &mut FlatGround)?;
            city.send(&mut service);
            if city.obstacles().any(|driven| driven.pose.position[2] > FINISH_M) {
                service.stop("the car has arrived");
            }
        }
        service.flush(began.elapsed().into());
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}
