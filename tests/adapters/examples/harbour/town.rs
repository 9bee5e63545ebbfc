//! A city of four standing cars, whose drivers are their authority. `tests/browser/page/town.ts` is its client.

use std::collections::BTreeMap;

use netcore::character::WalkInput;
use netcore::city::*;
use netcore::prediction::Step;
use netcore::replication::{
    EntityId, Pose, Registry, Replicated, ReplicationError, ReplicationServer,
};
use netcore::{ClientId, NetworkService, Seed};

use crate::types::{Remark, protocol};
use crate::{Result, serve};

const CARS: [[f32; 3]; 4] =
    [[3.0, 0.0, 0.0], [0.0, 0.0, 200.0], [0.0, 0.0, -200.0], [0.0, 0.0, -50.0]];

/// For how many ticks a player has pushed forwards.
#[derive(Replicated)]
#[replicated(id = 1, predicted)]
struct Pedometer {
    ticks: u32,
}

struct Law;

impl Physics for Law {
    fn step(&mut self, step: &mut Step<'_>) -> std::result::Result<(), ReplicationError> {
        step.each(|step, player, pedometer: &mut Pedometer| {
            let input = step.input::<WalkInput>(player);
            pedometer.ticks += u32::from(input.is_some_and(|input| input.forward > 0.0));
            Ok(())
        })
    }
}

impl Rules for Law {
    fn spawn_player(
        &mut self,
        world: &mut ReplicationServer,
        _: ClientId,
        _: &mut Pose,
    ) -> Option<EntityId> {
        let player = world.spawn(PLAYER).ok()?;
        world.set(player, &Pedometer { ticks: 0 }).ok().map(|_| player)
    }

    fn authority(&mut self, _: &Player, _: VehicleId) -> DrivingAuthority {
        DrivingAuthority::Driver { max_speed_m_s: 40.0 }
    }
}

/// It tells each client of a change in its camera, as the server has that.
pub(crate) fn run() -> Result {
    let mut registry = Registry::new();
    registry.add::<Pedometer>()?;
    let mut city = CityServer::new(&registry, Default::default())?;
    let mut service = NetworkService::new(protocol()?, Seed::from_system()?);
    service.add_module(city.module(|city| city))?;

    let car =
        |(id, position)| VehicleSnapshot { id: VehicleId(id), position, ..Default::default() };
    let cars: Vec<_> = (0..).zip(CARS).map(car).collect();
    let mut cameras = BTreeMap::new();
    serve(service, |service| {
        while service.poll(&mut city).is_some() {}
        while service.next_tick().is_some() {
            city.set_traffic(&cars, |_| 0)?;
            city.step(service, &mut Law)?;
            city.send(service);
        }
        for (client, &camera) in city.cull_points() {
            if cameras.insert(client, camera) != Some(camera) {
                let seen = (camera.position, camera.view[3], camera.projection[2]);
                // It fails only for a client that is leaving.
                service.send_to_client(client, &Remark(&format!("{seen:?}"))).ok();
            }
        }
        Ok(())
    })
}
