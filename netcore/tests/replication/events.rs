//! One-off events on entities, and calls to their authority.

use netcore::replication::{ClientEvent, EntityId, ReplicationError, ServerEvent, Visibility};

use crate::game::*;
use crate::rig::*;

pub(crate) fn honk(server: &mut Server, entity: EntityId, number: u32) {
    server.world.emit(&server.service, entity, &Honk(number)).unwrap();
}

/// Each honk's number, with the time on display when it came.
pub(crate) fn honks(client: &Client) -> Vec<(f64, u32)> {
    Vec::from_iter(client.log.iter().filter_map(|(time, event)| match event {
        ClientEvent::Event(_, payload) => Some((*time, payload.decode::<Honk>().unwrap().0)),
        _ => None,
    }))
}

#[test]
fn events_come_once_in_order_and_at_their_tick_or_after_loss_later() {
    let mut rig = Rig::playing([distant(), awful()]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    let ticks = Vec::from_iter((0..100).map(|number| {
        honk(&mut rig.server, car, number);
        (rig.tick(), number)
    }));
    rig.run(secs(3));
    let [punctual, delayed] = [0, 1].map(|index| honks(&rig.clients[index]));
    assert_eq!(
        Vec::from_iter(punctual.iter().map(|&(time, number)| (time.floor(), number))),
        ticks
    );
    assert_eq!(delayed.len(), 100);
    assert!(delayed.iter().zip(ticks).all(|(got, sent)| got.1 == sent.1 && got.0 >= sent.0));
}

#[test]
fn an_event_goes_only_to_clients_that_know_the_entity_then() {
    let mut rig = Rig::playing([distant(); 3]);
    let ([_, stranger, former], car) = (rig.ids(), spawn_at(&mut rig.server, CAR, 0.0));
    rig.server.set_visibility(car, stranger, Visibility::Hidden).unwrap();
    honk(&mut rig.server, car, 1);
    rig.settle();
    rig.server.set_visibility(car, stranger, Visibility::Usual).unwrap();
    rig.server.set_visibility(car, former, Visibility::Hidden).unwrap();
    rig.tick();
    honk(&mut rig.server, car, 2);
    rig.server.despawn(car).unwrap();
    rig.settle();
    let numbers = |client| Vec::from_iter(honks(client).into_iter().map(|(_, number)| number));
    assert_eq!(Vec::from_iter(rig.clients.iter().map(numbers)), [vec![1, 2], vec![2], vec![1]]);
}

#[test]
fn an_event_comes_after_its_entitys_spawn_and_before_its_despawn() {
    for seed in 0..30 {
        let mut rig = Rig::serving(|_| {});
        rig.seed = seed;
        let mut rig = rig.joined([distant()]);
        let ([client], car) = (rig.ids(), spawn_at(&mut rig.server, CAR, 0.0));
        // The event is long enough to travel apart from the spawn, which may then be the later.
        for _ in 0..2 {
            rig.clients[0].link().set_incoming(distant().with_reordering(0.5, ms(400)));
            rig.server.set_visibility(car, client, Visibility::Shown).unwrap();
            rig.server.set(car, &Story("s".repeat(1000))).unwrap();
            rig.server.world.emit(&rig.server.service, car, &Speech(&[0; 500])).unwrap();
            rig.tick();
            rig.clients[0].link().set_incoming(distant());
            rig.settle();
            rig.server.set_visibility(car, client, Visibility::Hidden).unwrap();
            rig.settle();
        }
        rig.server.set_visibility(car, client, Visibility::Shown).unwrap();
        rig.settle();
        honk(&mut rig.server, car, 1);
        rig.server.despawn(car).unwrap();
        rig.settle();
        let story = String::from_iter(rig.clients[0].log.iter().map(|(_, event)| match event {
            ClientEvent::Spawned { .. } => '(',
            ClientEvent::Despawned { .. } => ')',
            _ => 'e',
        }));
        assert_eq!(story, "(e)(e)(e)", "{seed}");
    }
}

#[test]
fn calls_reach_the_server_once_and_in_order_from_any_client_that_sees_the_entity() {
    let mut rig = Rig::playing([awful()]);
    let door = spawn_at(&mut rig.server, CAR, 0.0);
    rig.run_until(|rig| rig.clients[0].is_spawned(door));
    for number in 0..50 {
        let Client { world, service, .. } = &mut rig.clients[0];
        world.call(service, door, &Open(number)).unwrap();
        rig.step();
    }
    rig.run(secs(3));
    let calls = rig.server.log.iter().map(|event| match event {
        ServerEvent::Call { client, entity, payload } => {
            (*client, *entity, payload.decode::<Open>().unwrap().0)
        }
        other => panic!("{other:?}"),
    });
    assert!(calls.eq((0..50).map(|number| (rig.clients[0].id(), door, number))));
}

#[test]
fn a_call_on_an_entity_that_was_just_hidden_or_despawned_is_refused() {
    let mut rig = Rig::playing([distant()]);
    let ([client], [hidden, gone]) =
        (rig.ids(), [0.0; 2].map(|x| spawn_at(&mut rig.server, CAR, x)));
    rig.settle();
    rig.server.set_visibility(hidden, client, Visibility::Hidden).unwrap();
    rig.server.despawn(gone).unwrap();
    rig.tick();
    let Client { world, service, .. } = &mut rig.clients[0];
    [hidden, gone].into_iter().for_each(|entity| world.call(service, entity, &Open(1)).unwrap());
    rig.settle();
    assert_eq!((rig.server.log.len(), rig.server.stats(client).unwrap().refused_requests), (0, 2));
    let Client { world, service, .. } = &mut rig.clients[0];
    assert_eq!(world.call(service, gone, &Open(1)), Err(ReplicationError::NoEntity(gone)));
}

#[test]
fn a_message_for_the_other_direction_is_no_event_and_no_call() {
    let mut rig = Rig::playing([perfect()]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    rig.settle();
    let Client { world, service, .. } = &mut rig.clients[0];
    assert!(matches!(world.call(service, car, &Honk(1)), Err(ReplicationError::Send(_))));
    let Server { world, service, .. } = &mut rig.server;
    assert!(matches!(world.emit(service, car, &Open(1)), Err(ReplicationError::Send(_))));
}
