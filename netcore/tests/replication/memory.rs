//! What replication allocates, with encryption on.

use std::collections::VecDeque;

use netcore::replication::{ClientEvent, EntityId, Viewpoint};
use netcore::transport::LinkConditions;
use netcore_test_support::{allocations_during, live_bytes};

use crate::events::honk;
use crate::game::*;
use crate::rig::*;

/// Entities that all move, and of which a few come, go and change in each tick.
struct Crowd(VecDeque<(usize, EntityId)>);

impl Crowd {
    fn new(server: &mut Server, size: usize) -> Self {
        Self((0..size).map(|number| (number, Self::spawn(server))).collect())
    }

    fn spawn(server: &mut Server) -> EntityId {
        let car = server.spawn(CAR).unwrap();
        server.set(car, &Health(100)).unwrap();
        car
    }

    fn advance(&mut self, server: &mut Server, tick: u32) {
        let (number, oldest) = self.0.pop_front().unwrap();
        server.despawn(oldest).unwrap();
        self.0.push_back((number, Self::spawn(server)));
        for &(number, car) in &self.0 {
            server.set_pose(car, circling(number, tick)).unwrap();
            server
                .set(car, &Lights { brake: (number as u32 + tick) % 200 < 20, beam: false })
                .unwrap();
        }
    }
}

fn allocations_when_warm(radius_m: f32, link: LinkConditions) -> usize {
    let mut rig = Rig::playing([link; 2]);
    assert!(rig.server.service.stats(rig.clients[0].id()).unwrap().encrypted);
    rig.frame = ms(25);
    let (mut crowd, ids) = (Crowd::new(&mut rig.server, 1000), rig.ids::<2>());
    // The rig's own record of events allocates, so the displays are driven from here.
    rig.clients.iter_mut().for_each(|client| client.is_minimised = true);
    let (mut spawns, mut poses) = (0, 0);
    let mut play = |frames: u32| {
        for _ in 0..frames {
            rig.step_with(|server, tick| {
                let view = [Viewpoint::new(circling(500, tick.get() * 4).position, radius_m)];
                ids.iter().for_each(|&id| server.set_viewpoints(id, &view).unwrap());
                crowd.advance(server, tick.get());
                // A queue stops growing once it has seen its peak, and loss bunches events up.
                for _ in 0..if tick.get() == 200 { 32 } else { 0 } {
                    server.world.emit(&server.service, crowd.0[500].1, &Speech(&[0; 250])).unwrap();
                }
                honk(server, crowd.0[500].1, 1);
            });
            for Client { world, service, .. } in &mut rig.clients {
                world.update(service);
                spawns += world
                    .events()
                    .iter()
                    .filter(|event| matches!(event, ClientEvent::Spawned { .. }))
                    .count();
                poses =
                    world.poses().filter(|&(car, _)| world.get::<Lights>(car).is_some()).count();
            }
        }
    };
    play(1200);
    let allocations = allocations_during(|| play(800));
    assert!(poses > 150 && spawns > 2 * poses + 300, "{poses}, {spawns}");
    allocations
}

#[test]
fn a_warm_tick_allocates_nothing_on_either_side() {
    let lossy = distant().with_loss(0.05);
    let cases =
        [(f32::INFINITY, distant()), (200.0, distant()), (f32::INFINITY, lossy), (200.0, lossy)];
    assert_eq!(cases.map(|(radius_m, link)| allocations_when_warm(radius_m, link)), [0; 4]);
}

#[test]
fn a_client_who_sees_5000_moving_entities_costs_the_server_at_most_256_kib() {
    // The highest that the server's memory gets, from before the clients join until long after.
    let peak_bytes = |clients: usize| {
        let mut rig = Rig::serving(|_| {});
        let mut crowd = Crowd::new(&mut rig.server, 5000);
        let (mut bytes, mut peak) = (0, 0);
        for frame in 0..400 {
            for _ in 0..if frame == 100 { clients } else { 0 } {
                let link = netcore::transport::Simulated::new(
                    rig.network.client(),
                    distant().with_loss(0.05),
                    rig.seed,
                );
                rig.dial(&registry(), Default::default(), link);
            }
            rig.now += ms(50);
            let (server, before) = (&mut rig.server, live_bytes());
            server.service.receive(rig.now);
            while server.service.poll(&mut server.world).is_some() {}
            while let Some(tick) = server.service.next_tick() {
                crowd.advance(server, tick.get());
                server.world.send(&mut server.service);
            }
            server.service.flush(rig.now);
            bytes += live_bytes() - before;
            peak = peak.max(bytes);
            rig.clients.iter_mut().for_each(|client| client.frame(rig.now));
        }
        assert!(
            rig.clients.iter().all(|client| client.is_complete() && client.entity_count() > 4990)
        );
        peak
    };
    // What all clients share is in both runs, and what the network in memory holds counts too.
    let each_kib = (peak_bytes(4) - peak_bytes(1)) / 3 / 1024;
    assert!((40..=256).contains(&each_kib), "{each_kib} KiB");
}
