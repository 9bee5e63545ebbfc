//! What a misbehaving peer can make the other side store or send.

use netcore::city::*;
use netcore::transport::LinkConditions;
use netcore::wire::Records;
use netcore_test_support::live_bytes;

use crate::ordering::{east_of, quiet_rig, send_pose};
use crate::rig::Rig;

fn limit_client(rig: &mut Rig, limit: usize) {
    let client = &mut rig.clients[0];
    client.game.traffic = TrafficReceiver::with_limit(limit);
    client.game.walkers = PedestrianReceiver::with_limit(limit);
    client.game.lights = TrafficLightReceiver::with_limit(limit);
    client.ask();
}

#[test]
fn a_flood_of_requests_gets_one_snapshot_in_five_seconds() {
    let mut rig = Rig::new();
    rig.spawn(1);
    rig.join(LinkConditions::default());
    rig.run_with(240, |rig| {
        for _ in 0..50 {
            rig.clients[0].service.send_to_server(&PedestrianInitialStateRequest).unwrap();
        }
    });
    assert_eq!(rig.clients[0].received::<PedestrianInitialStateSnapshot>(), 3);
}

#[test]
fn spawns_and_lights_beyond_the_limit_are_refused_and_counted() {
    let mut rig = quiet_rig(0);
    limit_client(&mut rig, 10);
    (0..25).for_each(|id| rig.spawn(id));
    rig.town.lights = vec![1; 25];
    rig.run(2);
    let game = &rig.clients[0].game;
    assert_eq!((game.traffic.count(), game.traffic.refused()), (10, 15));
    assert_eq!((game.walkers.count(), game.walkers.refused()), (10, 15));
    assert_eq!((game.lights.count(), game.lights.refused()), (10, 15));
    assert_eq!(game.vehicles.iter().count(), 10);
}

#[test]
fn poses_that_never_get_a_spawn_take_bounded_memory() {
    let mut rig = quiet_rig(0);
    limit_client(&mut rig, 100);
    let mut ids = 0..;
    let mut flood = |rig: &mut Rig| {
        let service = &mut rig.server.service;
        let vehicles = [(); 40].map(|()| VehicleId(ids.next().unwrap()));
        let vehicles = vehicles.map(|id| VehicleSnapshot { id, ..Default::default() });
        let tick = service.tick().unwrap();
        service
            .broadcast_to_clients(&TrafficBatch { tick, vehicles: Records::new(&vehicles) })
            .unwrap();
    };
    rig.run_with(100, &mut flood);
    let before = live_bytes();
    rig.run_with(1000, &mut flood);
    assert_eq!(live_bytes(), before);
    assert_eq!(rig.clients[0].received::<TrafficBatch>(), 1100);
}

#[test]
fn poses_that_waited_too_long_make_room_for_new_ones() {
    let mut rig = quiet_rig(0);
    limit_client(&mut rig, 2);
    (1..=2).for_each(|id| send_pose(&mut rig, id, 0, 9.0));
    send_pose(&mut rig, 3, 5, 50.0);
    rig.spawn(3);
    assert_eq!(east_of(&mut rig, 3), Some(3.0));

    rig.run(31 * 20);
    (0..2).for_each(|_| send_pose(&mut rig, 4, 5, 50.0));
    rig.spawn(4);
    assert_eq!(east_of(&mut rig, 4), Some(50.0));
}

#[test]
fn news_of_strangers_and_repeated_spawns_never_reach_the_game() {
    let mut rig = quiet_rig(0);
    rig.spawn(1);
    let (service, id) = (&mut rig.server.service, PedestrianId(2));
    let mismatched = [LivePedestrian {
        spawn: PedestrianSpawn { id, ..Default::default() },
        state: PedestrianState { id: PedestrianId(1), action: 9, ..Default::default() },
    }];
    let sent = [
        service.broadcast_to_clients(&VehicleSpawn { id: VehicleId(1), ..Default::default() }),
        service.broadcast_to_clients(&VehicleDespawn { id: VehicleId(2) }),
        service.broadcast_to_clients(&PedestrianInitialStateSnapshot::new(&mismatched)),
        service.broadcast_to_clients(&PedestrianState { id, ..Default::default() }),
        service.broadcast_to_clients(&PedestrianRagdoll { id, ..Default::default() }),
        service.broadcast_to_clients(&PedestrianDespawn { id }),
    ];
    assert_eq!(sent, [Ok(()); 6]);
    rig.run(2);
    rig.assert_matches(&rig.clients[0].game);
    assert_eq!(rig.clients[0].game.pedestrians.get(1).unwrap().action, 0);
}
