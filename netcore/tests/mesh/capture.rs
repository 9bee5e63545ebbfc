//! Captures on a gateway and on its client, whose entities come from several workers.

use netcore::capture::{Capture, CaptureConfig};
use netcore::replication::{EntityId, ReplicationClient};
use netcore::{Instant, NetworkService, Seed};
use netcore_test_support::{distance, distant, ms, secs};

use crate::game::{self, CAR, Paint, at};
use crate::rig::Rig;

/// What a client without the game shows at the end, having played all of it or only that.
fn play(capture: &Capture, seeks: bool) -> ReplicationClient {
    let mut view = ReplicationClient::new(capture.registry(), Default::default()).unwrap();
    let mut service = NetworkService::new(game::protocol(), Seed::insecure(1));
    service.add_module(view.module(|view| view)).unwrap();
    service.start_replay(capture, 0).unwrap();
    if seeks {
        service.replay_mut().unwrap().seek(capture.duration());
    }
    let mut now = Instant::ZERO;
    while !service.replay().unwrap().is_at_end() {
        now += ms(10);
        service.receive(now);
        while service.poll(&mut view).is_some() {}
        view.update(&service);
        service.flush(now);
    }
    view
}

#[test]
fn a_capture_on_a_gateway_or_its_client_plays_handovers_and_every_workers_entities() {
    let (whole, rolling) = (CaptureConfig::default(), CaptureConfig::rolling(secs(3)));
    for (config, begins_late) in [(&whole, false), (&whole, true), (&rolling, false)] {
        let mut rig = Rig::halves();
        let cars: Vec<EntityId> = (0..10)
            .map(|index| {
                let way = if index % 2 == 0 { 1.0 } else { -1.0 };
                rig.spawn(
                    index % 2,
                    CAR,
                    at(100.0 - 30.0 * way, 9.0 * index as f32),
                    [20.0 * way, 0.0],
                )
            })
            .collect();
        rig.dial(0, Some([90, 50]), distant());
        if begins_late {
            rig.run(secs(1));
        }
        rig.gates[0].service.start_capture(config.clone()).unwrap();
        rig.players[0].service.start_capture(config.clone()).unwrap();
        rig.run(secs(3));
        assert_eq!([cars[0], cars[1]].map(|car| rig.authority(car)), [Some(1), Some(0)]);
        rig.hosts[1].worker.world_mut().set(cars[0], &Paint(7)).unwrap();
        rig.hosts[0].worker.world_mut().despawn(cars[1]).unwrap();
        let courses = rig.hosts.iter_mut().flat_map(|host| host.garage.courses.values_mut());
        courses.for_each(|course| course.velocity_m_s = [0.0; 2]);
        rig.run(secs(2));

        let mut files = [Vec::new(), Vec::new()];
        rig.gates[0].service.stop_capture(&mut files[0]).unwrap();
        rig.players[0].service.stop_capture(&mut files[1]).unwrap();
        let live = &rig.players[0].screen.view;
        for capture in files.map(|file| Capture::from_bytes(file).unwrap()) {
            assert_eq!(capture.connections()[0].client, rig.client_id(0));
            assert_eq!(capture.entities(0, capture.duration()).unwrap().len(), 9 + 1);
            assert_eq!(capture.profile(None).unwrap().prefabs[0].name, "car");
            for shown in [false, true].map(|seeks| play(&capture, seeks)) {
                assert_eq!(shown.entity_count(), 9 + 1);
                assert_eq!(shown.get(cars[0]), Some(Paint(7)));
                for (entity, pose) in live.poses() {
                    assert!(distance(shown.pose(entity).unwrap().position, pose.position) < 0.1);
                }
            }
        }
    }
}
