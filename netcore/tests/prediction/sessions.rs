//! Hosts, reconnections, restarts, and the limits of a connection.

use netcore::prediction::PredictionEvent::{ControlChanged, Despawned, Stopped};
use netcore::transport::{Description, MemoryNetwork, Simulated};
use netcore::{State, Tick};

use crate::rig::*;

/// Checks that a few seconds of everything that a player does need no correction.
#[track_caller]
fn assert_plays_well(rig: &mut Rig, runner: netcore::replication::EntityId) {
    rig.run(secs(1));
    let (before, mut presses) = (rig.stats().corrections, 0);
    rig.watch(secs(4), |rig| {
        let stick = rig.clients[0].hold();
        stick.wiggle(&mut rig.dice);
        [stick.tap, stick.fire] = [rig.dice.chance(0.08); 2];
        presses += u16::from(stick.tap);
    });
    // Until the last shot has ended.
    rig.run(secs(1));
    rig.assert_converges(runner);
    let Body { taps, shots, .. } = rig.body(runner);
    assert_eq!((taps, shots, rig.stats().corrections), (presses, presses, before));
}

#[test]
fn nothing_changes_when_the_tick_wraps() {
    for wrap in [0, 1 << 16, 1 << 31] {
        let (mut rig, runner) = Rig::playing(|setup| {
            (setup.link, setup.service.first_tick) = (poor(), Tick::new(wrap) - 400)
        });
        assert!(Tick::new(wrap).since(rig.own().tick().unwrap()) > 60);
        assert_plays_well(&mut rig, runner);
    }
}

#[test]
fn the_smallest_datagrams_are_enough() {
    let (mut rig, runner) = Rig::playing(|setup| {
        (setup.link, setup.prediction.redundancy) = (poor().with_max_datagram_bytes(380), 32);
        setup.service.connection.max_datagram_bytes = 380;
    });
    assert_plays_well(&mut rig, runner);
}

#[test]
fn a_host_predicts_its_own_player_beside_a_guest() {
    let mut rig = Rig::new(0, |_| {});
    rig.server = Node::new(&rig.setup, 9);
    let link = Simulated::new(rig.network.server(), distant(), 0);
    rig.server.service.start_host(link, rig.setup.service.clone(), Default::default()).unwrap();
    rig.server_frame = secs(1) / 60;
    rig.join();
    let (guest, host) = (rig.add_player(0), rig.add_runner());
    rig.hand(host, rig.server.id());
    assert_plays_well(&mut rig, guest);

    rig.server.stick = Some(Stick { tap: true, fire: true, ..Stick::pushing(6) });
    rig.run(ms(30));
    assert!(rig.server.x(host) > 0.0);
    rig.watch(secs(3), |rig| rig.server.hold().wiggle(&mut rig.dice));
    assert_eq!((rig.body(host).taps, rig.body(host).shots), (1, 1));
    let stats = rig.server.game.own.stats();
    assert!(stats.corrections == 0 && stats.lead < ms(70), "{stats:?}");
}

#[test]
fn a_client_that_leaves_predicts_nothing_and_starts_afresh_when_it_is_back() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let old_id = rig.clients[0].id();
    *rig.clients[0].hold() = Stick { tap: true, fire: true, ..Stick::default() };
    rig.run(ms(50));
    let shot = rig.own().get::<Body>(runner).unwrap().last_shot.unwrap();
    rig.clear_logs();
    rig.clients[0].service.stop("");
    rig.run(secs(2));
    let ends = rig.clients[0]
        .events
        .iter()
        .filter(|event| [ControlChanged(None), Stopped(runner), Despawned(shot)].contains(event));
    assert_eq!((ends.count(), rig.own().time()), (3, None));
    assert_eq!((rig.server.game.inputs.stats(old_id), rig.world().entity_count()), (None, 0));

    rig.connect(0);
    let runner = rig.add_player(0);
    assert_plays_well(&mut rig, runner);
}

#[test]
fn a_client_plays_on_after_a_restart_of_the_server_at_an_earlier_tick_and_another_rate() {
    for is_abrupt in [false, true] {
        let (mut rig, runner) = Rig::playing(|setup| setup.service.first_tick = Tick::new(1 << 20));
        let bot = rig.add_runner();
        rig.server.game.inputs.drive(bot, &Stick::pushing(1)).unwrap();
        assert_plays_well(&mut rig, runner);
        if is_abrupt {
            rig.server.service.abort()
        } else {
            rig.server.service.stop("")
        }
        rig.run_until(|rig| {
            [&rig.server, &rig.clients[0]].iter().all(|node| node.service.state() == State::Stopped)
        });
        let Node { game: Game { world, inputs, .. }, service, .. } = &mut rig.server;
        assert_eq!(inputs.step(service, world).unwrap_err().to_string(), "no server is running");

        (rig.setup.service.first_tick, rig.setup.service.tick_rate) = (Tick::new(5), hertz(20));
        rig.network = MemoryNetwork::new();
        rig.start_server();
        rig.connect(0);
        let (runner, before) = (rig.add_player(0), rig.body(bot).place[0]);
        assert_plays_well(&mut rig, runner);
        assert!(rig.body(bot).place[0] > before + 7.0);
    }
}

#[test]
fn a_player_keeps_control_over_a_suspension_and_on_another_transport() {
    for moves in [false, true] {
        let (mut rig, runner) =
            Rig::playing(|setup| (setup.link, setup.service.grace_period) = (poor(), secs(60)));
        let narrow = MemoryNetwork::with_description(Description::new("narrow", 380));
        rig.server.service.add_transport(Simulated::new(narrow.server(), poor(), 1)).unwrap();
        let client = rig.clients[0].id();
        rig.link().set_conditions(dead());
        rig.wiggle(secs(15));
        assert_eq!(rig.server.service.is_suspended(client), Some(true));
        rig.disturb(runner, |body| body.place[0] += 3.0);

        match moves {
            true => rig.clients[0].service.resume_over(narrow.client()).unwrap(),
            false => rig.link().set_conditions(poor()),
        }
        rig.assert_converges(runner);
        assert_plays_well(&mut rig, runner);
        assert_eq!(rig.clients[0].id(), client);
        let loses_it = |event: &_| matches!(event, ControlChanged(_) | Stopped(_));
        assert_eq!(rig.clients[0].count(loses_it), 0);
    }
}
