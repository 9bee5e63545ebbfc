//! Each limit, and what happens at it.

use netcore::replication::{
    ClientEvent, DisplayConfig, ReplicationClient, ReplicationConfig, ReplicationError,
    ReplicationServer, ServerEvent,
};
use netcore::{ServerConfig, State};

use crate::events::{honk, honks};
use crate::game::*;
use crate::rig::*;

fn story(tag: u32, bytes: usize) -> Story {
    Story(format!("{tag:bytes$}"))
}

/// A link and a server that let megabytes through in a moment.
fn roomy(change: impl FnOnce(&mut ServerConfig)) -> Rig {
    let mut service = ServerConfig::default();
    (service.rate_limit, service.connection.initial_bits_per_second) = (None, 100_000_000);
    change(&mut service);
    let config = with(|config: &mut ReplicationConfig| config.max_bytes_per_tick = 1 << 20);
    Rig::new(registry(), config, service).joined([perfect()])
}

#[test]
fn a_setting_out_of_range_is_refused() {
    let changes: [fn(&mut ReplicationConfig); 5] = [
        |config| config.tolerance_m = f32::NAN,
        |config| config.tolerance_degrees = 0.4,
        |config| config.cell_m = 0.0,
        |config| config.max_bytes_per_tick = 63,
        |config| config.max_entities = (1 << 20) + 1,
    ];
    for change in changes {
        let server = ReplicationServer::new(&registry(), with(change));
        assert!(matches!(server, Err(ReplicationError::Invalid(_))));
    }
    let client =
        ReplicationClient::new(&registry(), with(|it: &mut DisplayConfig| it.max_entities = 0));
    assert!(matches!(client, Err(ReplicationError::Invalid(_))));
}

#[test]
fn a_full_server_spawns_again_two_seconds_after_a_despawn() {
    let mut rig = Rig::serving(|config| config.max_entities = 2);
    let [first, _] = [CAR; 2].map(|prefab| rig.server.spawn(prefab).unwrap());
    rig.server.despawn(first).unwrap();
    rig.run(ms(1900));
    assert!(matches!(rig.server.spawn(CAR), Err(ReplicationError::Full(_))));
    rig.run(ms(200));
    assert_ne!(rig.server.spawn(CAR).unwrap(), first);
}

#[test]
fn a_client_that_is_sent_too_many_entities_leaves() {
    let mut rig = Rig::playing([]);
    rig.join_as(&registry(), with(|config: &mut DisplayConfig| config.max_entities = 3), perfect());
    (0..3).for_each(|_| _ = rig.server.spawn(CAR));
    rig.settle();
    assert_eq!(rig.clients[0].entity_count(), 3);
    rig.server.spawn(CAR).unwrap();
    rig.settle();
    assert_eq!(rig.clients[0].service.state(), State::Stopped);
}

#[test]
fn an_entity_has_at_most_sixteen_ancestors() {
    let mut rig = Rig::playing([perfect()]);
    let line = [1.0; 18].map(|x| spawn_at(&mut rig.server, CAR, x));
    line[1..].windows(2).for_each(|pair| rig.server.set_parent(pair[1], Some(pair[0])).unwrap());
    assert!(rig.server.set_parent(line[1], Some(line[0])).is_err());
    assert!(rig.server.set_parent(line[0], Some(line[17])).is_err());
    rig.settle();
    assert_eq!(rig.clients[0].pose(line[17]).unwrap().position[0].round(), 17.0);
}

#[test]
fn the_largest_field_crosses_the_smallest_datagrams_whole() {
    let mut rig = Rig::playing([awful().with_max_datagram_bytes(380)]);
    let (car, tale) = (spawn_at(&mut rig.server, CAR, 0.0), Story("é".repeat(1 << 15)));
    rig.server.set(car, &tale).unwrap();
    rig.run_until(|rig| rig.clients[0].is_spawned(car));
    assert_eq!(rig.clients[0].get(car), Some(tale));
}

#[test]
fn large_records_take_turns_and_leave_room_for_events() {
    let mut rig = roomy(|service| {
        (service.connection.reliable_queue_bytes, service.connection.max_message_bytes) =
            (1 << 16, 1 << 14);
    });
    let cars = [0.0; 40].map(|x| spawn_at(&mut rig.server, CAR, x));
    for tick in 0..100 {
        cars.iter().for_each(|&car| rig.server.set(car, &story(tick, 5000)).unwrap());
        (0..200).for_each(|number| honk(&mut rig.server, cars[0], number));
        rig.tick();
    }
    let oldest =
        cars.map(|car| rig.clients[0].get::<Story>(car).unwrap().0.trim().parse::<u32>().unwrap());
    assert!(oldest.iter().all(|&tick| tick > 40), "{oldest:?}");
    assert!(honks(&rig.clients[0]).len() > 90 * 200);
}

#[test]
fn a_record_larger_than_any_message_ends_the_connection_with_a_reason() {
    let mut rig = roomy(|service| service.connection.max_message_bytes = 4096);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    rig.server.set(car, &story(0, 5000)).unwrap();
    rig.settle();
    let reason = rig.clients[0].service.disconnect_reason().unwrap().to_string();
    assert!(reason.contains("LargeRecord"), "{reason}");
}

#[test]
fn an_event_holds_64_kib_and_a_tick_65_536_events() {
    let mut rig = Rig::playing([]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    let Server { world, service, .. } = &mut rig.server;
    assert!(matches!(
        world.emit(service, car, &Speech(&[0; 65_534])),
        Err(ReplicationError::Send(_))
    ));
    world.emit(service, car, &Speech(&[0; 65_533])).unwrap();
    (1..1 << 16).for_each(|number| world.emit(service, car, &Honk(number)).unwrap());
    assert!(matches!(world.emit(service, car, &Honk(0)), Err(ReplicationError::Full(_))));
    rig.tick();
    honk(&mut rig.server, car, 0);
}

#[test]
fn a_client_that_cannot_keep_up_with_events_is_disconnected() {
    let mut rig = Rig::playing([perfect()]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    let Server { world, service, .. } = &mut rig.server;
    (0..80).for_each(|_| world.emit(service, car, &Speech(&[0; 60_000])).unwrap());
    rig.run_until(|rig| rig.server.service.clients().count() == 0);
}

#[test]
fn a_client_that_shows_nothing_holds_16_mib_of_events_and_counts_the_rest() {
    let mut rig = roomy(|_| {});
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    rig.clients[0].is_minimised = true;
    for _ in 0..300 {
        rig.server.world.emit(&rig.server.service, car, &Speech(&[0; 60_000])).unwrap();
        rig.tick();
    }
    rig.run(secs(5));
    rig.clients[0].is_minimised = false;
    rig.step();
    let events =
        rig.clients[0].log.iter().filter(|(_, event)| matches!(event, ClientEvent::Event(..)));
    assert_eq!((events.count(), rig.clients[0].stats().dropped_events), (280, 20));
}

#[test]
fn a_client_that_shows_nothing_starts_afresh_at_16_mib_of_changes() {
    let mut rig = roomy(|_| {});
    let [busy, idle] = [0.0; 2].map(|x| spawn_at(&mut rig.server, CAR, x));
    rig.clients[0].is_minimised = true;
    let mut tag = 0;
    while rig.clients[0].stats().unusable_packets == 0 {
        tag += 1;
        assert!(tag < 2000);
        rig.server.set(busy, &story(tag, 60_000)).unwrap();
        rig.tick();
    }
    assert!(tag > 250);
    rig.clients[0].is_minimised = false;
    rig.run(secs(3));
    assert!(
        rig.clients[0].is_spawned(idle) && rig.clients[0].get(busy) == Some(story(tag, 60_000))
    );
}

#[test]
fn a_server_that_does_not_poll_holds_16_mib_of_calls_and_refuses_the_rest() {
    let mut rig = roomy(|_| {});
    let ([client], car) = (rig.ids(), spawn_at(&mut rig.server, CAR, 0.0));
    rig.settle();
    let mut calls = 0;
    while rig.server.stats(client).unwrap().refused_requests == 0 {
        let (Client { world, service, .. }, server) = (&mut rig.clients[0], &mut rig.server);
        if service.stats(netcore::Party::Server).unwrap().reliable_queued_bytes < 1 << 20 {
            world.call(service, car, &Speech(&[0; 60_000])).unwrap();
            calls += 1;
        }
        assert!(calls < 400);
        rig.now += ms(10);
        rig.clients[0].frame(rig.now);
        server.service.receive(rig.now);
        while server.service.poll(&mut server.world).is_some() {}
        server.service.flush(rig.now);
    }
    let Server { world, service, .. } = &mut rig.server;
    let held = std::iter::from_fn(|| world.poll(service));
    assert_eq!(held.filter(|event| matches!(event, ServerEvent::Call { .. })).count(), 280);
}

#[test]
fn an_event_whose_entity_never_comes_is_dropped_after_two_seconds() {
    let mut rig = Rig::playing([perfect()]);
    let [lasting, fleeting] = [0.0; 2].map(|x| spawn_at(&mut rig.server, CAR, x));
    honk(&mut rig.server, fleeting, 1);
    honk(&mut rig.server, lasting, 2);
    let tick = rig.tick_through(perfect().with_loss(1.0), perfect());
    rig.server.despawn(fleeting).unwrap();
    rig.run(secs(3));
    assert!(matches!(honks(&rig.clients[0])[..], [(time, 2)] if time <= tick + 41.0));
    assert_eq!(rig.clients[0].stats().dropped_events, 1);
}

#[test]
fn a_client_gets_at_most_one_resend_a_second() {
    let mut rig = Rig::playing([perfect()]);
    rig.server.spawn(CAR).unwrap();
    rig.settle();
    rig.watch(secs(5), |rig| {
        let Client { world, service, .. } = &mut rig.clients[0];
        world.request_resend(service).unwrap();
    });
    assert_eq!(rig.server.stats(rig.clients[0].id()).unwrap().records, 1 + 5);
}
