use std::io::{self, Write};

use netcore::capture::CaptureError;
use netcore::service::{Module, ProtocolError};
use netcore::{DisconnectReason, Message, NetworkService, Party, Protocol, Seed, Side};
use netcore_test_support::{allocations_during, live_bytes};

use super::*;

fn numbers<T: Message>(capture: &Capture, connection: usize) -> Vec<u32> {
    let messages = capture.messages(connection).unwrap().filter(|message| message.id == T::ID);
    messages.map(|message| netcore::wire::decode(message.payload).unwrap()).collect()
}

#[test]
fn both_sides_record_both_ways_and_the_end() {
    let mut rig = recording(Rig::serving(|_| {}), distant(), CaptureConfig::default());
    rig.server.service.start_capture(CaptureConfig::default()).unwrap();
    rig.clients[0].service.send_to_server(&Open(1)).unwrap();
    rig.settle();
    let [id] = rig.ids();
    rig.clients[0].service.send_to_server(&Open(2)).unwrap();
    rig.server.service.broadcast_to_clients(&Honk(3)).unwrap();
    let tick = rig.server.service.tick().unwrap();
    rig.settle();
    rig.server.service.send_to_client(id, &Honk(4)).unwrap();
    rig.server.service.kick(id, "enough").unwrap();
    rig.settle();

    let files = [stop(&mut rig.server.service), stop(&mut rig.clients[0].service)];
    for (capture, side) in files.map(open).iter().zip([Side::Server, Side::Client]) {
        assert_eq!(
            (numbers::<Open>(capture, 0), numbers::<Honk>(capture, 0)),
            (vec![1, 2], vec![3, 4])
        );
        let honk = capture.messages(0).unwrap().find(|message| message.id == Honk::ID).unwrap();
        assert_eq!((honk.to, honk.tick, honk.channel), (Side::Client, tick, Honk::CHANNEL));
        let [connection] = capture.connections() else { panic!() };
        assert_eq!((connection.recorded_by, connection.client), (side, id));
        assert_eq!(connection.reason, Some(DisconnectReason::Kicked("enough".into())));
        assert!(capture.is_complete());
    }
}

#[test]
fn a_server_records_every_client_or_one() {
    let mut rig = Rig::playing([perfect(); 3]);
    let ids = rig.ids::<3>();
    for only in [None, Some(ids[1])] {
        let config = with(|config: &mut CaptureConfig| config.client = only);
        rig.server.service.start_capture(config).unwrap();
        for id in ids {
            rig.server.service.send_to_client(id, &Honk(id.get() as u32)).unwrap();
        }
        rig.settle();
        let capture = open(stop(&mut rig.server.service));
        let recorded = Vec::from_iter(capture.connections().iter().map(|each| each.client));
        assert_eq!(recorded, only.map_or(ids.to_vec(), |id| vec![id]));
        for (index, id) in recorded.iter().enumerate() {
            assert_eq!(numbers::<Honk>(&capture, index), [id.get() as u32]);
        }
    }
}

#[test]
fn a_capture_lasts_through_a_reconnection() {
    let mut rig = recording(Rig::serving(|_| {}), perfect(), CaptureConfig::default());
    rig.settle();
    let service = &mut rig.clients[0].service;
    service.abort();
    service.start_client(rig.network.client(), Default::default()).unwrap();
    service.send_to_server(&Open(5)).unwrap();
    rig.settle();
    let capture = open(stop(&mut rig.clients[0].service));
    assert_eq!(capture.connections().len(), 2);
    assert_eq!([0, 1].map(|index| numbers::<Open>(&capture, index)), [vec![], vec![5]]);
}

#[test]
fn recording_changes_nothing_on_the_wire() {
    let traffic = |is_recording: bool| {
        let mut rig = recording(Rig::serving(|_| {}), awful(), CaptureConfig::rolling(secs(1)));
        rig.server.service.start_capture(CaptureConfig::default()).unwrap();
        if !is_recording {
            stop(&mut rig.server.service);
            stop(&mut rig.clients[0].service);
        }
        Traffic::default().play(&mut rig, secs(8), |_| {});
        rig.clients[0].service.stats(Party::Server).unwrap()
    };
    assert_eq!(traffic(true), traffic(false));
}

#[test]
fn a_rolling_capture_holds_its_last_seconds_in_steady_memory() {
    let mut rig = recording(Rig::serving(|_| {}), distant(), CaptureConfig::rolling(secs(3)));
    let mut traffic = Traffic::default();
    let mut play = |rig: &mut Rig, seconds| {
        traffic.play(rig, secs(seconds), |rig| rig.clients[0].log.clear());
        live_bytes()
    };
    let (warm, later) = (play(&mut rig, 60), play(&mut rig, 240));
    assert!(later - warm < 16 << 10, "{warm} and then {later}");

    for _ in 0..2 {
        let mut file = Vec::new();
        rig.clients[0].service.write_capture(&mut file).unwrap();
        assert!(file.is_empty(), "a loop that appends must not get a whole file in each frame");
        rig.clients[0].service.dump_capture(&mut file).unwrap();
        let capture = open(file);
        assert!((secs(3)..ms(3100)).contains(&capture.duration()), "{capture:?}");
        let mut viewer = Viewer::of(&capture, 0, &rig.registry);
        viewer.step();
        assert_eq!(viewer.client.entity_count(), 12);
        viewer.finish();
        for client in [&mut viewer.client, &mut rig.clients[0]] {
            client.show_tick(rig.server.service.tick().unwrap());
        }
        assert_alike(&picture(&viewer.client), &picture(&rig.clients[0]), 0.001);
        assert_eq!(viewer.client.stats().unusable_packets, 0);
        play(&mut rig, 1);
    }
}

#[test]
fn a_window_gets_shorter_at_its_cap() {
    let mut config = CaptureConfig::rolling(secs(60));
    config.max_bytes = 2000;
    let mut rig = recording(Rig::serving(|_| {}), perfect(), config);
    Traffic::default().play(&mut rig, secs(20), |_| {});
    let capture = open(stop(&mut rig.clients[0].service));
    assert!((ms(500)..secs(5)).contains(&capture.duration()), "{capture:?}");
    assert_eq!(capture.entities(0, Duration::ZERO).unwrap().len(), 12);
}

#[test]
fn a_warm_recording_allocates_nothing() {
    for config in [CaptureConfig::default(), CaptureConfig::rolling(secs(1))] {
        let mut rig = recording(Rig::serving(|_| {}), perfect(), config.clone());
        rig.server.service.start_capture(config.clone()).unwrap();
        let car = spawn_at(&mut rig.server, CAR, 0.0);
        let mut play = |frames| {
            for _ in 0..frames {
                rig.step_with(|server, tick| {
                    server.set_pose(car, circling(0, tick.get() * 9)).unwrap()
                });
                rig.server.service.write_capture(io::sink()).unwrap();
                rig.clients[0].service.write_capture(io::sink()).unwrap();
            }
        };
        play(6000);
        assert_eq!(allocations_during(|| play(1000)), 0, "{config:?}");
    }
}

#[test]
fn a_capture_that_is_never_written_ends_at_its_cap_and_keeps_its_start() {
    let config = with(|config: &mut CaptureConfig| config.max_bytes = 4000);
    let mut rig = recording(Rig::serving(|_| {}), perfect(), config);
    Traffic::default().play(&mut rig, secs(20), |_| {});
    let (service, mut file) = (&mut rig.clients[0].service, Vec::new());
    assert!(matches!(
        service.write_capture(&mut file),
        Err(CaptureError::Overflow { limit_bytes: 4000 })
    ));
    assert!(matches!(service.stop_capture(&mut file), Err(CaptureError::Overflow { .. })));
    assert!(!service.is_capturing() && file.len() < 4100);
    let capture = open(file);
    assert!(!capture.is_complete() && capture.duration() > ms(500));
}

#[test]
fn a_writer_that_fails_loses_nothing() {
    /// Takes a few bytes, and fails every third time.
    struct Moody(Vec<u8>, u32);

    impl Write for Moody {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.1 += 1;
            if self.1.is_multiple_of(3) {
                return Err(io::ErrorKind::StorageFull.into());
            }
            self.0.write(&bytes[..bytes.len().min(5)])
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut rig = recording(Rig::serving(|_| {}), perfect(), CaptureConfig::default());
    let mut out = Moody(Vec::new(), 0);
    Traffic::default()
        .play(&mut rig, secs(2), |rig| drop(rig.clients[0].service.write_capture(&mut out)));
    while let Err(error) = rig.clients[0].service.stop_capture(&mut out) {
        assert!(matches!(error, CaptureError::Io(_)));
    }
    assert_eq!(out.0, traffic_file(perfect(), secs(2)));
}

#[test]
fn calls_out_of_turn_are_errors() {
    struct Late;

    impl Module for Late {
        fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
            protocol.add::<Honk>().map(drop)
        }
    }

    let mut service = NetworkService::<()>::new(Protocol::new(), Seed::insecure(1));
    assert!(matches!(service.write_capture(io::sink()), Err(CaptureError::NotCapturing)));
    service.start_capture(CaptureConfig::default()).unwrap();
    assert!(matches!(
        service.start_capture(Default::default()),
        Err(CaptureError::AlreadyCapturing)
    ));
    assert!(matches!(service.dump_capture(io::sink()), Err(CaptureError::NotRolling)));
    service.add_module(Late).unwrap();
    service
        .start_server(netcore::transport::MemoryNetwork::new().server(), Default::default())
        .unwrap();
    while service.poll(&mut ()).is_some() {}
    assert!(matches!(service.stop_capture(io::sink()), Err(CaptureError::ProtocolChanged)));
}

#[test]
fn a_dump_that_a_buffered_writer_cannot_finish_is_an_error() {
    let mut rig = recording(Rig::serving(|_| {}), perfect(), CaptureConfig::rolling(secs(1)));
    rig.settle();
    let full_disk = io::BufWriter::with_capacity(1 << 20, io::Cursor::new([0; 100]));
    assert!(matches!(rig.clients[0].service.dump_capture(full_disk), Err(CaptureError::Io(_))));
}
