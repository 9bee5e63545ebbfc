//! Read-only copies near a border, and calls on them.

use netcore::hit::{Attack, HitConfig, HitWorld, Hitbox, Ray};
use netcore::mesh::{MeshError, MeshEvent};
use netcore::replication::{EntityId, ReplicationError, RoomId};
use netcore::time::TickTime;
use netcore_test_support::{ms, secs};

use crate::game::{self, CAR, Honk, Paint, Poke, at};
use crate::rig::Rig;

/// Who has had a call on the entity, and what it said.
fn pokes(rig: &Rig, target: EntityId) -> Vec<(usize, u32)> {
    let events = rig
        .hosts
        .iter()
        .enumerate()
        .flat_map(|(index, host)| host.events.iter().map(move |event| (index, event)));
    let poke = |(index, event): (usize, &MeshEvent)| match event {
        MeshEvent::Call { entity, payload, .. } if *entity == target => {
            Some((index, payload.decode::<Poke>().unwrap().0))
        }
        _ => None,
    };
    events.filter_map(poke).collect()
}

#[test]
fn a_ghost_comes_within_the_margin_follows_exactly_and_goes_further_out() {
    let mut rig = Rig::halves();
    let car = rig.spawn(0, CAR, at(60.0, 50.0), [10.0, 0.0]);
    let x = |rig: &Rig, host: usize| {
        rig.hosts[host].worker.world().pose(car).map(|pose| pose.position[0])
    };
    rig.until(secs(2), |rig| x(rig, 1).is_some());
    assert_eq!((x(&rig, 0), x(&rig, 1)), (Some(70.5), Some(70.0)));
    assert_eq!(rig.hosts[1].worker.identity(car), rig.hosts[0].worker.identity(car));

    rig.hosts[0].worker.world_mut().set(car, &Paint(5)).unwrap();
    rig.hosts[0].garage.courses.get_mut(&car).unwrap().velocity_m_s = [-10.0, 0.0];
    rig.run(ms(100));
    assert_eq!(rig.hosts[1].worker.world().get(car), Some(Paint(5)));
    rig.until(secs(2), |rig| x(rig, 1).is_none());
    assert_eq!(x(&rig, 0), Some(61.5));
    assert!(rig.hosts[1].events.ends_with(&[MeshEvent::Appeared(car), MeshEvent::Vanished(car)]));
}

#[test]
fn a_ghost_cannot_be_changed() {
    let mut rig = Rig::halves();
    let car = rig.spawn(0, CAR, at(95.0, 50.0), [0.0; 2]);
    rig.run(ms(200));
    let (east, read_only) = (&mut rig.hosts[1].worker, ReplicationError::ReadOnly(car));
    assert!(!east.is_authority(car) && east.ghosts().eq([car]));
    assert_eq!(
        [east.set_bot(car, true), east.emit(car, &Honk(1))],
        [read_only; 2].map(|error| Err(error.into()))
    );
    let world = east.world_mut();
    let outcomes = [
        world.set_pose(car, at(0.0, 0.0)),
        world.set(car, &Paint(1)),
        world.despawn(car),
        world.set_room(car, RoomId::new(1)),
    ];
    assert_eq!(outcomes, [Err(read_only); 4]);

    rig.hosts[0].worker.world_mut().despawn(car).unwrap();
    rig.run(ms(150));
    assert!(!rig.hosts[1].worker.world().is_spawned(car));
}

#[test]
fn a_shot_across_the_border_hits_where_the_shooter_saw_and_its_damage_arrives() {
    let mut rig = Rig::halves();
    let runner = rig.spawn(0, CAR, at(95.0, 10.0), [0.0, 20.0]);
    rig.run(ms(200));
    let mut hits = HitWorld::new(HitConfig::default()).unwrap();
    hits.insert(runner, &[Hitbox::sphere(0.1)]).unwrap();
    let mut path = Vec::new();
    while path.len() < 10 {
        rig.frame_with(|index, host, tick| match index {
            0 => path.push((tick, host.worker.world().pose(runner).unwrap().position[2])),
            _ => hits.record_all(tick, host.worker.world()).unwrap(),
        });
    }
    let (tick, z) = path[6];
    let ray = Ray::new([110.0, 0.0, z + 0.5], [-1.0, 0.0, 0.0], 50.0);
    let mut shoot = |time: TickTime| {
        hits.shoot(ray, Attack::new(25.0).seen_at(time), |_: &Ray| None).unwrap().hit.is_some()
    };
    assert_eq!(
        [-0.5, 0.5, 1.5].map(|ticks| shoot(TickTime::from(tick).offset_by(ticks))),
        [false, true, false]
    );

    let damage = hits.poll().unwrap();
    rig.hosts[1].worker.call(damage.entity, &Poke(damage.amount as u32)).unwrap();
    rig.run(ms(200));
    assert_eq!(pokes(&rig, runner), [(0, 25)]);
}

#[test]
fn calls_follow_an_entity_through_handovers_and_each_arrives_once() {
    let mut rig = Rig::new(game::config([4, 1]), 4);
    let car = rig.spawn(0, CAR, at(20.0, 50.0), [60.0, 0.0]);
    let mut sent = 0;
    for _ in 0..2000 {
        for host in rig.hosts.iter_mut().filter(|host| host.worker.world().is_spawned(car)) {
            sent += 1;
            host.worker.call(car, &Poke(sent)).unwrap();
        }
        rig.frame();
    }
    rig.run(ms(300));
    let mut arrived: Vec<_> = pokes(&rig, car).into_iter().map(|(_, number)| number).collect();
    arrived.sort_unstable();
    assert_eq!(arrived, (1..=sent).collect::<Vec<_>>());
    assert!(rig.hosts.iter().all(|host| host.worker.stats().forwarded_messages > 0));
}

#[test]
fn a_call_that_is_out_of_hops_is_dropped() {
    let mut config = game::config([2, 1]);
    config.max_hops = 0;
    let mut rig = Rig::new(config, 2);
    let car = rig.spawn(0, CAR, at(95.0, 50.0), [10.0, 0.0]);
    rig.until(secs(2), |rig| rig.authority(car).is_none());
    // The east still takes the west for its authority.
    rig.hosts[1].worker.call(car, &Poke(1)).unwrap();
    rig.run(ms(300));
    assert_eq!((pokes(&rig, car), rig.hosts[0].worker.stats().dropped_messages), (Vec::new(), 1));
}

#[test]
fn a_call_under_an_epoch_that_is_over_is_dropped() {
    let mut rig = Rig::new(game::config([2, 1]), 2);
    let car = rig.spawn(0, CAR, at(95.0, 50.0), [0.0; 2]);
    rig.run(ms(200));
    rig.gates[0].is_running = false;
    for (host, x) in [(0, 105.0), (1, 95.0)] {
        rig.hosts[host].worker.world_mut().set_pose(car, at(x, 50.0)).unwrap();
        rig.until(secs(1), |rig| rig.authority(car) == Some(1 - host));
    }
    let gate = &mut rig.gates[0];
    gate.gateway.call(&gate.service, car, &Poke(1)).unwrap();
    gate.is_running = true;
    rig.run(ms(300));
    assert_eq!((pokes(&rig, car), rig.hosts[0].worker.stats().stale_messages), (Vec::new(), 1));

    let gate = &mut rig.gates[0];
    gate.gateway.call(&gate.service, car, &Poke(2)).unwrap();
    assert!(matches!(gate.gateway.call(&gate.service, car, &Honk(3)), Err(MeshError::Send(_))));
    rig.run(ms(300));
    assert_eq!(pokes(&rig, car), [(0, 2)]);
}
