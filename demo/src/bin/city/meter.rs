//! The server's bytes and time.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore::{ClientId, Instant, Network};
use netcore_city::{Frame, Kind};

use crate::bots::audience;
use crate::report::Report;
use crate::score::Spread;
use crate::transports::TransportKind;
use crate::workers::Workers;

/// Asking a thousand connections in every tick would show in the time that is being measured.
const TICKS_PER_BYTE_COUNT: u32 = 20;

/// What the server measures of itself, once the time for joining is over.
pub(crate) struct Meter {
    transport: TransportKind,
    first_tick: u32,
    /// The time spent in frames since the last tick.
    pub(crate) busy: Duration,
    tick_us: Spread,
    ticks: u64,
    entity_ticks: u64,
    vehicle_ticks: u64,
    light_count: usize,
    /// Each client's total at the last count, and when that was.
    sent: BTreeMap<ClientId, (u64, Instant)>,
    wire_bytes: u64,
    client_time: Duration,
    clients_at_end: usize,
    workers: Workers,
    /// When measuring began, and the threads' processor time by then.
    began: Option<(Instant, Option<Duration>)>,
    total_busy: Duration,
    core_share: Option<f64>,
    ticks_per_second: Option<f64>,
}

impl Meter {
    pub(crate) fn new(transport: TransportKind, workers: Workers, first_tick: u32) -> Self {
        Self {
            transport,
            first_tick,
            busy: Duration::ZERO,
            tick_us: Spread::default(),
            ticks: 0,
            entity_ticks: 0,
            vehicle_ticks: 0,
            light_count: 0,
            sent: BTreeMap::new(),
            wire_bytes: 0,
            client_time: Duration::ZERO,
            clients_at_end: 0,
            workers,
            began: None,
            total_busy: Duration::ZERO,
            core_share: None,
            ticks_per_second: None,
        }
    }

    pub(crate) fn end_tick(&mut self, network: &Network, played: u32, frame: &Frame, now: Instant) {
        let busy = std::mem::take(&mut self.busy);
        if played < self.first_tick {
            return;
        }
        self.began.get_or_insert_with(|| (now, self.workers.cpu_time()));
        if (played - self.first_tick).is_multiple_of(TICKS_PER_BYTE_COUNT) {
            self.count_bytes(network, now);
        }
        if played > self.first_tick {
            self.tick_us.record(busy.as_secs_f64() * 1e6);
            self.total_busy += busy;
            self.ticks += 1;
            self.entity_ticks += frame.rows.len() as u64;
            self.vehicle_ticks += frame.rows_of(Kind::Vehicle).count() as u64;
            self.light_count = frame.lights.len();
        }
    }

    /// The last tick has been played.
    pub(crate) fn stop(&mut self, network: &Network, now: Instant) {
        self.count_bytes(network, now);
        let Some((then, cpu_before)) = self.began.filter(|_| self.ticks > 0) else { return };
        let cpu_time =
            self.workers.cpu_time().zip(cpu_before).map(|(after, before)| after - before);
        self.ticks_per_second = Some(self.ticks as f64 / (now - then).as_secs_f64());
        self.core_share = Some(cpu_time.unwrap_or(self.total_busy).div_duration_f64(now - then));
    }

    fn count_bytes(&mut self, network: &Network, now: Instant) {
        self.sent.retain(|&client, _| network.client_info(client).is_some());
        for client in audience(network) {
            let Some(stats) = network.stats(client) else { continue };
            let total_bytes = self.transport.wire_bytes(stats.sent);
            if let Some((earlier_bytes, then)) = self.sent.insert(client, (total_bytes, now)) {
                self.wire_bytes += total_bytes - earlier_bytes;
                self.client_time += now - then;
            }
        }
        self.clients_at_end = self.sent.len();
    }

    pub(crate) fn report(&self, ticks_played: u32) -> Report {
        let [entities, vehicles] = [self.entity_ticks, self.vehicle_ticks]
            .map(|total| (total + self.ticks / 2) / self.ticks.max(1));
        let kbit_s = self.wire_bytes as f64 * 8.0 / 1000.0 / self.client_time.as_secs_f64();
        let [median_us, p99_us] = [0.5, 0.99].map(|share| self.tick_us.quantile(share));
        let core_percent = self.core_share.map(|share| share * 100.0);
        let mut report = Report::default();
        report
            .section("Sent")
            .count("clients_connected", "clients, at the last tick", self.clients_at_end as u64)
            .count("entities", "entities, on average", entities)
            .count("vehicles", "  vehicles", vehicles)
            .count("pedestrians", "  pedestrians", entities - vehicles)
            .count("lights", "traffic lights", self.light_count as u64)
            .count("ticks", "ticks played", ticks_played.into())
            .count("measured_ticks", "ticks measured", self.ticks)
            .figure("ticks_per_second", "pace", self.ticks_per_second, "Hz")
            .figure("kbit_s_per_client", "to each client, with headers", Some(kbit_s), "kbit/s")
            .figure("server_tick_us_p50", "server time a tick, median", median_us, "µs")
            .figure("server_tick_us_p99", "server time a tick, p99", p99_us, "µs")
            .figure("server_core_percent", "server CPU, share of one core", core_percent, "%");
        report
    }
}
