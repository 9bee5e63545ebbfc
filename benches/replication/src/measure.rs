//! Times in this thread's own CPU time, which other programs on the machine do not lengthen much.

use netcore_test_support::live_bytes;
use rustix::time::{ClockId, clock_gettime};

/// The ticks before this are for joining, and are not measured.
pub const SETTLING_S: usize = 3;

pub fn cpu_us(work: impl FnOnce()) -> f64 {
    let before = clock_gettime(ClockId::ThreadCPUTime);
    work();
    let spent = clock_gettime(ClockId::ThreadCPUTime) - before;
    spent.tv_sec as f64 * 1e6 + spent.tv_nsec as f64 / 1e3
}

pub fn bytes_held_by(holder: impl Sized) -> isize {
    let before = live_bytes();
    drop(holder);
    before - live_bytes()
}

pub fn percentile(samples: &mut [f64], percent: f64) -> f64 {
    let rank = ((samples.len() - 1) as f64 * percent / 100.0).round() as usize;
    *samples.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// What one library cost, at the median tick.
pub struct Cost {
    pub kbit_s_per_client: f64,
    /// With no client on its machine.
    pub server_us: f64,
    /// With every client in the same process, whose memory pushes the server's out of the caches.
    pub crowded_server_us: f64,
    pub client_us: f64,
    /// All of the server's memory at the end, its entities included, over the number of clients.
    pub server_kib_per_client: f64,
}

/// One run's samples.
#[derive(Default)]
pub struct Samples {
    pub server_us: Vec<f64>,
    /// The part of the server's time that went on receiving, viewpoints, jobs and flushing.
    pub server_for_clients_us: Vec<f64>,
    pub server_wall_us: Vec<f64>,
    pub client_us: Vec<f64>,
    pub bytes: u64,
    pub server_bytes_held: isize,
}

impl Cost {
    /// From a run with the clients, and one of the server alone on a recording of what they sent.
    pub fn new(
        mut together: Samples,
        mut alone: Samples,
        clients: usize,
        tick_rate_hz: u32,
    ) -> Self {
        assert_eq!(alone.bytes, together.bytes, "the server does the same on the recording");
        let seconds = alone.server_us.len() as f64 / f64::from(tick_rate_hz);
        Self {
            kbit_s_per_client: alone.bytes as f64 * 8e-3 / seconds / clients as f64,
            server_us: percentile(&mut alone.server_us, 50.0),
            crowded_server_us: percentile(&mut together.server_us, 50.0),
            client_us: percentile(&mut together.client_us, 50.0) / clients as f64,
            server_kib_per_client: alone.server_bytes_held as f64 / 1024.0 / clients as f64,
        }
    }
}
