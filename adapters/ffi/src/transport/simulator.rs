use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use netcore::transport::{
    Arrival, Description, LinkConditions, LinkCounters, Peer, Simulated, TransportError,
};
use netcore::{Instant, Transport};

use super::{Holder, NcTransport};
use crate::NcStatus;
use crate::arguments::{milliseconds, tagged, tagged_structs, write_tagged};
use crate::handle::with;
use crate::service::instant;
use crate::status::Result;

/// The faults of one direction of a link. All zeros is a perfect one, and a chance runs from 0 to 1.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcLinkConditions {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How long each datagram takes, one way.
    pub delay_ms: u32,
    /// How much that varies, either way.
    pub jitter_ms: u32,
    /// How long a reordered datagram is held back.
    pub reordering_delay_ms: u32,
    /// The chance that a datagram is lost.
    pub loss: f64,
    /// The chance that it arrives twice.
    pub duplication: f64,
    /// The chance that it is held back.
    pub reordering: f64,
    /// The chance that a run of losses begins after it.
    pub burst_chance: f64,
    /// The mean length of such a run.
    pub burst_datagrams: f64,
    /// If not 0, the rate of a bottleneck.
    pub bits_per_second: u64,
    /// The size of the queue before it.
    pub queue_bytes: u32,
    /// If not 0, longer datagrams are lost.
    pub max_datagram_bytes: u32,
    /// When a blackout begins.
    pub blackout_start_ns: u64,
    /// How long it lasts.
    pub blackout_ms: u32,
    /// If not 0, how often it begins again.
    pub blackout_period_ms: u32,
}

tagged_structs!(NcLinkConditions..=blackout_period_ms;);

/// What has happened in one direction of a simulated link, in datagrams.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcLinkCounters {
    /// How much of it was filled.
    pub struct_size: u32,
    /// The datagrams that entered it.
    pub offered_datagrams: u64,
    /// Their bytes.
    pub offered_bytes: u64,
    /// Those lost to chance, a burst, a blackout or the size limit.
    pub lost_datagrams: u64,
    /// Their bytes.
    pub lost_bytes: u64,
    /// Those that a full queue dropped.
    pub dropped_datagrams: u64,
    /// Their bytes.
    pub dropped_bytes: u64,
    /// The copies that it made.
    pub duplicated_datagrams: u64,
    /// Those that left it, copies included.
    pub delivered_datagrams: u64,
    /// Their bytes.
    pub delivered_bytes: u64,
    /// The longest that entered it.
    pub largest_datagram_bytes: u64,
}

tagged_structs!(NcLinkCounters..=largest_datagram_bytes;);

unsafe fn conditions(given: *const NcLinkConditions) -> Result<LinkConditions> {
    let given = tagged(given)?;
    let mut link = LinkConditions::default()
        .with_delay(milliseconds(given.delay_ms))
        .with_jitter(milliseconds(given.jitter_ms))
        .with_loss(given.loss)
        .with_duplication(given.duplication)
        .with_reordering(given.reordering, milliseconds(given.reordering_delay_ms))
        .with_bursts(given.burst_chance, given.burst_datagrams);
    if given.bits_per_second != 0 {
        link = link.with_bandwidth(given.bits_per_second, given.queue_bytes as usize);
    }
    if given.max_datagram_bytes != 0 {
        link = link.with_max_datagram_bytes(given.max_datagram_bytes as usize);
    }
    let (start, length) = (instant(given.blackout_start_ns), milliseconds(given.blackout_ms));
    Ok(match given.blackout_period_ms {
        0 => link.with_blackout(start, length),
        period_ms => link.with_repeating_blackout(start, length, milliseconds(period_ms)),
    })
}

/// What a handle shares with its link, which a service owns. Each pair is outgoing, then incoming.
#[derive(Default)]
pub(super) struct Controls {
    changed: Option<[LinkConditions; 2]>,
    counters: [LinkCounters; 2],
}

fn lock(controls: &Mutex<Controls>) -> MutexGuard<'_, Controls> {
    controls.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Holder {
    fn controls(&self) -> Result<MutexGuard<'_, Controls>> {
        let missing = || NcStatus::InvalidState.because("call `nc_transport_simulate` first");
        self.link.as_deref().map(lock).ok_or_else(missing)
    }
}

struct Steered {
    link: Simulated<Box<dyn Transport>>,
    controls: Arc<Mutex<Controls>>,
}

impl Steered {
    fn follow_controls(&mut self) {
        let mut controls = lock(&self.controls);
        if let Some([outgoing, incoming]) = controls.changed.take() {
            self.link.set_outgoing(outgoing);
            self.link.set_incoming(incoming);
        }
        controls.counters = [self.link.outgoing_counters(), self.link.incoming_counters()];
    }
}

impl Transport for Steered {
    fn description(&self) -> Description {
        self.link.description()
    }

    fn receive(
        &mut self,
        now: Instant,
    ) -> std::result::Result<Option<Arrival<'_>>, TransportError> {
        self.follow_controls();
        self.link.receive(now)
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        self.follow_controls();
        self.link.send(now, to, datagram);
    }

    fn flush(&mut self, now: Instant) -> std::result::Result<(), TransportError> {
        self.link.flush(now).inspect(|()| self.follow_controls())
    }

    fn close(&mut self, peer: Peer) {
        self.link.close(peer);
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        self.link.send_capacity_bytes(peer)
    }
}

/// Puts a bad link, both ways, before a transport that is not yet used. A seed replays exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_transport_simulate(
    transport: *mut NcTransport,
    link: *const NcLinkConditions,
    seed: u64,
) -> NcStatus {
    with(transport, |holder| {
        let conditions = conditions(link)?;
        let link = Simulated::new(holder.take()?, conditions, seed);
        let controls = holder.link.insert(Arc::default()).clone();
        holder.transport = Some(Box::new(Steered { link, controls }));
        Ok(())
    })
}

/// Changes a simulated link, at any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_transport_set_conditions(
    transport: *mut NcTransport,
    outgoing: *const NcLinkConditions,
    incoming: *const NcLinkConditions,
) -> NcStatus {
    with(transport, |holder| {
        holder.controls()?.changed = Some([conditions(outgoing)?, conditions(incoming)?]);
        Ok(())
    })
}

/// What a simulated link has done, as of the latest flush.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_transport_counters(
    transport: *mut NcTransport,
    outgoing: *mut NcLinkCounters,
    incoming: *mut NcLinkCounters,
    size: usize,
) -> NcStatus {
    with(transport, |holder| {
        let [sent, received] = holder.controls()?.counters.map(|core| NcLinkCounters {
            struct_size: 0,
            offered_datagrams: core.offered_datagrams,
            offered_bytes: core.offered_bytes,
            lost_datagrams: core.lost_datagrams,
            lost_bytes: core.lost_bytes,
            dropped_datagrams: core.dropped_datagrams,
            dropped_bytes: core.dropped_bytes,
            duplicated_datagrams: core.duplicated_datagrams,
            delivered_datagrams: core.delivered_datagrams,
            delivered_bytes: core.delivered_bytes,
            largest_datagram_bytes: core.largest_datagram_bytes as u64,
        });
        write_tagged(sent, outgoing, size)?;
        write_tagged(received, incoming, size)
    })
}
