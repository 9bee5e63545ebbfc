//! A running city, on good and bad links.

use netcore::city::*;
use netcore::service::SendError;
use netcore::transport::LinkConditions;
use netcore::wire::EncodeError;
use netcore::{ClientConfig, Party, ServerConfig, Tick};
use netcore_test_support::allocations_during;

use crate::rig::{Node, Rig, bad_link};

/// Replaces one entity, under the id that left some ticks ago, and changes a light.
fn churn(spare_ids: &mut [u32; 3], rig: &mut Rig) {
    let turn = rig.server.service.tick().unwrap().get() as usize;
    let gone = rig.despawn_at(turn.wrapping_mul(31) % rig.town.vehicles.len());
    rig.spawn(std::mem::replace(&mut spare_ids[turn % 3], gone));
    let light = turn % rig.town.lights.len();
    rig.town.lights[light] ^= 1;
}

#[test]
fn clients_on_bad_links_end_equal_to_the_server_across_the_tick_wrap() {
    for combined in [true, false] {
        let mut config = ServerConfig::default();
        config.first_tick = Tick::new(u32::MAX - 100);
        let mut rig = Rig::with(config, combined);
        rig.town.lights = vec![0; 20];
        (0..200).for_each(|id| rig.spawn(id));
        let mut spare_ids = [200, 201, 202];
        for _ in 0..4 {
            rig.join(bad_link());
            rig.run_with(50, |rig| churn(&mut spare_ids, rig));
        }
        rig.clients.iter_mut().for_each(|client| client.set_link(LinkConditions::default()));
        rig.run(100);
        rig.clients.iter().for_each(|client| rig.assert_matches(&client.game));
    }
}

#[test]
fn a_host_s_own_client_sees_what_a_remote_one_does() {
    let mut rig = Rig::new();
    rig.server = Node::new(9, true);
    let Node { service, .. } = &mut rig.server;
    service.start_host(rig.network.server(), Default::default(), Default::default()).unwrap();
    rig.server.ask();
    rig.join(LinkConditions::default());
    rig.town.lights = vec![2; 5];
    (0..300).for_each(|id| rig.spawn(id));
    let mut spare_ids = [300, 301, 302];
    rig.run_with(60, |rig| churn(&mut spare_ids, rig));
    rig.frame(|_| {});
    rig.assert_matches(&rig.server.game);
    rig.assert_matches(&rig.clients[0].game);
}

#[test]
fn batches_fit_the_client_with_the_smallest_datagrams() {
    let mut rig = Rig::new();
    rig.join(LinkConditions::default());
    rig.join(LinkConditions::default().with_max_datagram_bytes(380));
    (0..300).for_each(|id| rig.spawn(id));
    rig.run(60);
    rig.clients.iter().for_each(|client| rig.assert_matches(&client.game));
}

#[test]
fn a_short_budget_starves_no_vehicle_and_no_pedestrian() {
    // The town needs about 7.5 Mbit/s.
    let mut config = ServerConfig::default();
    config.connection.max_bits_per_second = 1_000_000;
    let mut rig = Rig::with(config, true);
    rig.join(LinkConditions::default());
    (0..1000).for_each(|id| rig.spawn(id));
    rig.run(100);
    rig.run_with(100, |rig| {
        let (now, game) = (rig.server.service.tick().unwrap(), &rig.clients[0].game);
        let everyone = game.vehicles.iter().chain(game.pedestrians.iter());
        let ages: Vec<_> = everyone.map(|(_, seen)| now.since(seen.moved_at.unwrap())).collect();
        assert_eq!(ages.len(), 2000);
        assert!((6..=25).contains(ages.iter().max().unwrap()), "{:?}", ages.iter().max());
    });
}

#[test]
fn only_changes_of_lights_and_states_are_sent() {
    let mut rig = Rig::new();
    rig.town.lights = vec![0; 100];
    rig.spawn(1);
    rig.join(LinkConditions::default());
    rig.run(20);
    let batches_before = rig.clients[0].received::<TrafficLightBatch>();

    rig.town.lights[40] = 3;
    let id = PedestrianId(1);
    rig.run_with(20, |rig| {
        let Node { service, game } = &mut rig.server;
        let state = PedestrianState { id, action: 5, ..Default::default() };
        game.city.pedestrians.set_state(service, state).unwrap();
    });
    let Node { service, game } = &mut rig.server;
    game.city.pedestrians.ragdoll(service, PedestrianRagdoll { id, ..Default::default() }).unwrap();
    rig.run(1);

    let client = &rig.clients[0];
    assert_eq!(client.received::<TrafficLightBatch>(), batches_before + 1);
    assert_eq!(client.game.light_changes, 101);
    assert_eq!(client.received::<PedestrianState>(), 1);
    let seen = client.game.pedestrians.get(1).unwrap();
    assert_eq!((seen.action, seen.ragdolls), (5, 1));
}

#[test]
fn misuse_is_an_error_that_changes_nothing() {
    let mut rig = Rig::new();
    rig.spawn(1);
    let Node { service, game } = &mut rig.server;
    let CityBroadcaster { traffic, pedestrians, .. } = &mut game.city;

    let again = VehicleSpawn { id: VehicleId(1), ..Default::default() };
    assert_eq!(traffic.spawn(service, again), Err(BroadcastError::AlreadySpawned(1)));
    assert_eq!(traffic.despawn(service, VehicleId(2)), Err(BroadcastError::NotSpawned(2)));
    let stranger = PedestrianState { id: PedestrianId(2), action: 1, ..Default::default() };
    assert_eq!(pedestrians.set_state(service, stranger), Err(BroadcastError::NotSpawned(2)));
    let nowhere = PedestrianSpawn { position: [f32::NAN; 3], ..Default::default() };
    assert!(matches!(pedestrians.spawn(service, nowhere), Err(BroadcastError::Send(_))));
    assert_eq!((traffic.count(), pedestrians.count()), (1, 1));

    service.abort();
    assert_eq!(traffic.broadcast(service, &[]), Err(SendError::NoServer));
}

#[test]
fn a_position_that_is_not_finite_fails_only_its_own_batch_and_is_not_remembered() {
    let mut rig = Rig::new();
    rig.join(LinkConditions::default());
    (0..100).for_each(|id| rig.spawn(id));
    rig.moving = false;
    rig.run(20);

    rig.town.vehicles[0].position[0] = f32::NAN;
    let Node { service, game } = &mut rig.server;
    let outcome = game.city.traffic.broadcast(service, &rig.town.vehicles);
    assert!(matches!(outcome, Err(SendError::Encode { cause: EncodeError::NotFinite, .. })));
    rig.town.vehicles[0].position[0] = 0.0;
    rig.join(LinkConditions::default());
    rig.run(20);

    let moved = |id| rig.clients[0].game.vehicles.get(id).unwrap().moved_at.is_some();
    assert!(!moved(0) && moved(99));
    rig.assert_matches(&rig.clients[1].game);
}

#[test]
fn both_sides_begin_empty_after_a_restart() {
    let mut rig = Rig::new();
    rig.town.lights = vec![1; 3];
    (0..10).for_each(|id| rig.spawn(id));
    rig.join(LinkConditions::default());
    rig.run(20);
    rig.server.service.stop("");
    (0..20).for_each(|_| rig.frame(|_| {}));

    let (server, client) = (&rig.server.game.city, &rig.clients[0].game);
    assert_eq!((server.traffic.count(), server.pedestrians.count()), (0, 0));
    assert_eq!((client.traffic.count(), client.walkers.count(), client.lights.count()), (0, 0, 0));

    rig.server.service.start_server(rig.network.server(), Default::default()).unwrap();
    let client = &mut rig.clients[0];
    client.game.vehicles = Default::default();
    client.service.start_client(rig.network.client(), ClientConfig::default()).unwrap();
    client.ask();
    (rig.town.vehicles, rig.town.pedestrians) = Default::default();
    (5..15).for_each(|id| rig.spawn(id));
    rig.run(20);
    rig.assert_matches(&rig.clients[0].game);
}

#[test]
fn a_warm_city_allocates_nothing_with_encryption_on() {
    let mut rig = Rig::new();
    rig.town.lights = vec![0; 50];
    (0..1000).for_each(|id| rig.spawn(id));
    rig.join(LinkConditions::default());
    rig.join(LinkConditions::default());
    let mut spare_ids = [1000, 1001, 1002];
    rig.run_with(200, |rig| churn(&mut spare_ids, rig));

    let allocations = allocations_during(|| rig.run_with(200, |rig| churn(&mut spare_ids, rig)));
    assert_eq!(allocations, 0);
    assert!(rig.clients[0].service.stats(Party::Server).unwrap().encrypted);
    rig.assert_matches(&rig.clients[0].game);
}
