//! Plays a script on netcore, with one frame a tick on every side.

use std::time::Instant;

use crate::measure::{Cost, SETTLING_S, Samples, bytes_held_by, cpu_us};
use crate::ours::{Session, Setup, wire_bytes};
use crate::script::Script;
use crate::tape::{Recording, Tape};

/// A run with the clients.
pub struct Live {
    pub samples: Samples,
    pub recording: Recording,
    /// The entities that a client has at the end.
    pub seen: usize,
}

pub fn cost(script: &Script, setup: Setup) -> Cost {
    let Live { samples, recording, .. } = live(script, setup);
    Cost::new(samples, replay(script, setup, recording), setup.clients, script.tick_rate_hz)
}

pub fn live(script: &Script, setup: Setup) -> Live {
    let mut session = Session::new(script, setup, None);
    let samples = play(script, &mut session);
    let replicas = session.clients.iter().map(|client| &client.replica);
    assert!(replicas.clone().all(|replica| replica.is_complete()), "every client is filled in");
    let seen = replicas.map(|replica| replica.entity_count()).sum::<usize>() / setup.clients;
    Live { samples, recording: take_recording(&mut session), seen }
}

/// Runs the server alone, on a recording of what its clients sent.
pub fn replay(script: &Script, setup: Setup, recording: Recording) -> Samples {
    let mut session = Session::new(script, setup, Some(recording));
    let samples = play(script, &mut session);
    assert_eq!(session.server.service.clients().count(), setup.clients, "every client stays");
    take_recording(&mut session);
    Samples { server_bytes_held: bytes_held_by(session.server), ..samples }
}

fn take_recording(session: &mut Session) -> Recording {
    std::mem::take(&mut session.server.service.transport_mut::<Tape>().unwrap().recording)
}

fn play(script: &Script, session: &mut Session) -> Samples {
    let (mut samples, mut poses, mut bytes_at_start) = (Samples::default(), Vec::new(), 0);
    for (number, step) in script.ticks.iter().enumerate() {
        session.now += session.rate.duration_of(1);
        let began = Instant::now();
        let server_us = session.serve(Some(step));
        let wall_us = began.elapsed().as_secs_f64() * 1e6;
        let client_us = cpu_us(|| {
            session.clients.iter_mut().for_each(|client| client.frame(session.now, &mut poses))
        });
        if number < SETTLING_S * script.tick_rate_hz as usize {
            bytes_at_start = wire_bytes(&session.server.service);
        } else {
            samples.server_us.push(server_us);
            samples.server_for_clients_us.push(session.server.for_clients_us);
            samples.server_wall_us.push(wall_us);
            samples.client_us.push(client_us);
        }
    }
    Samples { bytes: wire_bytes(&session.server.service) - bytes_at_start, ..samples }
}
