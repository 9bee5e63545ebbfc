//! Captures of a session that is suspended, and comes back over another transport.

use netcore::transport::{Description, MemoryNetwork, Simulated};
use netcore::{Message, Party, ServerConfig};

use super::*;

const AWAY_S: u32 = 15;

/// Both sides' captures, which begin before the client goes away or while it is away.
fn across_a_resume(config: &CaptureConfig, begins_while_away: bool) -> (Rig, [Capture; 2]) {
    let service = with(|config: &mut ServerConfig| config.grace_period = secs(60));
    let mut rig = Rig::new(registry(), Default::default(), service);
    let narrow = MemoryNetwork::with_description(Description::new("narrow", 380));
    rig.server.service.add_transport(narrow.server()).unwrap();
    rig.dial(&registry(), Default::default(), Simulated::new(rig.network.client(), distant(), 1));
    let start = |rig: &mut Rig| {
        rig.server.service.start_capture(config.clone()).unwrap();
        rig.clients[0].service.start_capture(config.clone()).unwrap();
    };
    if !begins_while_away {
        start(&mut rig);
    }
    let mut traffic = Traffic::default();
    traffic.play(&mut rig, secs(2), |_| {});
    rig.clients[0].link().set_conditions(perfect().with_loss(1.0));
    for second in 0..AWAY_S {
        rig.server.service.broadcast_to_clients(&Honk(second)).unwrap();
        traffic.play(&mut rig, secs(1), |_| {});
    }
    assert_eq!(rig.clients[0].service.is_suspended(Party::Server), Some(true));
    if begins_while_away {
        start(&mut rig);
    }
    rig.clients[0].service.resume_over(Simulated::new(narrow.client(), distant(), 2)).unwrap();
    traffic.play(&mut rig, secs(4), |_| {});
    rig.run(secs(2));
    let files = [stop(&mut rig.server.service), stop(&mut rig.clients[0].service)];
    (rig, files.map(open))
}

#[test]
fn a_capture_across_a_resume_is_one_connection_that_plays_to_what_the_client_has() {
    // The shorter window has left the resume behind, and the longer begins in the outage.
    let windows = [3, 12].map(|seconds| CaptureConfig::rolling(secs(seconds)));
    for config in windows.iter().chain([&CaptureConfig::default()]) {
        for begins_while_away in [false, true] {
            let (mut rig, captures) = across_a_resume(config, begins_while_away);
            let tick = rig.server.service.tick().unwrap();
            rig.clients[0].show_tick(tick);
            for (capture, seeks) in captures.iter().flat_map(|each| [(each, false), (each, true)]) {
                let [connection] = capture.connections() else { panic!("{capture:?}") };
                assert_eq!((connection.client, &connection.reason), (rig.clients[0].id(), &None));
                let mut viewer = Viewer::of(capture, 0, &rig.registry);
                if seeks {
                    viewer.controls().seek(capture.duration() - ms(500));
                }
                viewer.finish();
                viewer.client.show_tick(tick);
                assert_eq!(viewer.client.entity_count(), 12);
                assert_alike(&picture(&viewer.client), &picture(&rig.clients[0]), 0.1);
            }
        }
    }
}

#[test]
fn it_holds_each_reliable_message_once_and_the_outage_as_loss() {
    for capture in across_a_resume(&CaptureConfig::default(), false).1 {
        let honks = capture.messages(0).unwrap().filter(|message| message.id == Honk::ID);
        let numbers = honks.map(|honk| netcore::wire::decode::<Honk>(honk.payload).unwrap().0);
        assert_eq!(Vec::from_iter(numbers), Vec::from_iter(0..AWAY_S));

        let profile = capture.profile(None).unwrap();
        assert_eq!(profile.unusable_packets, 0);
        for flow in [profile.to_client, profile.to_server] {
            assert!((20..flow.datagrams).contains(&flow.lost_datagrams), "{flow:?}");
        }
        let round_trip = profile.intervals.last().unwrap().round_trip.unwrap();
        assert!((ms(100)..ms(140)).contains(&round_trip), "{round_trip:?}");
    }
}
