//! Limits how often each source may make a request.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

/// Further sources go uncounted, since refusing them would let a flood lock everyone out. The caps
/// on connections and on half-open peers still hold.
const MAX_SOURCES: usize = 4096;

pub(super) struct RateLimiter {
    burst: u32,
    interval: Duration,
    debts: HashMap<IpAddr, Debt>,
}

/// Each request adds an interval, and time pays it off.
struct Debt {
    owed: Duration,
    as_of: Instant,
}

impl Debt {
    fn at(&self, now: Instant) -> Duration {
        self.owed.saturating_sub(now - self.as_of)
    }
}

impl RateLimiter {
    pub(super) fn new(burst: u32, interval: Duration) -> Self {
        Self { burst, interval, debts: HashMap::new() }
    }

    pub(super) fn admit(&mut self, now: Instant, ip: IpAddr) -> bool {
        let source = match ip {
            IpAddr::V4(_) => ip,
            // One subscriber commonly has a whole /64.
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        };
        let known = self.debts.get(&source).map(|debt| debt.at(now));
        let owed = known.unwrap_or_default().saturating_add(self.interval);
        if owed > self.interval.saturating_mul(self.burst) {
            return false;
        }
        if self.debts.len() == MAX_SOURCES && known.is_none() {
            self.debts.retain(|_, debt| !debt.at(now).is_zero());
        }
        if self.debts.len() < MAX_SOURCES || known.is_some() {
            self.debts.insert(source, Debt { owed, as_of: now });
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn in_network(network: u128, host: u128) -> IpAddr {
        Ipv6Addr::from_bits(network << 64 | host).into()
    }

    #[test]
    fn the_hosts_of_one_ipv6_network_share_a_limit() {
        let (mut limiter, now) = (RateLimiter::new(1, SECOND), Instant::now());
        assert!(limiter.admit(now, in_network(1, 1)));
        assert!(!limiter.admit(now, in_network(1, 2)));
        assert!(limiter.admit(now, in_network(2, 1)));
    }

    #[test]
    fn a_flood_of_sources_neither_grows_the_table_nor_clears_a_debt() {
        let (mut limiter, now) = (RateLimiter::new(1, SECOND), Instant::now());
        assert!((0..4200).all(|network| limiter.admit(now, in_network(network, 1))));
        assert_eq!(limiter.debts.len(), MAX_SOURCES);
        assert!(!limiter.admit(now, in_network(0, 1)));

        assert!(limiter.admit(now + SECOND, in_network(5000, 1)));
        assert_eq!(limiter.debts.len(), 1);
    }
}
