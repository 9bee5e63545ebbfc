use netcore::capture::CaptureError;
use netcore::replication::{Prefab, PrefabId, Replicated};
use netcore::{Channel, Event, Message, NetworkService, Protocol, Recipient, Seed, State, Tick};

use super::*;

#[test]
fn a_replay_shows_what_the_client_showed() {
    let mut rig = recording(Rig::serving(|_| {}), awful(), CaptureConfig::default());
    let mut live = Vec::new();
    Traffic::default().play(&mut rig, secs(20), |rig| {
        let client = &rig.clients[0];
        live.extend(client.service.client_id().map(|_| (client.time(), picture(client))));
    });
    let mut viewer = Viewer::of(&open(stop(&mut rig.clients[0].service)), 0, &rig.registry);
    for (time, shown) in &live {
        viewer.step();
        assert!(time.is_nan() || (viewer.client.time() - time).abs() < 0.1);
        // A hair's difference in time can put a change in the next frame.
        if time.floor() == viewer.client.time().floor() {
            assert_alike(&picture(&viewer.client), shown, 0.2);
        }
    }
    assert!(viewer.controls().is_at_end() && live.len() > 1500);
    assert_eq!(viewer.client.id(), rig.clients[0].id());
    let round_trip = |client: &Client| {
        client.service.stats(netcore::Party::Server).unwrap().round_trip.as_micros()
    };
    assert_eq!(round_trip(&viewer.client), round_trip(&rig.clients[0]));
    assert_eq!(viewer.client.take_events().len(), rig.clients[0].take_events().len());
}

#[test]
fn a_replay_pauses_and_changes_speed() {
    let mut viewer = Viewer::of(&open(traffic_file(distant(), secs(30))), 0, &registry());
    viewer.run(secs(3));
    viewer.controls().set_paused(true);
    let (position, time, shown) =
        (viewer.controls().position(), viewer.client.time(), picture(&viewer.client));
    viewer.run(secs(60));
    assert_eq!((viewer.controls().position(), viewer.client.time()), (position, time));
    assert_eq!((picture(&viewer.client), viewer.client.service.state()), (shown, State::Connected));

    viewer.controls().set_paused(false);
    for speed in [0.25, 8.0, 1.0] {
        viewer.controls().set_speed(speed).unwrap();
        let before = viewer.client.time();
        viewer.run(secs(2));
        assert!((viewer.client.time() - before - speed * 40.0).abs() < 1.0, "{speed}");
    }
    for speed in [0.0, -1.0, f64::NAN, 1001.0] {
        assert!(matches!(viewer.controls().set_speed(speed), Err(CaptureError::InvalidSpeed)));
    }
}

#[test]
fn a_seek_either_way_shows_what_playing_there_does() {
    let capture = open(traffic_file(awful(), secs(70)));
    let mut seeker = Viewer::of(&capture, 0, &registry());
    seeker.controls().set_paused(true);
    for target in [secs(50), secs(5), secs(64), ms(700), secs(33), secs(50)] {
        let mut player = Viewer::of(&capture, 0, &registry());
        player.run(target + ms(10));
        seeker.controls().seek(target);
        seeker.step();
        assert_eq!(seeker.controls().position(), player.controls().position());
        // It has fewer samples of the jitter, so it runs less far behind.
        let lag_ticks = seeker.client.service.server_time().unwrap().since(Tick::new(0).into())
            - seeker.client.time();
        assert!((2.0..15.0).contains(&lag_ticks), "{lag_ticks}");

        let tick = seeker.client.service.last_received_tick().unwrap() + 1;
        let [sought, played] = [&mut seeker, &mut player].map(|viewer| {
            viewer.client.show_tick(tick);
            picture(&viewer.client)
        });
        assert_alike(&sought, &played, 0.001);
        assert_eq!(seeker.client.stats().unusable_packets, 0);
    }
    seeker.controls().seek(secs(999));
    seeker.step();
    assert!(seeker.controls().is_at_end());
}

#[test]
fn a_seek_reconnects_and_gives_every_reliable_message_again() {
    let mut rig = recording(Rig::serving(|_| {}), perfect(), CaptureConfig::default());
    rig.settle();
    for number in 0..10 {
        let channel = [Channel::RELIABLE_ORDERED, Channel::UNRELIABLE][number as usize % 2];
        rig.server.service.send_on(channel, Recipient::AllClients, &Honk(number)).unwrap();
        rig.run(secs(1));
    }
    // A build without replication, which passes over the stream.
    let mut service = NetworkService::<()>::new(protocol(), Seed::insecure(1));
    service.start_replay(&open(stop(&mut rig.clients[0].service)), 0).unwrap();
    let frame = |service: &mut NetworkService| {
        service.receive(Instant::ZERO);
        let mut story = Vec::new();
        while let Some(event) = service.poll(&mut ()) {
            story.push(match event {
                Event::Message(message) => message.decode::<Honk>().unwrap().0.to_string(),
                other => format!("{other:?}").split('(').next().unwrap().to_owned(),
            });
        }
        story.join(" ")
    };
    assert_eq!(frame(&mut service), "Started Connected");
    service.replay_mut().unwrap().seek(ms(6500));
    assert_eq!(frame(&mut service), "Disconnected Stopped Started Connected 0 2 4 5");

    for _ in 0..1000 {
        service.send_to_server(&Speech(&[0; 50_000])).unwrap();
        service.flush(Instant::ZERO);
    }
    service.stop("done");
    assert_eq!(frame(&mut service), "Disconnected Stopped");
    assert!(service.replay().is_none() && service.state() == State::Stopped);
}

#[test]
fn a_later_build_plays_it_unless_it_would_misread() {
    #[derive(Replicated)]
    #[replicated(id = 0)]
    struct Newer(u8);

    #[derive(Replicated)]
    #[replicated(id = 1)]
    struct Wider(u64);

    #[derive(Message)]
    #[message(id = 1, to_client)]
    struct Louder(u64);

    let capture = open(traffic_file(perfect(), secs(3)));
    let mut grown = registry();
    grown.add::<Newer>().unwrap().add_prefab(Prefab::new(PrefabId::new(0), "new")).unwrap();
    let mut viewers = [registry(), grown].map(|registry| Viewer::of(&capture, 0, &registry));
    for viewer in &mut viewers {
        viewer.controls().seek(secs(2));
        viewer.finish();
        assert_eq!(viewer.client.entity_count(), 12);
    }
    assert_eq!(picture(&viewers[0].client), picture(&viewers[1].client));

    let refusal = |network: &mut Network, index| {
        network.start_replay(&capture, index).unwrap_err().to_string()
    };
    let with_registry =
        |registry: &Registry| refusal(&mut Client::new(registry, Default::default(), 1).service, 0);
    let with_protocol = |protocol: &Protocol| {
        refusal(&mut NetworkService::<()>::new(protocol.clone(), Seed::insecure(1)), 0)
    };
    assert!(with_registry(&Registry::new()).ends_with("this one lacks component id 1"));
    assert!(
        with_registry(Registry::new().add::<Wider>().unwrap())
            .contains("`Wider` (component id 1) is defined differently")
    );
    assert!(with_protocol(Protocol::new().add::<Louder>().unwrap()).contains("`Louder` (id 1)"));
    assert!(with_protocol(protocol().set_version(2)).contains("version 0 of the game"));
    assert!(refusal(&mut viewers[0].client.service, 1).starts_with("there is no connection 1"));
    assert_eq!(refusal(&mut viewers[0].client.service, 0), "the service is still connected");
}
