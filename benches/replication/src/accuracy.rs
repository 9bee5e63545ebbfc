//! What one client is sent on a simulated link, and how near the truth it shows each tick.

use std::time::Duration;

use netcore::replication::{Axis, ReplicationClient};

use crate::measure::{SETTLING_S, percentile};
use crate::ours::{Braking, Identity, Session, Setup, Signal, wire_bytes};
use crate::script::{Script, Step};

const FRAME: Duration = Duration::from_millis(2);

pub struct Accuracy {
    pub kbit_s: f64,
    pub records_per_tick: f64,
    pub position_p99_cm: f64,
    pub position_p999_cm: f64,
    /// How far the error moves in one tick, which the eye sees as a pop.
    pub step_p99_cm: f64,
    pub yaw_p99_degrees: f64,
    /// Entities that are missing or extra, and brake and traffic lights that are wrong.
    pub wrong_percent: f64,
    pub delay_ms: f64,
}

#[derive(Default)]
struct Errors {
    distances_cm: Vec<f64>,
    steps_cm: Vec<f64>,
    turns_degrees: Vec<f64>,
    last_offsets: Vec<Option<[f32; 3]>>,
    wrong: usize,
    compared: usize,
}

pub fn accuracy(script: &Script, setup: Setup) -> Accuracy {
    let mut session = Session::new(script, setup, None);
    let hertz = script.tick_rate_hz as usize;
    let (first_tick, scored) = (
        session.server.service.tick().unwrap() + 1,
        SETTLING_S * hertz..script.ticks.len() - hertz,
    );
    let mut errors = Errors { last_offsets: vec![None; script.ids], ..Errors::default() };
    let (mut next_shown, mut totals) = (0, Vec::new());
    while next_shown < scored.end {
        session.now += FRAME;
        let next_played = (session.server.service.tick().unwrap().since(first_tick) + 1) as usize;
        if totals.len() == next_played {
            let client = session.server.service.clients().next().unwrap();
            totals.push((
                wire_bytes(&session.server.service),
                session.server.replica.stats(client).unwrap().records,
            ));
        }
        session.serve(script.ticks.get(next_played));
        let client = &mut session.clients[0];
        client.exchange(session.now);
        let time = client.replica.steer(&client.service);
        while time.is_some_and(|time| time.since(first_tick.into()) >= next_shown as f64) {
            client.replica.show((first_tick + next_shown as u32).into());
            if scored.contains(&next_shown) {
                errors.compare(&script.ticks[next_shown], &client.replica);
            }
            next_shown += 1;
        }
    }
    let ((bytes_before, records_before), (bytes, records)) =
        (totals[scored.start], totals[scored.end]);
    Accuracy {
        kbit_s: (bytes - bytes_before) as f64 * 8e-3 * hertz as f64 / scored.len() as f64,
        records_per_tick: (records - records_before) as f64 / scored.len() as f64,
        position_p99_cm: percentile(&mut errors.distances_cm, 99.0),
        position_p999_cm: percentile(&mut errors.distances_cm, 99.9),
        step_p99_cm: percentile(&mut errors.steps_cm, 99.0),
        yaw_p99_degrees: percentile(&mut errors.turns_degrees, 99.0),
        wrong_percent: errors.wrong as f64 * 100.0 / errors.compared as f64,
        delay_ms: session.clients[0].replica.stats().delay.as_secs_f64() * 1e3,
    }
}

impl Errors {
    fn compare(&mut self, truth: &Step, replica: &ReplicationClient) {
        let length_cm = |offset: [f32; 3]| {
            f64::from(offset.iter().map(|part| part * part).sum::<f32>().sqrt()) * 100.0
        };
        let mut rows = vec![None; self.last_offsets.len()];
        truth.rows.iter().for_each(|row| rows[row.id as usize] = Some(row));
        for (entity, pose) in replica.poses() {
            let id = replica.get::<Identity>(entity).unwrap().id as usize;
            let Some(row) = rows[id].take() else {
                self.wrong += 1;
                continue;
            };
            self.wrong += usize::from(replica.get::<Braking>(entity).unwrap().0 != row.braking);
            let offset = std::array::from_fn(|axis| pose.position[axis] - row.position[axis]);
            self.distances_cm.push(length_cm(offset));
            if let Some(last) = self.last_offsets[id].replace(offset) {
                self.steps_cm
                    .push(length_cm(std::array::from_fn(|axis| offset[axis] - last[axis])));
            }
            let turn = pose.rotation.to_yaw_degrees(Axis::Y) - row.yaw_degrees;
            self.turns_degrees.push(((turn + 180.0).rem_euclid(360.0) - 180.0).abs().into());
        }
        let shown = |index| Some(replica.get::<Signal>(replica.placed(index)?)?.0);
        self.wrong += rows.iter().flatten().count();
        self.wrong +=
            (0..).zip(&truth.lights).filter(|&(index, &state)| shown(index) != Some(state)).count();
        self.compared += truth.rows.len() + truth.lights.len();
    }
}
