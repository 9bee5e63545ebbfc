//! How each strategy shows a component, and who gets which field.

use netcore::replication::{
    ClientEvent, EntityId, Pose, Replicated, ReplicationError, ServerEvent,
};
use netcore::wire::{Angle16, PackedRotation};

use crate::game::*;
use crate::rig::*;

#[derive(Replicated, Debug)]
#[replicated(id = 20)]
struct Plain(f32);

#[derive(Replicated, Debug)]
#[replicated(id = 21, interpolated)]
struct Smooth {
    level: f32,
    #[replicated(stepped)]
    notch: f32,
    count: u32,
    heading: Angle16,
    attitude: PackedRotation,
}

#[derive(Replicated, Debug)]
#[replicated(id = 22, predicted)]
struct Stamina(f32);

fn two_clients_and_the_firsts_entity() -> (Rig, EntityId) {
    let mut registry = registry();
    registry.add::<Plain>().unwrap().add::<Smooth>().unwrap().add::<Stamina>().unwrap();
    let mut rig = Rig::new(registry, Default::default(), Default::default()).joined([distant(); 2]);
    let ball = spawn_at(&mut rig.server, BALL, 0.0);
    rig.server.set_owner(ball, Some(rig.clients[0].id())).unwrap();
    (rig, ball)
}

#[test]
fn authoritative_values_step_at_their_tick_and_interpolated_ones_glide() {
    let (mut rig, ball) = two_clients_and_the_firsts_entity();
    let turned = |degrees: f32| {
        Pose::with_yaw([0.0; 3], degrees).rotation.to_quaternion(netcore::replication::Axis::Z)
    };
    for frame in 0..300 {
        rig.step_with(|server, tick| {
            let (count, level) = (tick.get(), tick.get() as f32);
            let (heading, attitude) =
                (Angle16::from_degrees(level * 70.0), PackedRotation::new(turned(level * 70.0)));
            server.set(ball, &Plain(level)).unwrap();
            server.set(ball, &Smooth { level, notch: level, count, heading, attitude }).unwrap();
        });
        let (client, time) = (&rig.clients[1], rig.clients[1].time());
        let Some(smooth) = client.get::<Smooth>(ball).filter(|_| frame > 50) else {
            assert!(frame <= 50);
            continue;
        };
        let stepped = [client.get::<Plain>(ball).unwrap().0, smooth.notch, smooth.count as f32];
        assert!(
            stepped.iter().all(|&value| (-1e-6..1.0 + 1e-6).contains(&(time - f64::from(value)))
                && value.fract() == 0.0)
        );
        assert!((smooth.level - time as f32).abs() < 1e-3);
        for shown in [turned(smooth.heading.to_degrees()), smooth.attitude.to_array()] {
            assert!(degrees_between(shown, turned(time as f32 * 70.0)) < 0.5);
        }
    }
}

#[test]
fn the_stream_interpolates_a_predicted_component_for_its_owner_too() {
    let (mut rig, ball) = two_clients_and_the_firsts_entity();
    for frame in 0..200 {
        rig.step_with(|server, tick| server.set(ball, &Stamina(tick.get() as f32)).unwrap());
        if frame > 50 {
            for client in &rig.clients {
                assert!(
                    (client.get::<Stamina>(ball).unwrap().0 - client.time() as f32).abs() < 1e-3
                );
            }
        }
    }
}

#[test]
fn an_owners_proposal_changes_nothing_until_the_server_takes_it() {
    let (mut rig, ball) = two_clients_and_the_firsts_entity();
    rig.server.set(ball, &Paint(0)).unwrap();
    rig.settle();
    let Client { world, service, .. } = &mut rig.clients[0];
    [4, 9].into_iter().for_each(|colour| world.propose(service, ball, &Paint(colour)).unwrap());
    world.propose_pose(service, ball, at(3.0)).unwrap();
    rig.settle();
    assert_eq!((rig.server.get(ball), rig.server.pose(ball)), (Some(Paint(0)), Some(at(0.0))));

    let Server { world, service, log } = &mut rig.server;
    for event in log {
        let ServerEvent::OwnerWrite(write) = event else { panic!("{event:?}") };
        assert_eq!((write.entity(), world.proposed::<Health>(write)), (ball, None));
        match (write.pose(), world.proposed(write)) {
            (Some(pose), None) => world.set_pose(ball, pose).unwrap(),
            (None, Some(paint @ Paint(..5))) => world.set(ball, &paint).unwrap(),
            _ => world.refuse(service, write),
        }
    }
    rig.settle();
    assert_eq!(rig.clients[0].count(&ClientEvent::WriteRefused(ball, Some(Paint::ID))), 1);
    assert_eq!(rig.clients[1].get(ball), Some(Paint(4)));
    assert!(distance(rig.clients[1].pose(ball).unwrap().position, at(3.0).position) < 0.1);
}

#[test]
fn a_client_may_propose_only_what_is_its_own_and_in_range() {
    let (mut rig, ball) = two_clients_and_the_firsts_entity();
    rig.settle();
    let Client { world, service, .. } = &mut rig.clients[0];
    assert_eq!(world.propose(service, ball, &Health(1)), Err(ReplicationError::NoAuthority(ball)));
    assert!(matches!(world.propose(service, ball, &Paint(10)), Err(ReplicationError::Value(..))));
    assert!(world.propose_pose(service, ball, at(f32::NAN)).is_err());
    let Client { world, service, .. } = &mut rig.clients[1];
    assert_eq!(world.propose(service, ball, &Paint(1)), Err(ReplicationError::NoAuthority(ball)));
    assert_eq!(
        world.propose_pose(service, ball, at(1.0)),
        Err(ReplicationError::NoAuthority(ball))
    );
}

#[test]
fn fields_for_the_owner_or_for_others_follow_the_ownership() {
    let (mut rig, ball) = two_clients_and_the_firsts_entity();
    let hand =
        |cards: &str, rumour: &str| Hand { count: 2, cards: cards.into(), rumour: rumour.into() };
    rig.server.set(ball, &hand("ace", "bluff")).unwrap();
    for owner in [0, 1, 0] {
        rig.server.set_owner(ball, Some(rig.clients[owner].id())).unwrap();
        rig.settle();
        assert_eq!(rig.clients[owner].get(ball), Some(hand("ace", "")));
        assert_eq!(rig.clients[1 - owner].get(ball), Some(hand("", "bluff")));
    }
}
