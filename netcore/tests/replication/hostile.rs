//! Bytes that no honest peer would send.

use netcore::replication::{ClientEvent, EntityId, ServerEvent, Visibility};
use netcore_test_support::Dice;

use crate::game::*;
use crate::raw::{Addressed, Bare, EntityNotice, EntityRequest, Puppet};
use crate::rig::*;

/// The packets of a short game with every kind of record.
fn honest_stream() -> Vec<Vec<u8>> {
    let mut rig = Rig::playing([]);
    let entities = [CAR, DRONE, SCORE, BALL, CAR].map(|prefab| rig.server.spawn(prefab).unwrap());
    let mut client = Bare::joining(&mut rig);
    rig.server.set_parent(entities[1], Some(entities[0])).unwrap();
    rig.server.set_owner(entities[3], client.service.client_id()).unwrap();
    for tick in 0..30 {
        let entity = entities[tick as usize % 4];
        rig.server.set_pose(entity, circling(1, tick * 50)).ok();
        rig.server
            .set(entity, &Hand { count: tick as u8, cards: "a".into(), rumour: "é".into() })
            .unwrap();
        rig.server.set(entities[0], &Target(Some(entity))).unwrap();
        if tick == 20 {
            rig.server.despawn(entities[4]).unwrap();
        }
        client.play(&mut rig, 1);
    }
    client.heard.into_iter().map(|(_, body)| body).collect()
}

#[test]
fn a_damaged_stream_gives_a_client_no_panic_and_no_impossible_value() {
    let (stream, registry) = (honest_stream(), registry());
    let (mut unusable, mut poses) = (0, 0);
    for seed in 0..300 {
        let (dice, mut puppet) = (&mut Dice::new(seed), Puppet::new(&registry));
        for honest in &stream {
            let mut packet = stream[dice.below(stream.len())].clone();
            for _ in 0..dice.below(4) {
                let place = dice.below(packet.len());
                packet[place] ^= dice.pick(&[1, 2, 4, 8, 16, 32, 64, 128, packet[place]]);
            }
            packet.truncate(dice.pick(&[usize::MAX, usize::MAX, 5]));
            puppet.tick(&[honest, &packet]);
            let client = &puppet.client;
            for (entity, pose) in client.poses() {
                let rotation = pose.rotation.to_quaternion(netcore::replication::Axis::Y);
                assert!(pose.position.iter().chain(&rotation).all(|part| part.is_finite()));
                assert!(client.get::<Paint>(entity).is_none_or(|paint| paint.0 <= 9));
                poses += 1;
            }
        }
        unusable += puppet.client.stats().unusable_packets;
    }
    assert!(unusable > 1000 && poses > 1000, "{unusable}, {poses}");
}

#[test]
fn a_client_drops_an_event_that_is_no_message_for_clients() {
    let (mut puppet, stream) = (Puppet::new(&registry()), honest_stream());
    stream[..20].iter().for_each(|packet| puppet.tick(&[packet]));
    let entity = puppet.client.entities().next().unwrap();
    // A honk, a message for servers, and no message at all.
    for id in [2, 4, 998] {
        let notice = EntityNotice::Event(Addressed { entity, id, bytes: &[0; 4] });
        puppet.server.service.broadcast_to_clients(&notice).unwrap();
    }
    stream[20..].iter().for_each(|packet| puppet.tick(&[packet]));
    let events =
        puppet.client.log.iter().filter(|(_, event)| matches!(event, ClientEvent::Event(..)));
    assert_eq!((events.count(), puppet.client.stats().dropped_events), (1, 2));
}

#[test]
fn a_server_refuses_and_counts_requests_that_are_not_the_clients_to_make() {
    let mut rig = Rig::playing([]);
    let mut client = Bare::joining(&mut rig);
    let id = client.service.client_id().unwrap();
    let [own, other, hidden] = [0.0; 3].map(|x| spawn_at(&mut rig.server, CAR, x));
    rig.server.set_owner(own, Some(id)).unwrap();
    rig.server.set_visibility(hidden, id, Visibility::Hidden).unwrap();
    client.play(&mut rig, 5);

    let (nothing, paint, open) = (EntityId::from_bits(u64::MAX).unwrap(), 12, 4);
    let call = |entity, id| EntityRequest::Call(Addressed { entity, id, bytes: &[0; 4] });
    let propose = |entity, id, bytes| EntityRequest::Propose(Addressed { entity, id, bytes });
    let refused = [
        call(hidden, open),
        call(nothing, open),
        call(own, 2),
        call(own, 998),
        propose(other, paint, &[1]),
        propose(nothing, paint, &[1]),
        propose(own, paint, &[10]),
        propose(own, paint, &[]),
        propose(own, paint, &[1, 0]),
        // A component that the server writes, the library's own for ownership, and none at all.
        propose(own, 2, &[0; 4]),
        propose(own, 1, &[0; 9]),
        propose(own, 998, &[]),
    ];
    let others =
        [EntityRequest::GotLargeRecord { token: 1 }, call(other, open), propose(own, paint, &[9])];
    refused
        .iter()
        .chain(&others)
        .for_each(|request| client.service.send_to_server(request).unwrap());
    client.play(&mut rig, 5);
    assert_eq!(rig.server.stats(id).unwrap().refused_requests, refused.len() as u64);
    assert!(matches!(rig.server.log[..], [ServerEvent::Call { .. }, ServerEvent::OwnerWrite(_)]));
}
