//! What reaches the server's step, and for which entity.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use netcore::prediction::PredictionEvent;
use netcore::replication::ReplicationError;
use netcore::wire::Angle16;

use crate::rig::*;

#[test]
fn both_sides_step_each_tick_with_the_same_input() {
    let (mut rig, runner) = Rig::playing(|setup| setup.link = poor());
    rig.wiggle(secs(5));
    let ours = &rig.clients[0].turns;
    let theirs = rig.server.turns.iter().skip_while(|turn| turn.tick != ours[0].tick);
    let pairs = Vec::from_iter(ours.iter().zip(theirs));
    assert!(pairs.len() > 280);
    for (ours, theirs) in pairs {
        let sent = |turn: &Turn| (turn.tick, turn.entity, turn.stick, turn.view_time, turn.body);
        assert_eq!(sent(ours), sent(theirs));
    }
    rig.assert_converges(runner);
}

#[test]
fn input_goes_only_to_the_entity_that_its_client_controls() {
    let mut rig = Rig::new(2, |_| {});
    let (players, spare, owner) =
        ([0, 1].map(|index| rig.add_player(index)), rig.add_runner(), rig.clients[0].id());
    rig.world().set_owner(spare, Some(owner)).unwrap();
    (rig.clients[0].stick, rig.clients[1].stick) =
        (Some(Stick::pushing(3)), Some(Stick::pushing(-3)));
    rig.run(secs(2));
    assert!(rig.body(players[0]).place[0] > 4.0 && rig.body(players[1]).place[0] < -4.0);
    for node in [&rig.server, &rig.clients[0]] {
        let mut turns = node.turns.iter().filter(|turn| turn.entity == spare).peekable();
        assert!(turns.peek().is_some() && turns.all(|turn| turn.stick.is_none()));
    }
    assert_eq!(rig.own().controlled(), Some(players[0]));
    assert_eq!(rig.clients[0].events[0], PredictionEvent::ControlChanged(Some(players[0])));
}

#[test]
fn a_client_controls_only_what_it_owns_and_only_while_it_does() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let (other, client) = (rig.add_runner(), rig.clients[0].id());
    let Game { world, inputs, .. } = &mut rig.server.game;
    let refusal = inputs.set_control(world, client, Some(other)).unwrap_err();
    assert_eq!(refusal.to_string(), "a client controls only what it owns");
    world.despawn(other).unwrap();
    assert_eq!(
        inputs.set_control(world, client, Some(other)),
        Err(ReplicationError::NoEntity(other))
    );
    assert_eq!(inputs.controlled(client), Some(runner));

    world.set_owner(runner, None).unwrap();
    rig.clients[0].stick = Some(Stick::pushing(5));
    rig.run(secs(1));
    assert_eq!((rig.server.game.inputs.controlled(client), rig.own().controlled()), (None, None));
    assert_eq!(rig.body(runner).place, [0.0; 2]);
    assert!(rig.input_stats().foreign_packets > 0);
}

#[test]
fn input_carries_the_time_that_was_on_display() {
    let (mut rig, _) = Rig::playing(|setup| setup.link = poor());
    for _ in 0..20 {
        let seen = rig.clients[0].game.view.display_time().unwrap();
        rig.clients[0].hold().tap = true;
        rig.clear_logs();
        rig.run(ms(500));
        let turn = rig.server.turns.iter().find(|turn| turn.stick.unwrap().tap).unwrap();
        assert!(turn.view_time.unwrap().since(seen).abs() <= 1.0 / 32.0);
        assert!(turn.tick.since(seen.tick()) > 15);
    }
}

#[test]
fn a_missing_input_is_repeated_and_then_let_go_of_but_for_its_angles() {
    for (repeat_ms, repeats) in [(250, 15), (0, 0), (1000, 60)] {
        let (mut rig, _) = Rig::playing(|setup| setup.input.repeat = ms(repeat_ms));
        let held = Stick { yaw: Angle16::from_degrees(90.0), ..Stick::pushing(4) };
        rig.clients[0].stick = Some(held);
        rig.run(secs(1));
        rig.link().set_incoming(dead());
        let timely = rig.input_stats().timely_ticks;
        rig.clear_logs();
        rig.run(secs(2));
        let in_flight = (rig.input_stats().timely_ticks - timely) as usize;
        let (kept, let_go) = rig.server.turns.split_at(in_flight + repeats);
        assert!(kept.iter().all(|turn| turn.stick == Some(held)));
        assert!(let_go.iter().all(|turn| turn.stick == Some(Stick { push: [0, 0], ..held })));
        assert_eq!(rig.input_stats().missed_ticks as usize, repeats + let_go.len());
    }
}

#[test]
fn without_redundancy_loss_shows() {
    let missed = [1, 6].map(|redundancy| {
        let (mut rig, _) =
            Rig::playing(|setup| (setup.link, setup.prediction.redundancy) = (poor(), redundancy));
        rig.wiggle(secs(20));
        rig.input_stats().missed_ticks
    });
    assert!(missed[0] > 30 && missed[1] == 0, "{missed:?}");
}

#[test]
fn a_validator_can_amend_input() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let client = rig.clients[0].id();
    rig.server.game.inputs.set_validator(move |review| {
        assert_eq!((review.client(), review.entity()), (client, runner));
        assert!(review.world().get::<Body>(runner).is_some());
        let stick = review.get::<Stick>().unwrap();
        review.set(&Stick { push: stick.push.map(|push| push.min(2)), ..stick }).is_ok()
    });
    rig.clients[0].stick = Some(Stick::pushing(100));
    rig.run(secs(1));
    assert_eq!(rig.server.turns.iter().map(|turn| turn.stick.unwrap().push[0]).max(), Some(2));
    assert!(rig.stats().corrections > 0);
    rig.assert_converges(runner);
}

#[test]
fn rejected_input_presses_nothing_and_keeps_the_last_accepted_angles() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let accepts = Arc::new(AtomicBool::new(true));
    let verdict = accepts.clone();
    rig.server.game.inputs.set_validator(move |_| verdict.load(Ordering::Relaxed));
    let facing = |degrees| Stick { yaw: Angle16::from_degrees(degrees), ..Stick::default() };
    rig.clients[0].stick = Some(Stick { push: [3, 0], ..facing(90.0) });
    rig.run(secs(1));

    accepts.store(false, Ordering::Relaxed);
    rig.clients[0].stick = Some(Stick { push: [9, 9], tap: true, ..facing(180.0) });
    rig.clear_logs();
    rig.run(secs(1));
    assert!(rig.server.turns.iter().all(|turn| turn.stick == Some(facing(90.0))));
    assert_eq!(rig.input_stats().rejected_ticks as usize, rig.server.turns.len());

    accepts.store(true, Ordering::Relaxed);
    rig.assert_converges(runner);
    assert_eq!(rig.body(runner).taps, 0);
}

#[test]
fn the_server_drives_a_bot_through_the_same_step() {
    let (mut rig, player) = Rig::playing(|_| {});
    let bot = rig.add_runner();
    let inputs = &mut rig.server.game.inputs;
    assert_eq!(
        inputs.drive(player, &Stick::default()).unwrap_err().to_string(),
        "a client controls the entity"
    );
    (0..3).for_each(|_| inputs.drive(bot, &Stick { tap: true, ..Stick::pushing(6) }).unwrap());
    rig.run(secs(1));
    assert!((rig.body(bot).place[0] - 6.0).abs() < 0.25 && rig.body(bot).taps == 3);
    let turn = rig.server.turns.iter().rfind(|turn| turn.entity == bot).unwrap();
    assert_eq!(turn.view_time, Some((turn.tick - 1).into()));

    rig.server.game.inputs.release(bot);
    let place = rig.body(bot).place;
    rig.run(secs(1));
    assert_eq!(rig.body(bot).place, place);
    assert!(!rig.own().is_predicted(bot) && (rig.clients[0].x(bot) - place[0]).abs() <= 0.1);
}

#[test]
fn a_headless_client_plays_without_a_display() {
    let mut rig = Rig::new(1, |_| {});
    let runner = rig.add_player(0);
    rig.clients[0].is_stalled = true;
    rig.watch(secs(2), |rig| {
        let Node { service, game, turns, .. } = &mut rig.clients[0];
        service.receive(rig.now);
        while service.poll(game).is_some() {}
        game.own.set_input(&Stick::pushing(3)).unwrap();
        while let Some(mut step) = game.own.next_step(service, &game.view) {
            simulate(&mut step, turns).unwrap();
        }
        service.flush(rig.now);
    });
    assert!(rig.body(runner).place[0] > 4.0);
    assert_eq!(rig.stats().corrections, 0);
}
