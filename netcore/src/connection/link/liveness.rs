use std::time::Duration;

use crate::connection::ConnectionConfig;
use crate::time::Instant;

const PING_INTERVAL: Duration = Duration::from_millis(250);
const HURRIED_PING_INTERVAL: Duration = Duration::from_millis(40);
const HURRIED_PINGS: u32 = 8;
/// A game may block right after it says that it is loading, with no chance to say it again.
const LOADING_ANNOUNCEMENTS: u32 = 4;

/// Keep-alives and timeouts.
#[derive(Debug, Default)]
pub(super) struct Liveness {
    pub(super) is_loading: bool,
    pub(super) peer_is_loading: bool,
    heard_at: Instant,
    asked_at: Instant,
    unanswered_since: Option<Instant>,
    urgent_pings: u32,
    hurried_pings: u32,
}

impl Liveness {
    pub(super) fn hear(&mut self, now: Instant) {
        self.heard_at = now;
    }

    /// Notes that a packet went out that must be acknowledged.
    pub(super) fn ask(&mut self, now: Instant) {
        self.asked_at = now;
        self.unanswered_since.get_or_insert(now);
        self.urgent_pings = self.urgent_pings.saturating_sub(1);
        self.hurried_pings = self.hurried_pings.saturating_sub(1);
    }

    pub(super) fn answer(&mut self) {
        self.unanswered_since = None;
    }

    pub(super) fn unanswered_for(&self, now: Instant) -> Duration {
        now - self.unanswered_since.unwrap_or(now)
    }

    pub(super) fn hurry(&mut self) {
        self.hurried_pings = HURRIED_PINGS;
    }

    pub(super) fn set_loading(&mut self, now: Instant, loading: bool) {
        if std::mem::replace(&mut self.is_loading, loading) != loading {
            self.urgent_pings = LOADING_ANNOUNCEMENTS;
            self.heard_at = now;
            self.unanswered_since = None;
        }
    }

    pub(super) fn set_peer_loading(&mut self, loading: bool) {
        if std::mem::replace(&mut self.peer_is_loading, loading) && !loading {
            self.unanswered_since = None;
        }
    }

    /// A ping goes a little early if a packet is leaving anyway.
    pub(super) fn ping_is_due(&self, now: Instant, packet_is_leaving: bool) -> bool {
        let interval = if self.hurried_pings > 0 { HURRIED_PING_INTERVAL } else { PING_INTERVAL };
        let interval = if packet_is_leaving { interval * 3 / 4 } else { interval };
        self.urgent_pings > 0 || now - self.asked_at >= interval
    }

    pub(super) fn has_expired(&self, now: Instant, config: &ConnectionConfig) -> bool {
        let loading = self.is_loading || self.peer_is_loading;
        let timeout = if loading { config.loading_timeout } else { config.timeout };
        // A peer that talks but never acknowledges cannot hear us, which is no connection either.
        (now - self.heard_at).max(self.unanswered_for(now)) >= timeout
    }
}
