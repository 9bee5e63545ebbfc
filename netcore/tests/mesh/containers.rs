//! Nested regions, and containers that ride on entities.

use netcore::mesh::{Atlas, Bounds, Cabin, Container, MeshError, MeshEvent, Region, RegionId};
use netcore::replication::{Axis, EntityId, Pose, RoomId};
use netcore_test_support::{distance, distant, ms, secs};

use crate::game::{self, BUS, CAR, PASSENGER, at};
use crate::rig::Rig;

const TOWN: RegionId = RegionId::new(10);
const STADIUM: RegionId = RegionId::new(20);
const CELLAR: RegionId = RegionId::new(30);

fn town() -> Rig {
    let mut config = game::config([1, 1]);
    let mut cellar = Region::new(CELLAR, Bounds::EVERYWHERE);
    cellar.room = RoomId::new(1);
    config.atlas = Atlas::new();
    config
        .atlas
        .add_region(Region::new(TOWN, Bounds::new([0.0, -50.0, 0.0], [200.0, 50.0, 200.0])))
        .unwrap();
    config
        .atlas
        .add_region(
            Region::new(STADIUM, Bounds::new([80.0, -20.0, 80.0], [120.0, 20.0, 120.0]))
                .inside(TOWN),
        )
        .unwrap();
    config.atlas.add_region(cellar).unwrap();
    Rig::new(config, 3)
}

fn moves(events: &[MeshEvent], moved: EntityId) -> Vec<Container> {
    let destination = |event: &MeshEvent| match *event {
        MeshEvent::ContainerChanged { entity, to, .. } if entity == moved => Some(to),
        _ => None,
    };
    events.iter().filter_map(destination).collect()
}

#[test]
fn a_nested_region_has_a_worker_of_its_own() {
    let mut rig = town();
    let car = rig.spawn(0, CAR, at(40.0, 100.0), [40.0, 0.0]);
    let x = |rig: &Rig, host: usize| rig.hosts[host].worker.world().pose(car).unwrap().position[0];
    rig.until(secs(2), |rig| rig.authority(car) == Some(1));
    assert_eq!(x(&rig, 1), 84.0);
    rig.until(secs(2), |rig| rig.authority(car) == Some(0));
    assert_eq!(x(&rig, 0), 126.0);
    rig.run(ms(100));
    assert_eq!(moves(&rig.gates[0].events, car), [STADIUM, TOWN].map(Container::Region));
    let region_at = |position| rig.hosts[0].worker.region_at(RoomId::default(), position);
    assert_eq!(
        [[100.0, 0.0, 100.0], [100.0, 30.0, 100.0], [-900.0; 3]].map(region_at),
        [STADIUM, TOWN, TOWN]
    );
}

#[test]
fn an_entity_that_changes_rooms_goes_to_that_rooms_worker() {
    let mut rig = town();
    let car = rig.spawn(0, CAR, at(40.0, 100.0), [0.0; 2]);
    rig.run(ms(200));
    rig.hosts[0].worker.world_mut().set_room(car, RoomId::new(1)).unwrap();
    rig.run(ms(300));
    assert_eq!(
        (rig.authority(car), rig.gates[0].gateway.world().room(car)),
        (Some(2), Some(RoomId::new(1)))
    );
    assert!(!rig.hosts[0].worker.world().is_spawned(car));
}

#[test]
fn a_passenger_boards_rides_across_the_border_and_gets_off() {
    let mut rig = Rig::halves();
    let viewer = rig.add_client(0, None, distant());
    let bus = rig.spawn(0, BUS, Pose::with_yaw([80.0, 0.0, 50.0], 90.0), [0.0; 2]);
    let passenger = rig.spawn(0, PASSENGER, at(81.0, 45.0), [0.0, 5.0]);
    let bystander = rig.spawn(0, CAR, at(80.0, 50.0), [0.0; 2]);
    rig.until(secs(2), |rig| rig.hosts[0].worker.world().parent(passenger) == Some(bus));
    let seat = rig.hosts[0].worker.world().pose(passenger).unwrap();
    assert!(distance(seat.position, [2.0, 0.0, 1.0]) < 0.3, "{seat:?}");

    let garage = &mut rig.hosts[0].garage;
    garage.courses.get_mut(&passenger).unwrap().velocity_m_s = [0.0; 2];
    garage.courses.get_mut(&bus).unwrap().velocity_m_s = [15.0, 0.0];
    rig.run(ms(500));
    for _ in 0..500 {
        rig.frame();
        assert_eq!(rig.authority(passenger), rig.authority(bus));
        let view = &rig.players[viewer].screen.view;
        let apart_m =
            distance(view.pose(passenger).unwrap().position, view.pose(bus).unwrap().position);
        assert!((apart_m - distance(seat.position, [0.0; 3])).abs() < 0.1);
    }
    assert_eq!(
        (rig.authority(bus), rig.hosts[1].worker.world().pose(passenger)),
        (Some(1), Some(seat))
    );

    rig.hosts[1].garage.courses.get_mut(&passenger).unwrap().velocity_m_s = [5.0, 0.0];
    rig.until(secs(2), |rig| rig.hosts[1].worker.world().parent(passenger).is_none());
    let [there, bus_there] =
        [passenger, bus].map(|entity| rig.hosts[1].worker.world().pose(entity).unwrap().position);
    assert!(distance(there, bus_there) < 3.0);
    rig.run(ms(200));
    assert_eq!(
        moves(&rig.gates[0].events, passenger),
        [Container::Entity(bus), Container::Region(RegionId::new(1))]
    );
    assert_eq!(
        (moves(&rig.gates[0].events, bystander), rig.players[viewer].despawns()),
        (Vec::new(), 0)
    );
}

#[test]
fn what_is_attached_to_a_ghost_goes_to_that_ghosts_authority() {
    let mut rig = Rig::halves();
    let (truck, trailer) =
        (rig.spawn(1, CAR, at(104.0, 50.0), [0.0; 2]), rig.spawn(0, CAR, at(96.0, 50.0), [0.0; 2]));
    rig.run(ms(200));
    let world = rig.hosts[0].worker.world_mut();
    world.set_parent(trailer, Some(truck)).unwrap();
    world.set_pose(trailer, at(-8.0, 0.0)).unwrap();
    rig.run(ms(300));
    assert_eq!(
        (rig.authority(trailer), rig.hosts[1].worker.world().parent(trailer)),
        (Some(1), Some(truck))
    );

    rig.hosts[1].worker.world_mut().despawn(truck).unwrap();
    rig.run(ms(200));
    assert_eq!(
        [rig.hosts[0].worker.world(), rig.gates[0].gateway.world()]
            .map(|world| world.entity_count()),
        [0, 0]
    );
}

#[test]
fn two_entities_that_adopt_each_other_across_the_border_both_live_on() {
    let mut rig = Rig::halves();
    let pair = [(0, 96.0), (1, 104.0)].map(|(host, x)| rig.spawn(host, CAR, at(x, 50.0), [0.0; 2]));
    rig.run(ms(200));
    for host in 0..2 {
        let world = rig.hosts[host].worker.world_mut();
        world.set_parent(pair[host], Some(pair[1 - host])).unwrap();
        world.set_pose(pair[host], at(1.0, 0.0)).unwrap();
    }
    rig.run(secs(2));
    let handovers = rig.hosts[0].worker.stats().handovers_sent;
    rig.run(secs(1));
    assert_eq!(rig.hosts[0].worker.stats().handovers_sent, handovers);
    let parents =
        pair.map(|entity| rig.hosts[rig.authority(entity).unwrap()].worker.world().parent(entity));
    assert!(parents.contains(&None));
    assert_eq!(pair.map(|entity| rig.gates[0].gateway.world().parent(entity)), parents);
}

#[test]
fn a_faulty_atlas_is_refused() {
    let unit = Bounds::new([0.0; 3], [1.0; 3]);
    let mut atlas = Atlas::new();
    atlas.add_region(Region::new(TOWN, unit)).unwrap();
    let faulty = [
        Region::new(TOWN, unit),
        Region::new(STADIUM, Bounds::new([0.0; 3], [1.0, f32::NAN, 1.0])),
        Region::new(STADIUM, unit).inside(CELLAR),
        Region::new(STADIUM, Bounds::EVERYWHERE).inside(TOWN),
    ];
    for region in faulty {
        assert!(matches!(atlas.add_region(region), Err(MeshError::Invalid(_))), "{region:?}");
    }
    assert!(matches!(
        atlas.add_cabin(Cabin::new(BUS, Bounds::EVERYWHERE, [CAR])),
        Err(MeshError::Invalid(_))
    ));
    assert!(matches!(Atlas::grid([0.0; 2], [1e6; 2], [64, 65], Axis::Y), Err(MeshError::Full(_))));
}

#[test]
fn a_carriers_margin_includes_its_cabin_and_a_predicted_rider_stays_free() {
    let mut rig = Rig::halves();
    let [bus, car] = [BUS, CAR].map(|prefab| rig.spawn(0, prefab, at(65.0, 50.0), [0.0; 2]));
    let player = rig.add_client(0, Some([65, 50]), distant());
    rig.run(secs(1));
    assert_eq!(
        [bus, car].map(|entity| rig.hosts[1].worker.world().is_spawned(entity)),
        [true, false]
    );
    assert_eq!(
        rig.hosts[0].worker.world().parent(rig.players[player].screen.own.controlled().unwrap()),
        None
    );
}
