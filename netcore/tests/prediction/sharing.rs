//! Who predicts what, and what each client is told.

use netcore::prediction::PredictionEvent::{Started, Stopped};
use netcore::replication::{EntityId, Prefab, PrefabId, Replicated, RoomId, Visibility};

use crate::raw::Bare;
use crate::rig::*;

fn add_lift(rig: &mut Rig, winch: Winch) -> EntityId {
    let lift = rig.world().spawn(LIFT).unwrap();
    rig.world().set(lift, &winch).unwrap();
    lift
}

#[test]
fn every_player_who_sees_a_shared_entity_predicts_it() {
    let mut rig = Rig::new(3, |setup| setup.link = poor());
    let (lift, [_, other]) =
        (add_lift(&mut rig, Winch::default()), [0, 1].map(|index| rig.add_player(index)));
    rig.run(secs(5));
    let turns = rig.world().get::<Winch>(lift).unwrap().turns;
    for player in &rig.clients[..2] {
        assert!(player.game.own.get::<Winch>(lift).unwrap().turns > turns);
        assert_eq!(player.game.own.stats().corrections, 0);
    }
    assert!(!rig.own().is_predicted(other));
    assert!(!rig.clients[2].game.own.is_predicted(lift) && rig.clients[2].x(lift) > 4.0);

    let client = rig.clients[0].id();
    rig.clear_logs();
    for visibility in [Visibility::Hidden, Visibility::Usual] {
        rig.world().set_visibility(lift, client, visibility).unwrap();
        rig.run(secs(1));
    }
    assert_eq!(rig.clients[0].events, [Stopped(lift), Started(lift)]);
}

#[test]
fn each_client_reads_only_the_fields_that_are_for_it() {
    let mut rig = Rig::new(3, |_| {});
    let (lift, owner) =
        (add_lift(&mut rig, Winch { turns: 0, strain: 1, key: 2, rumour: 3 }), rig.clients[0].id());
    rig.world().set_owner(lift, Some(owner)).unwrap();
    rig.add_player(1);
    rig.run(secs(1));
    let read = rig.clients.iter().map(|Node { game, .. }| {
        [game.own.get(lift), game.view.get(lift)]
            .map(|winch| winch.map(|Winch { strain, key, rumour, .. }| [strain, key, rumour]))
    });
    assert_eq!(
        Vec::from_iter(read),
        [
            [Some([1, 2, 0]), Some([0, 2, 0])],
            [Some([1, 0, 3]), Some([0, 0, 3])],
            [None, Some([0, 0, 3])]
        ]
    );
    assert!(rig.clients.iter().all(|client| client.game.own.stats().corrections == 0));
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Owner,
    Player,
    Spectator,
    /// A player from whom the lift is hidden in the tick in which it changes.
    Banished,
}

/// All that a client is sent, while `change` is made to a lift in every frame.
fn overheard(role: Role, change: fn(&mut Winch)) -> Vec<(u16, Vec<u8>)> {
    let mut rig = Rig::new(0, |setup| setup.link = perfect());
    let (mut client, lift) = (Bare::joining(&mut rig), add_lift(&mut rig, Winch::default()));
    let (id, runner) = (client.service.client_id().unwrap(), rig.add_runner());
    if role != Role::Spectator {
        rig.hand(runner, id);
    }
    rig.world().set_owner(lift, Some(id).filter(|_| role == Role::Owner)).unwrap();
    client.play(&mut rig, 10);
    if role == Role::Banished {
        rig.world().set_visibility(lift, id, Visibility::Hidden).unwrap();
    }
    for _ in 0..10 {
        let mut winch = rig.world().get(lift).unwrap();
        change(&mut winch);
        rig.world().set(lift, &winch).unwrap();
        client.play(&mut rig, 1);
    }
    client.heard
}

#[test]
fn a_hidden_field_changes_no_byte_that_the_wrong_client_is_sent() {
    let changes: [fn(&mut Winch); 3] =
        [|winch| winch.strain += 1, |winch| winch.key += 1, |winch| winch.rumour += 1];
    for (role, expected) in [
        (Role::Owner, [true, true, false]),
        (Role::Player, [true, false, true]),
        (Role::Spectator, [false, false, true]),
        (Role::Banished, [false; 3]),
    ] {
        let unchanged = overheard(role, |_| {});
        assert_eq!(
            changes.map(|change| overheard(role, change) != unchanged),
            expected,
            "{role:?}"
        );
    }
}

#[test]
fn a_client_predicts_nothing_in_another_room() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let (lift, client, room) =
        (add_lift(&mut rig, Winch::default()), rig.clients[0].id(), RoomId::new(7));
    rig.run(secs(1));
    assert_eq!(Vec::from_iter(rig.own().entities()), [runner, lift]);
    rig.world().set_client_room(client, room).unwrap();
    rig.run(secs(1));
    assert_eq!(
        rig.own().poses(&rig.clients[0].game.view).count() + rig.own().entities().count(),
        0
    );

    rig.world().set_room(runner, room).unwrap();
    rig.clients[0].hold().fire = true;
    rig.run(ms(700));
    let shot = rig.body(runner).last_shot.unwrap();
    assert_eq!(rig.world().room(shot), Some(room));
    rig.assert_converges(runner);
    assert_eq!(Vec::from_iter(rig.own().entities()), [runner]);
}

#[test]
fn an_entity_that_changes_hands_twice_in_a_round_trip_ends_with_its_last_owner() {
    let mut rig = Rig::new(3, |setup| setup.link = poor());
    let runner = rig.add_runner();
    (rig.clients[1].stick, rig.clients[2].stick) =
        (Some(Stick::pushing(9)), Some(Stick::pushing(-9)));
    for (index, duration) in [(2, secs(2)), (1, ms(40)), (0, ms(0))] {
        rig.hand(runner, rig.clients[index].id());
        rig.run(duration);
    }
    let place = rig.body(runner).place;
    rig.run(secs(3));
    rig.assert_converges(runner);
    assert_eq!(rig.body(runner).place, place);
    assert!(rig.clients[1..].iter().all(|client| client.game.own.entities().count() == 0));
}

#[test]
fn an_older_client_predicts_without_the_optional_components_and_prefabs() {
    #[derive(Replicated, Debug, PartialEq)]
    #[replicated(id = 0, predicted, optional)]
    struct Shield(u32);
    const DRONE: PrefabId = PrefabId::new(0);

    let mut rig = Rig::new(1, |setup| {
        let mut drone = Prefab::new(DRONE, "drone");
        (drone.optional, drone.predicted_by_all) = (true, true);
        setup.registry.add::<Shield>().unwrap().add_prefab(drone).unwrap();
    });
    rig.setup.registry = registry();
    rig.join();
    let (runners, old) = ([0, 1].map(|index| rig.add_player(index)), rig.clients[1].id());
    let drone = rig.world().spawn(DRONE).unwrap();
    rig.world().set(drone, &Winch::default()).unwrap();
    rig.world().set_owner(drone, Some(old)).unwrap();
    runners.iter().for_each(|&runner| rig.world().set(runner, &Shield(5)).unwrap());
    rig.run(secs(1));
    assert!(rig.own().get(runners[0]) == Some(Shield(5)) && rig.own().is_predicted(drone));

    rig.clients.swap(0, 1);
    rig.watch(secs(1), |rig| {
        rig.clients[0].hold().wiggle(&mut rig.dice);
        rig.server.game.world.set(runners[1], &Shield(rig.dice.bits() as u32)).unwrap();
    });
    rig.assert_converges(runners[1]);
    assert_eq!(
        (Vec::from_iter(rig.own().entities()), rig.stats().corrections),
        (vec![runners[1]], 0)
    );
}
