//! Everything at once, at random, after which every client must agree with the server.

use netcore::State;
use netcore::character::WalkInput;
use netcore_test_support::Dice;

use super::rig::*;

const CLIENTS: usize = 6;

fn act(rig: &mut Rig, dice: &mut Dice) {
    let (client, vehicle) = (dice.below(CLIENTS), VehicleId(dice.below(5) as u32));
    let place = [dice.within(20.0), 0.0, dice.within(20.0)];
    let walker = rig.engine.walkers.get(dice.below(8)).map(|walker| walker.id);
    let is_remote = rig.host != Some(client);
    let Node { game, service, .. } = &mut rig[client];
    let is_stopped = service.state() == State::Stopped;
    // What fails because its client or its vehicle is gone is part of the test.
    match dice.below(40) {
        0 if is_remote => service.stop(""),
        1..4 if is_stopped => rig.redial(client),
        4..8 => _ = game.client.ready(service),
        8..17 => {
            let seat = dice.pick(&[Seat::DRIVER, Seat::DRIVER, Seat(1), Seat::ANY_PASSENGER]);
            _ = game.client.request_enter(service, vehicle, seat);
        }
        17..21 => _ = game.client.request_exit(service),
        21..24 => rig[client].press(dice.within(0.4), dice.within(1.0)),
        24..26 => {
            let input = WalkInput {
                forward: dice.within(1.0),
                jump: dice.chance(0.3),
                ..Default::default()
            };
            game.client.set_walking(&input).unwrap();
        }
        26 => _ = rig.despawn_vehicle(vehicle),
        27 => rig.engine.traffic.retain(|listed| listed.id != vehicle),
        28..31 => {
            rig.engine.traffic.retain(|listed| listed.id != vehicle);
            rig.engine.traffic.push(car(vehicle, place, dice.within(3.0)));
            _ = rig.return_to_traffic(vehicle);
        }
        31 => rig.law().limit_m_s = dice.chance(0.5).then_some(40.0),
        32 if dice.chance(0.3) => game.client.request_initial_state(),
        33 => _ = service.client_id().map(|id| rig.teleport_player(id, at(place[0], place[2]))),
        34 if dice.chance(0.3) => _ = service.client_id().map(|id| rig.despawn_player(id)),
        35 => _ = rig.add_walker(place),
        36 => rig.engine.walkers.retain(|listed| Some(listed.id) != walker),
        37 => walker.into_iter().for_each(|id| rig.knock_down(hit(id, 1)).unwrap()),
        38 => walker.into_iter().for_each(|id| rig.stand_up(id).unwrap()),
        39 => {
            rig.engine.lights =
                vec![TrafficLightSnapshot { id: TrafficLightId(0), state: dice.bits() as u8 }]
        }
        _ => {}
    }
}

fn come_to_rest(rig: &mut Rig) {
    rig.engine.traffic.iter_mut().for_each(|listed| listed.velocity = Default::default());
    for client in 0..CLIENTS {
        rig[client].set_walking(&WalkInput::default()).unwrap();
        rig[client].set_driving(Controls { handbrake: 1.0, ..Default::default() }).unwrap();
        rig[client].pedals = VehicleInput { handbrake: true, ..Default::default() };
    }
    rig.run(secs(8));
}

fn expect_agreement(rig: &Rig, node: &Node) {
    assert_eq!(node.replication().entity_count(), rig.replication().entity_count());
    assert_eq!(node.players().count(), rig.players().count());
    for player in rig.players() {
        let shown = node.player(player.id).unwrap();
        assert_eq!(
            (shown.entity, shown.client, shown.occupancy),
            (player.entity, player.client, player.occupancy)
        );
        assert!(
            distance(shown.pose.position, player.pose.position) < 0.15,
            "{shown:?}, {player:?}"
        );
        let rivals = rig.players().filter(|other| other.occupancy == player.occupancy);
        assert!(player.occupancy.is_none() || rivals.count() == 1);
    }
    assert_eq!(node.local_player().map(|me| me.id), rig.player(node.id()).map(|me| me.id));
    assert_eq!(node.prediction().controlled(), rig.prediction().controlled(node.id()));
    assert_eq!(node.vehicles().count(), rig.vehicle_count());
    for shown in node.vehicles() {
        let driver = rig.players().find(|player| player.driven_vehicle() == Some(shown.id));
        assert_eq!(
            (Some(shown.entity), shown.driver),
            (rig.vehicle_entity(shown.id), driver.map(|each| each.id))
        );
        assert!(distance(shown.pose.position, rig.position_of(shown.id)) < 0.15);
    }
    assert!(
        node.pedestrians().map(|shown| shown.id).eq(rig
            .engine
            .walkers
            .iter()
            .map(|listed| listed.id))
    );
    let falls = |node: &Node| Vec::from_iter(node.pedestrians().map(|shown| shown.fall));
    assert_eq!(falls(node), falls(&rig[CLIENTS]));
    assert!(node.lights().eq(rig.engine.lights.iter().copied()));
}

#[test]
fn after_random_joins_leaves_entries_and_exits_every_client_agrees_with_the_server() {
    in_each_mode_with(
        |config| {
            (config.reach_m, config.max_exit_speed_m_s, config.sight.radius_m) =
                (200.0, 10.0, f32::INFINITY)
        },
        |rig| {
            (2..CLIENTS).for_each(|_| _ = rig.dial());
            let mut dice = Dice::new(rig.seed);
            for _ in 0..4 {
                rig.watch(secs(25), |rig| act(rig, &mut dice));
                come_to_rest(rig);
                let late = rig.join();
                for client in
                    (0..=late).filter(|&client| rig[client].service.state() != State::Stopped)
                {
                    expect_agreement(rig, &rig[client]);
                }
                rig.leave(late);
                rig.drop_last_client();
            }
            let count =
                |is_wanted: fn(&&CityServerEvent) -> bool| rig.log.iter().filter(is_wanted).count();
            assert!(count(|event| matches!(event, CityServerEvent::Exited(..))) > 100);
            assert!(count(|event| matches!(event, CityServerEvent::PlayerDespawned { .. })) > 30);
        },
    );
}
