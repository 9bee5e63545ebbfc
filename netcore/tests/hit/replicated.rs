//! Poses taken from a replication server, and shots at what its client shows.

use netcore::hit::{HitError, HitWorld, Ray};
use netcore::replication::{
    Axis, EntityId, Motion, Pose, Prefab, PrefabId, Registry, ReplicationClient, ReplicationServer,
};
use netcore::time::TickRate;
use netcore::transport::{MemoryNetwork, Simulated};
use netcore::{Instant, NetworkService, Protocol, Seed, ServerConfig, Tick};
use netcore_test_support::{allocations_during, ms, perfect, with};

use crate::range::*;

const RUNNER: PrefabId = PrefabId::new(1);
const GROUP: PrefabId = PrefabId::new(2);

fn registry() -> Registry {
    let (mut registry, mut runner) = (Registry::new(), Prefab::new(RUNNER, "runner"));
    runner.repeats_motion = true;
    registry.add_prefab(runner).unwrap();
    registry.add_prefab(Prefab::new(GROUP, "group").with_motion(Motion::None)).unwrap();
    registry
}

fn runners<const N: usize>() -> (ReplicationServer, HitWorld, [EntityId; N]) {
    let mut server = ReplicationServer::new(&registry(), Default::default()).unwrap();
    let entities = std::array::from_fn(|_| server.spawn(RUNNER).unwrap());
    let mut world = empty(|_| {});
    entities.iter().for_each(|&entity| world.insert(entity, &BALL).unwrap());
    (server, world, entities)
}

fn position(world: &HitWorld, entity: EntityId, ticks: f64) -> [f32; 3] {
    world.history(entity).unwrap().at(time(ticks)).unwrap().position
}

#[test]
fn a_child_is_recorded_in_world_space_and_jumps_with_its_ancestors() {
    let (mut server, mut world, [ship, deck, sailor]) = runners();
    let crew = server.spawn(GROUP).unwrap();
    for (child, parent) in [(deck, ship), (crew, deck), (sailor, crew)] {
        server.set_parent(child, Some(parent)).unwrap();
    }
    server.set_pose(deck, at([0.0, 5.0, 0.0])).unwrap();
    server.set_pose(sailor, at([1.0, 0.0, 0.0])).unwrap();
    for (tick, x) in (0..).zip([0.0, 2.0, 100.0, 102.0]) {
        let set = if tick == 2 { ReplicationServer::teleport } else { ReplicationServer::set_pose };
        set(&mut server, ship, Pose::with_yaw([x, 0.0, 0.0], 90.0)).unwrap();
        assert_eq!(allocations_during(|| world.record_all(Tick::new(tick), &server).unwrap()), 0);
    }
    server.set_parent(sailor, None).unwrap();
    world.record_all(Tick::new(4), &server).unwrap();
    for (ticks, x) in [(0.5, 1.0), (1.5, 2.0), (2.5, 101.0), (3.5, 102.0)] {
        assert_near(position(&world, sailor, ticks), [x, 5.0, -1.0]);
    }
    assert_near(position(&world, sailor, 4.0), [1.0, 0.0, 0.0]);
}

#[test]
fn the_despawned_are_removed_and_one_bad_pose_holds_up_no_other() {
    let (mut server, mut world, [gone, kept, lost, last]) = runners();
    let poseless = server.spawn(GROUP).unwrap();
    place(&mut world, poseless, &BALL, in_lane(7.0));
    server.despawn(gone).unwrap();
    for (entity, x) in [(kept, 1.0), (lost, 1e20), (last, 3.0)] {
        server.set_pose(entity, in_lane(x)).unwrap();
    }
    assert!(matches!(world.record_all(Tick::new(1), &server), Err(HitError::Invalid(_))));
    assert!(world.history(gone).is_none() && world.entity_count() == 4);
    let found = [1.0, 3.0, 7.0].map(|x| victim(&mut world, down_lane(x), LOOK));
    assert_eq!(found, [kept, last, poseless].map(Some));

    let mut tilted = empty(|config| config.history.up = Axis::Z);
    assert!(tilted.record_all(Tick::new(1), &server).unwrap_err().to_string().contains("up axis"));
}

#[test]
fn a_shot_at_what_a_distant_client_shows_hits_only_with_compensation() {
    let (mut server, mut world, [runner]) = runners();
    let mut client = ReplicationClient::new(&registry(), Default::default()).unwrap();
    let network = MemoryNetwork::new();
    let mut serving = NetworkService::new(Protocol::new(), Seed::insecure(0));
    serving.add_module(server.module(|server| server)).unwrap();
    let config = with(|config: &mut ServerConfig| config.tick_rate = TickRate::new(60).unwrap());
    serving.start_server(network.server(), config).unwrap();
    let mut playing = NetworkService::new(Protocol::new(), Seed::insecure(1));
    playing.add_module(client.module(|client| client)).unwrap();
    let link = perfect().with_delay(ms(125)).with_jitter(ms(10)).with_loss(0.05);
    playing.start_client(Simulated::new(network.client(), link, 1), Default::default()).unwrap();

    let mut on_the_way = std::collections::VecDeque::new();
    let (mut shots, mut compensated, mut plain) = (0, 0, 0);
    for frame in 0..3000 {
        let now = Instant::from(ms(10 * frame));
        serving.receive(now);
        while serving.poll(&mut server).is_some() {}
        while let Some(tick) = serving.next_tick() {
            // At 6 m/s, turning about once a second.
            let x = (tick.get() % 120).abs_diff(60) as f32 * 0.1;
            server.set_pose(runner, in_lane(x)).unwrap();
            server.send(&mut serving);
            world.record_all(tick, &server).unwrap();
        }
        serving.flush(now);
        playing.receive(now);
        while playing.poll(&mut client).is_some() {}
        client.update(&playing);
        playing.flush(now);

        on_the_way.extend(client.pose(runner).zip(client.display_time()).filter(|_| frame > 300));
        if on_the_way.len() > 15 {
            let (shown, view_time) = on_the_way.pop_front().unwrap();
            let ray = Ray::new([0.0; 3], shown.position, 100.0);
            shots += 1;
            compensated += victim(&mut world, ray, LOOK.seen_at(view_time)).iter().count();
            plain += victim(&mut world, ray, LOOK).iter().count();
        }
    }
    let report = format!("of {shots} shots, {compensated} and {plain} hit");
    assert!(shots > 2500 && compensated * 1000 >= shots * 995 && plain * 4 < shots, "{report}");
    assert_eq!((world.stats().clamped_to_cap, world.stats().clamped_to_present), (0, 0));
}
