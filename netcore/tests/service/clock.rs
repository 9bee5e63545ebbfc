//! Ticks, and a client's estimate of the server's time.

use std::time::Duration;

use netcore::time::{TickRate, TickTime};
use netcore::transport::MemoryNetwork;
use netcore::{Channel, Event, Instant, Recipient, ServerConfig, Tick};

use crate::rig::*;

fn error_ms(rig: &Rig) -> f64 {
    let ticks = rig.clients[0].server_time().unwrap().since(rig.server.server_time().unwrap());
    ticks.abs() * 1000.0 / f64::from(rig.server.tick_rate().unwrap().hertz())
}

/// Runs, requiring that the client's estimate never goes back. Returns its worst error.
fn watch(rig: &mut Rig, duration: Duration) -> f64 {
    let (end, mut worst_ms) = (rig.now + duration, 0f64);
    while rig.now < end {
        let before = rig.clients[0].server_time().unwrap();
        rig.step();
        assert!(rig.clients[0].server_time().unwrap().since(before) > 0.0);
        worst_ms = worst_ms.max(error_ms(rig));
    }
    worst_ms
}

#[test]
fn ticks_come_at_the_configured_rate_without_drift_and_the_client_learns_it() {
    let config = with(|config: &mut ServerConfig| config.tick_rate = TickRate::new(60).unwrap());
    let mut rig = Rig::serving(config).joined(perfect());
    rig.frame = ms(125);
    rig.run(secs(1000) - rig.now.since_origin());
    let expected = rig.now.since_origin().as_millis() * 60 / 1000;
    assert_eq!(rig.server.tick(), Some(Tick::new(expected as u32)));
    assert!(rig.server.next_tick_at().unwrap() - rig.now <= ms(17));
    assert_eq!(rig.clients[0].tick_rate().unwrap().hertz(), 60);
    assert_eq!((TickRate::new(0), TickRate::new(1001)), (None, None));
}

#[test]
fn a_client_knows_the_servers_time_within_a_second() {
    for seed in 0..10 {
        let mut rig = Rig::serving(ServerConfig::default());
        (rig.frame, rig.seed) = (ms(2), seed * 100);
        rig.run(secs(3));
        let mut rig = rig.joined(jittery().with_loss(0.05));
        watch(&mut rig, secs(1));
        let worst_ms = watch(&mut rig, secs(10));
        assert!(worst_ms < 14.0, "seed {seed}: {worst_ms}");
    }
}

#[test]
fn the_estimate_survives_a_step_in_the_round_trip() {
    let mut rig = Rig::connected(perfect().with_delay(ms(10)));
    watch(&mut rig, secs(2));
    rig.clients[0].link().set_conditions(perfect().with_delay(ms(150)));
    assert!(watch(&mut rig, secs(20)) < 12.0);
}

#[test]
fn a_client_whose_clock_is_one_percent_off_keeps_in_step() {
    for pace in [0.99, 1.01] {
        let mut rig = Rig::connected(jittery());
        let (began, mut worst_ms, mut shown) = (rig.now, 0f64, TickTime::default());
        rig.clients[0].frozen = true;
        for frame in 0..6000 {
            rig.step();
            let own_now = began + (rig.now - began).mul_f64(pace);
            rig.clients[0].read(own_now);
            rig.clients[0].flush(own_now);
            let before = std::mem::replace(&mut shown, rig.clients[0].server_time().unwrap());
            assert!(shown.since(before) > 0.0);
            worst_ms = worst_ms.max(if frame > 200 { error_ms(&rig) } else { 0.0 });
        }
        assert!(worst_ms < 30.0, "{pace}: {worst_ms}");
    }
}

#[test]
fn a_stalled_server_slips_instead_of_catching_up_and_its_client_follows() {
    let mut rig = Rig::connected(jittery());
    rig.run(secs(2));
    let before = rig.server.tick().unwrap();
    rig.server.frozen = true;
    rig.run(secs(2));
    rig.server.frozen = false;
    rig.step();
    assert_eq!(rig.server.tick().unwrap().since(before), 1);
    watch(&mut rig, secs(10));
    assert!(watch(&mut rig, secs(2)) < 20.0);
}

#[test]
fn an_engine_can_drive_the_ticks_itself() {
    let mut rig = Rig::connected(jittery());
    let first = rig.server.tick().unwrap();
    rig.server.frozen = true;
    for _ in 0..100 {
        rig.server.read(rig.now);
        rig.server.advance_tick().unwrap();
        rig.server.flush(rig.now);
        rig.run(ms(50));
    }
    rig.server.read(rig.now);
    assert_eq!(rig.server.tick().unwrap().since(first), 100);
    assert!(error_ms(&rig) < 35.0, "{}", error_ms(&rig));
}

#[test]
fn a_message_tells_the_tick_of_its_sending_even_when_it_was_resent() {
    let mut rig = Rig::connected(awful());
    rig.clients[0].frozen = true;
    let mut checked = 0;
    for _ in 0..1000 {
        if rig.step() {
            let tick = rig.server.tick().unwrap().get();
            for channel in [Channel::UNRELIABLE, Channel::RELIABLE_ORDERED] {
                rig.server.send_on(channel, Recipient::AllClients, &Note(tick)).unwrap();
            }
        }
        let client = &mut rig.clients[0];
        client.receive(rig.now);
        while let Some(Event::Message(message)) = client.poll(&mut ()) {
            assert_eq!(message.tick().get(), message.decode::<Note>().unwrap().0);
            checked += 1;
        }
        client.flush(rig.now);
    }
    assert!(checked > 300);
    let behind = rig.server.tick().unwrap().since(rig.clients[0].last_received_tick().unwrap());
    assert!((1..6).contains(&behind), "{behind}");
}

#[test]
fn nothing_changes_after_400_days_or_when_the_tick_wraps() {
    let play = |began: Instant, first_tick: Tick| {
        let mut rig = Rig::idle(MemoryNetwork::new(), protocol());
        rig.now = began;
        let config = with(|config: &mut ServerConfig| config.first_tick = first_tick);
        rig.server.start_server(rig.network.server(), config).unwrap();
        let mut rig = rig.joined(awful());
        let mut record = Vec::new();
        rig.run_with(secs(20), |rig| {
            let tick = rig.server.tick().unwrap().since(first_tick);
            rig.server.broadcast_to_clients(&Note(tick as u32)).unwrap();
            let client = &rig.clients[0];
            let received = client.last_received_tick().map(|tick| tick.since(first_tick));
            record.push((
                received,
                client.server_time().unwrap().since(first_tick.into()),
                client.notes().len(),
            ));
        });
        record
    };
    let young = play(Instant::from(secs(1)), Tick::new(0));
    assert!(young.last().unwrap().2 > 380);
    assert_eq!(young, play(Instant::from(secs(400 * 86_400)), Tick::new(u32::MAX - 200)));
}
