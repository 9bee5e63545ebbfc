//! The initial state.

use std::time::Duration;

use netcore::city::*;
use netcore::transport::LinkConditions;
use netcore::{ClientConfig, DisconnectReason, State};

use crate::rig::{Node, Rig, bad_link};

#[test]
fn vehicles_and_lights_come_on_connecting_and_pedestrians_on_request() {
    let mut rig = Rig::new();
    rig.town.lights = (0..2000).map(|light| (light % 5) as u8).collect();
    (0..500).for_each(|id| rig.spawn(id));
    let Node { service, game } = &mut rig.server;
    let id = PedestrianId(250);
    let state = PedestrianState { id, action: 3, ..Default::default() };
    game.city.pedestrians.set_state(service, state).unwrap();
    let animation = PedestrianCustomAnim { id, custom_animation: true, ..Default::default() };
    game.city.pedestrians.set_custom_anim(service, animation).unwrap();
    rig.run(10);
    // From here the present positions can come only with the initial state.
    rig.moving = false;

    rig.join_with(LinkConditions::default(), ClientConfig::default());
    rig.run(20);
    rig.spawn(500);
    rig.run(1);
    let game = &rig.clients[0].game;
    assert_eq!((game.traffic.count(), game.lights.count(), game.walkers.count()), (501, 2000, 0));
    assert!(!game.walkers.is_complete());

    rig.clients[0].ask();
    rig.run(20);
    let client = &rig.clients[0];
    rig.assert_matches(&client.game);
    assert!(client.game.walkers.is_complete());
    assert!(client.received::<PedestrianInitialStateSnapshot>() > 1);
    let seen = client.game.pedestrians.get(250).unwrap();
    assert_eq!((seen.action, seen.custom_animation), (3, true));
}

#[test]
fn an_empty_city_completes_too() {
    let mut rig = Rig::new();
    rig.join(LinkConditions::default());
    rig.run(10);
    assert!(rig.clients[0].game.walkers.is_complete());
}

#[test]
fn a_joiner_loads_fifty_thousand_while_they_come_and_go_and_delays_nobody() {
    let mut rig = Rig::new();
    rig.moving = false;
    (0..25_000).for_each(|id| rig.spawn(id * 2));
    rig.join(LinkConditions::default());
    rig.run(60);
    assert!(rig.clients[0].game.walkers.is_complete());

    let slow = LinkConditions::default().with_loss(0.05).with_delay(Duration::from_millis(50));
    rig.join(slow.with_bandwidth(4_000_000, 64 << 10));
    let (mut turn, mut newest, mut loading_ticks) = (0, 0, 0);
    rig.run_with(300, |rig| {
        assert!(rig.clients[0].game.traffic.contains(VehicleId(newest)));
        loading_ticks += u32::from(!rig.clients[1].game.walkers.is_complete());
        turn += 1;
        rig.despawn_at(turn * 7919 % 24_000);
        newest = (turn * 104_729 % 25_000 * 2 + 1) as u32;
        rig.spawn(newest);
    });
    rig.run(40);
    assert!((50..300).contains(&loading_ticks), "{loading_ticks}");
    rig.clients.iter().for_each(|client| rig.assert_matches(&client.game));
}

#[test]
fn a_joiner_with_a_small_queue_gets_everything_and_keeps_room_for_broadcasts() {
    let mut rig = Rig::new();
    rig.moving = false;
    rig.town.lights = vec![1; 3000];
    (0..1000).for_each(|id| rig.spawn(id));
    let mut config = ClientConfig::default();
    config.connection.max_message_bytes = 2000;
    config.connection.reliable_queue_bytes = 32 << 10;
    rig.join_with(bad_link(), config).ask();
    let mut next_id = 1000;
    rig.run_with(300, |rig| {
        rig.spawn(next_id);
        next_id += 1;
    });
    rig.run(100);
    assert_eq!(rig.clients[0].service.state(), State::Connected);
    rig.assert_matches(&rig.clients[0].game);
}

#[test]
fn a_client_whose_messages_cannot_hold_a_record_is_told_so() {
    let mut config = netcore::ServerConfig::default();
    config.connection.max_message_bytes = 30;
    let mut rig = Rig::with(config, false);
    rig.spawn(1);
    rig.join(LinkConditions::default());
    rig.run(20);
    let reason = rig.clients[0].service.disconnect_reason();
    assert!(matches!(reason, Some(DisconnectReason::Kicked(text)) if text.contains("30 bytes")));
}

#[test]
fn asking_again_spawns_every_pedestrian_anew() {
    let mut rig = Rig::new();
    (0..50).for_each(|id| rig.spawn(id));
    rig.join(LinkConditions::default());
    rig.run(120);
    rig.clients[0].ask();
    assert!(!rig.clients[0].game.walkers.is_complete());
    rig.run(5);
    rig.assert_matches(&rig.clients[0].game);
}
