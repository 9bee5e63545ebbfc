//! Bad input from the game: it gets an error, and everything else goes on.

use netcore::character::WalkInput;
use netcore::replication::{Prefab, Registry};

use super::rig::*;

const NORTH: WalkInput = WalkInput {
    right: 0.0,
    forward: 1.0,
    camera_yaw: netcore::wire::Angle16::from_bits(0),
    camera_pitch: netcore::wire::Angle16::from_bits(0),
    jump: false,
};

#[track_caller]
fn expect_errors(rig: &mut Rig) {
    assert_ne!(std::mem::take(&mut rig.errors), []);
}

#[test]
fn a_configuration_that_makes_no_sense_is_refused() {
    let changes: [fn(&mut CityServerConfig); 7] = [
        |config| config.replication.up = Axis::Z,
        |config| config.spawn_points.clear(),
        |config| config.spawn_points.push(at(f32::NAN, 0.0)),
        |config| config.reach_m = f32::NAN,
        |config| config.max_exit_speed_m_s = -1.0,
        |config| config.sight.radius_m = -1.0,
        |config| config.sight.anchor = Some([f32::INFINITY; 3]),
    ];
    for change in changes {
        assert!(matches!(
            CityServer::new(&Registry::new(), with(change)),
            Err(CityError::Invalid(_))
        ));
    }
    let mut registry = Registry::new();
    registry.add_prefab(Prefab::new(VEHICLE, "crate")).unwrap();
    assert!(matches!(CityClient::new(&registry, Default::default()), Err(CityError::Schema(_))));
}

#[test]
fn an_entry_that_is_not_finite_or_unknown_changes_nothing_and_holds_up_no_other() {
    in_each_mode(|rig| {
        rig.add_car();
        let [broken, sound] = [1.0, 2.0].map(|east| rig.add_walker([east, 0.0, 0.0]));
        rig.settle();
        rig.engine.traffic[0].position[0] = f32::NAN;
        rig.engine.traffic.push(car(VehicleId(8), [f32::INFINITY; 3], 0.0));
        rig.engine.traffic.push(car(VehicleId(9), [9.0, 0.0, 0.0], 0.0));
        rig.engine.walkers[0].position[1] = f32::NAN;
        rig.engine
            .walkers
            .insert(0, PedestrianTransform { id: PedestrianId(99), ..Default::default() });
        rig.engine.walking_m_s = 1.0;
        rig.settle();
        expect_errors(rig);
        assert!(rig[ACTOR].vehicles().map(|shown| shown.id.0).eq([7, 9]));
        assert!(distance(rig[ACTOR].position_of(CAR), [3.0, 0.0, 0.0]) < 0.1);
        let north_m = [broken, sound].map(|id| rig[ACTOR].pedestrian(id).unwrap().pose.position[2]);
        assert!(north_m[0] == 0.0 && north_m[1] > 1.0);
        assert_eq!(rig.replication().entity_count(), 6);
    });
}

#[test]
fn of_two_entries_with_one_id_the_later_counts() {
    in_each_mode(|rig| {
        rig.engine.traffic.extend([1.0, 40.0].map(|east| car(CAR, [east, 0.0, 0.0], 0.0)));
        rig.settle();
        assert_eq!((rig.vehicle_count(), rig[ACTOR].log.len()), (1, 1));
        assert!(distance(rig[ACTOR].position_of(CAR), [40.0, 0.0, 0.0]) < 0.1);
    });
}

#[test]
fn a_call_with_a_bad_argument_fails_and_changes_nothing() {
    in_each_mode(|rig| {
        let (id, unknown, client) = (rig.add_walker([0.0; 3]), PedestrianId(9), rig[ACTOR].id());
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig.clear_logs();
        let again = PedestrianSpawn { id, ..Default::default() };
        assert_eq!(rig.spawn_pedestrian_as(again), Err(CityError::PedestrianExists(id)));
        assert_eq!(rig.knock_down(hit(unknown, 0)), Err(CityError::NoPedestrian(unknown)));
        assert_eq!(rig.stand_up(unknown), Err(CityError::NoPedestrian(unknown)));
        assert_eq!(rig.despawn_vehicle(VehicleId(1)), Err(CityError::NoVehicle(VehicleId(1))));
        assert!(rig.spawn_pedestrian(0, f32::NAN, [0.0; 3], Default::default()).is_err());
        assert!(rig.spawn_pedestrian(0, 1.0, [f32::NAN; 3], Default::default()).is_err());
        assert!(
            rig.knock_down(PedestrianRagdoll { force_multiplier: f32::NAN, ..hit(id, 0) }).is_err()
        );
        assert!(rig.teleport_player(client, at(f32::NAN, 0.0)).is_err());
        assert!(rig.teleport_vehicle(CAR, at(f32::NAN, 0.0)).is_err());
        assert!(
            rig.set_sight(client, with(|sight: &mut Sight| sight.all_round_m = f32::NAN)).is_err()
        );

        assert!(
            rig[ACTOR]
                .set_driving(Controls { throttle: 1.0, steering: f32::NAN, ..Default::default() })
                .is_err()
        );
        assert!(rig[WATCHER].set_walking(&WalkInput { right: f32::NAN, ..NORTH }).is_err());
        assert!(
            rig[ACTOR]
                .set_camera(CullPoint { position: [f32::NAN; 3], ..Default::default() })
                .is_err()
        );
        let Node { game, service, .. } = &mut rig[WATCHER];
        assert!(game.client.request_exit(service).is_err());
        rig.settle();
        assert_eq!(
            (rig.log.len(), rig[WATCHER].log.len(), rig.replication().entity_count()),
            (0, 0, 4)
        );
        assert_eq!(
            [rig.position_of(CAR), rig.player_of(WATCHER).pose.position],
            [[3.0, 0.0, 0.0], [0.0; 3]]
        );
        assert_eq!(rig[WATCHER].pedestrian(id).unwrap().fall, None);

        let late = rig.dial();
        let Node { game, service, .. } = &mut rig[late];
        assert_eq!(
            game.client.request_enter(service, CAR, Seat::DRIVER),
            Err(CityError::NoLocalPlayer)
        );
    });
}

#[test]
fn physics_that_fails_for_one_character_stops_only_that_one() {
    in_each_mode(|rig| {
        let broken = Some(rig[ACTOR].me().entity);
        (rig.law().broken_character, rig[ACTOR].law.broken_character) = (broken, broken);
        (0..2).for_each(|client| rig[client].set_walking(&NORTH).unwrap());
        rig.settle();
        assert_eq!(
            [rig.player_of(ACTOR).pose.position, rig[ACTOR].me().pose.position],
            [[0.0; 3]; 2]
        );
        assert!(rig.player_of(WATCHER).pose.position[2] > 5.0);
        (rig.law().broken_character, rig[ACTOR].law.broken_character) = (None, None);
        expect_errors(rig);
        rig.settle();
        assert!(rig.player_of(ACTOR).pose.position[2] > 5.0);
    });
}

#[test]
fn physics_that_fails_for_one_vehicle_stops_only_that_one() {
    in_each_mode(|rig| {
        let other = VehicleId(8);
        rig.add_car();
        rig.engine.traffic.push(car(other, [-3.0, 0.0, 0.0], 0.0));
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig.get_in(WATCHER, other, Seat::DRIVER);
        rig.law().broken_vehicle = Some(CAR);
        (0..2).for_each(|client| rig[client].press(1.0, 0.0));
        rig.settle();
        expect_errors(rig);
        assert!(rig.position_of(CAR)[2] == 0.0 && rig.position_of(other)[2] > 5.0);
    });
}

#[test]
fn rules_that_give_no_finite_exit_keep_the_player_inside_and_it_is_told() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig.law().exit = Some(Ok([f32::NAN; 3]));
        rig[ACTOR].ask_out();
        rig.settle();
        expect_errors(rig);
        assert_eq!(
            rig[ACTOR].count(CityClientEvent::ExitRefused(CAR, RefusalReason::UNSPECIFIED)),
            1
        );
        assert_eq!(rig.player_of(ACTOR).occupancy, Some(AT_THE_WHEEL));
    });
}

#[test]
fn rules_that_spawn_a_player_without_motion_leave_nothing_behind() {
    in_each_mode(|rig| {
        rig.law().player_prefab = Some(TRAFFIC_LIGHT);
        let late = rig.dial();
        rig[late].signal_ready();
        rig.run_until(|rig| !rig.errors.is_empty());
        expect_errors(rig);
        assert_eq!((rig.players().count(), rig.replication().entity_count()), (2, 2));
        rig.law().player_prefab = None;
        rig.get_ready(late);
    });
}

#[test]
fn a_driver_whose_entity_the_game_despawns_gives_up_its_seat() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        let entity = rig[ACTOR].me().entity;
        rig.replication_mut().despawn(entity).unwrap();
        rig.get_in(WATCHER, CAR, Seat::DRIVER);
        assert_eq!(rig.players().count(), 1);
        rig.get_ready(ACTOR);
    });
}
