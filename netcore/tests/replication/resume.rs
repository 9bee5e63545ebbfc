//! A client that is suspended, or moves, keeps its entities and gets only what changed.

use std::collections::BTreeSet;

use netcore::replication::{ClientEvent, EntityId, ReplicationConfig};
use netcore::transport::{Description, MemoryNetwork, Simulated};
use netcore::{Party, ServerConfig};

use crate::game::*;
use crate::rig::*;

/// A thousand parked cars, of which the one client owns the first.
fn car_park(grace_s: u64) -> (Rig, Vec<EntityId>) {
    let service = with(|config: &mut ServerConfig| config.grace_period = secs(grace_s));
    let mut rig = Rig::new(registry(), ReplicationConfig::default(), service);
    let cars = Vec::from_iter((0..1000).map(|x| spawn_at(&mut rig.server, CAR, x as f32)));
    cars.iter().for_each(|&car| rig.server.set(car, &Health(100)).unwrap());
    let mut rig = rig.joined([distant()]);
    let [client] = rig.ids();
    rig.server.set_owner(cars[0], Some(client)).unwrap();
    rig.settle();
    rig.clients[0].log.clear();
    (rig, cars)
}

fn go_away(rig: &mut Rig) {
    rig.clients[0].link().set_conditions(perfect().with_loss(1.0));
    let [client] = rig.ids();
    rig.run_until(|rig| rig.server.service.is_suspended(client) == Some(true));
}

#[test]
fn a_client_that_resumes_gets_only_what_changed_however_it_comes_back() {
    for way in ["as it was", "from another address", "over a narrower transport"] {
        let (mut rig, cars) = car_park(60);
        let [client] = rig.ids();
        let narrow = MemoryNetwork::with_description(Description::new("narrow", 380));
        rig.server.service.add_transport(narrow.server()).unwrap();
        go_away(&mut rig);
        let before = rig.server.stats(client).unwrap();

        let newcomer = spawn_at(&mut rig.server, CAR, -5.0);
        let passer_by = spawn_at(&mut rig.server, CAR, -9.0);
        rig.server.despawn(cars[1]).unwrap();
        for health in (0..100).rev() {
            cars[2..10].iter().for_each(|&car| rig.server.set(car, &Health(health)).unwrap());
            rig.server.set_pose(cars[10], at(-(health as f32))).unwrap();
            rig.run(ms(200));
        }
        rig.server.despawn(passer_by).unwrap();
        rig.run(secs(5));
        assert_eq!(rig.clients[0].take_events(), []);

        rig.clients[0].link().set_conditions(distant());
        match way {
            "as it was" => {}
            "from another address" => *rig.clients[0].link().inner_mut() = rig.network.client(),
            _ => {
                let link = Simulated::new(narrow.client(), distant(), 0);
                rig.clients[0].service.resume_over(link).unwrap();
            }
        }
        rig.run(secs(2));
        assert_eq!(rig.clients[0].service.is_suspended(Party::Server), Some(false));
        let records = rig.server.stats(client).unwrap().records - before.records;
        assert_eq!(records, 1 + 1 + 8 + 1, "{way}: a spawn, a despawn, eight values and a move");

        let kept = cars.iter().copied().filter(|&car| car != cars[1]);
        assert_eq!(rig.clients[0].shown(), BTreeSet::from_iter(kept.chain([newcomer])));
        assert!(cars[2..10].iter().all(|&car| rig.clients[0].get(car) == Some(Health(0))));
        assert!(distance(rig.clients[0].pose(cars[10]).unwrap().position, [0.0; 3]) < 0.1);
        assert_eq!(rig.server.owner(cars[0]), Some(client));
        let events = rig.clients[0].take_events();
        let comes_or_goes = |event: &&ClientEvent| {
            matches!(event, ClientEvent::Spawned { .. } | ClientEvent::Despawned { .. })
        };
        assert_eq!(events.iter().filter(comes_or_goes).count(), 2, "{way}: {events:?}");
    }
}

#[test]
fn a_suspended_owner_keeps_its_entities_until_its_grace_period_ends() {
    let (mut rig, cars) = car_park(20);
    let [client] = rig.ids();
    go_away(&mut rig);
    rig.run(secs(19));
    assert_eq!(rig.server.owner(cars[0]), Some(client));
    rig.run(secs(2));
    assert_eq!(rig.server.entity_count(), 999);
}

#[test]
fn a_world_that_turned_over_during_a_long_absence_is_shown_as_it_is() {
    let (mut rig, mut cars) = car_park(3600);
    go_away(&mut rig);
    rig.frame = ms(50);
    // Longer than the versions of a value can be told apart for.
    for tick in 0..20_000 {
        let index = 1 + tick % 400;
        rig.server.despawn(cars[index]).unwrap();
        cars[index] = spawn_at(&mut rig.server, CAR, index as f32);
        rig.server.set(cars[999], &Health(tick as u32)).unwrap();
        rig.tick();
    }
    rig.frame = ms(10);
    rig.clients[0].link().set_conditions(awful());
    rig.run(secs(15));
    assert_eq!(rig.clients[0].shown(), BTreeSet::from_iter(cars.iter().copied()));
    assert_eq!(rig.clients[0].get(cars[999]), Some(Health(19_999)));
}
