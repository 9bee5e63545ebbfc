//! Two builds of one game, with registries that differ.

use netcore::replication::{Motion, Prefab, PrefabId, Registry, Replicated, Schema};
use netcore::{DisconnectReason, State};

use crate::game::*;
use crate::rig::*;

const BOAT: PrefabId = PrefabId::new(0);

/// Its id is the lowest, so that it moves every other component's number.
#[derive(Replicated, Debug, PartialEq)]
#[replicated(id = 0, optional)]
struct Rust(u32);

fn patched() -> Registry {
    let (mut registry, mut boat) = (registry(), Prefab::new(BOAT, "boat"));
    boat.optional = true;
    registry.add::<Rust>().unwrap().add_prefab(boat).unwrap();
    registry
}

fn serving(registry: Registry) -> Rig {
    Rig::new(registry, Default::default(), Default::default())
}

#[test]
fn a_client_from_before_a_patch_plays_without_what_the_patch_added() {
    let mut rig = serving(patched());
    rig.join_as(&registry(), Default::default(), awful());
    rig.join(awful());
    let [car, boat] = [CAR, BOAT].map(|prefab| spawn_at(&mut rig.server, prefab, 0.0));
    for tick in 0..=60 {
        rig.server.set(car, &Health(tick / 7)).unwrap();
        rig.server.set(car, &Rust(tick)).unwrap();
        rig.server.set(boat, &Health(tick)).unwrap();
        rig.tick();
    }
    rig.run(secs(3));
    let view = |client: &Client| {
        (client.get(car), client.get(car), client.get(boat), client.stats().unusable_packets)
    };
    assert_eq!(view(&rig.clients[0]), (Some(Health(8)), None, None, 0));
    assert_eq!(view(&rig.clients[1]), (Some(Health(8)), Some(Rust(60)), Some(Health(60)), 0));
    assert!(rig.clients[0].is_complete() && rig.clients[0].entity_count() == 1);
}

#[test]
fn a_patched_client_plays_on_a_server_from_before() {
    let mut rig = serving(registry());
    rig.join_as(&patched(), Default::default(), distant());
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    for health in [1, 2] {
        rig.server.set(car, &Health(health)).unwrap();
        rig.settle();
        assert_eq!(rig.clients[0].get(car), Some(Health(health)));
        assert_eq!(
            (rig.clients[0].get::<Rust>(car), rig.clients[0].prefab(car)),
            (None, Some(CAR))
        );
    }
}

#[test]
fn builds_that_differ_otherwise_cannot_play_and_are_told_where() {
    macro_rules! build {
        ($($item:tt)*) => {{
            #[derive(Replicated)]
            $($item)*
            let mut registry = Registry::new();
            registry.add_schema(Schema::of::<Fuel>().unwrap()).unwrap();
            registry
        }};
    }
    let ours = build!(
        #[replicated(id = 1)]
        struct Fuel {
            litres: u8,
        }
    );
    let with_boat = |motion| {
        let mut registry = ours.clone();
        registry.add_prefab(Prefab::new(BOAT, "boat").with_motion(motion)).unwrap();
        registry
    };
    let rivals = [
        build!(
            #[replicated(id = 1)]
            struct Fuel {
                litres: u16,
            }
        ),
        build!(
            #[replicated(id = 1)]
            struct Fuel {
                gallons: u8,
            }
        ),
        build!(
            #[replicated(id = 1)]
            struct Fuel {
                #[replicated(owner_only)]
                litres: u8,
            }
        ),
        build!(
            #[replicated(id = 1, predicted)]
            struct Fuel {
                litres: u8,
            }
        ),
        build!(
            #[replicated(id = 1, optional)]
            struct Fuel {
                litres: f32,
            }
        ),
        Registry::new(),
    ];
    let prefabs =
        [(ours.clone(), with_boat(Motion::Yaw)), (with_boat(Motion::Yaw), with_boat(Motion::Full))];
    let cases = rivals.map(|theirs| ((ours.clone(), theirs), "Fuel")).into_iter();
    for ((ours, theirs), name) in cases.chain(prefabs.map(|pair| (pair, "boat"))) {
        let mut rig = serving(ours);
        rig.dial(&theirs, Default::default(), rig.network.client());
        rig.settle();
        let service = &rig.clients[0].service;
        let reason = service.disconnect_reason().map(DisconnectReason::to_string);
        assert_eq!(service.state(), State::Stopped);
        assert!(reason.as_ref().is_some_and(|reason| reason.contains(name)), "{reason:?}");
    }
}
