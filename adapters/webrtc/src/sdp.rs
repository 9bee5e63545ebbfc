//! The few fields of an offer or an answer that a data channel needs, as in `protocol/webrtc.md`.
//!
//! A peer's text is read here and written afresh for `rtc`, which so never sees a stranger's media
//! sections or candidates. This file uses only `std`, so that the fuzzer builds it without `rtc`.

use std::fmt::{self, Display};
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;

/// The most that fits one SCTP packet of 1,191 bytes, which is what browsers and `rtc` send.
pub(crate) const MAX_MESSAGE_BYTES: usize = 1160;
pub(crate) const MAX_TEXT_BYTES: usize = 16 * 1024;

/// An offer, or with a [`server`](Self::server) an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sdp {
    pub(crate) mid: String,
    pub(crate) user: String,
    pub(crate) password: String,
    /// The SHA-256 of the certificate, as pairs of hex digits between colons.
    pub(crate) fingerprint: String,
    pub(crate) server: Option<SocketAddr>,
}

impl Sdp {
    pub(crate) fn parse_offer(text: &str) -> Result<Self, &'static str> {
        Self::parse(text, "actpass")
    }

    /// Also returns the server's address, which every answer has.
    pub(crate) fn parse_answer(text: &str) -> Result<(Self, SocketAddr), &'static str> {
        let sdp = Self::parse(text, "active")?;
        let server = values(text, "a=candidate:").find_map(parse_candidate);
        Ok((Self { server, ..sdp }, server.ok_or("it has no usable UDP candidate")?))
    }

    fn parse(text: &str, setup: &str) -> Result<Self, &'static str> {
        if text.len() > MAX_TEXT_BYTES {
            return Err("it is longer than 16 KiB");
        }
        if text.lines().next() != Some("v=0") {
            return Err("it is not SDP");
        }
        let mut media = values(text, "m=");
        if !media.next().is_some_and(is_data_channel) || media.next().is_some() {
            return Err("it must have one media section, for data channels");
        }
        let first = |prefix| values(text, prefix).next();
        if first("a=setup:") != Some(setup) {
            return Err("its setup must be actpass in an offer, and active in an answer");
        }
        if first("a=sctp-port:").is_some_and(|port| port != "5000") {
            return Err("its SCTP port is not 5000");
        }
        let token = |prefix, lengths| first(prefix).filter(|text| is_token(text, lengths));
        let fingerprint = first("a=fingerprint:sha-256 ").filter(|text| is_fingerprint(text));
        Ok(Self {
            mid: token("a=mid:", 1..=32).ok_or("it has no valid mid")?.into(),
            user: token("a=ice-ufrag:", 4..=256).ok_or("it has no valid ice-ufrag")?.into(),
            password: token("a=ice-pwd:", 22..=256).ok_or("it has no valid ice-pwd")?.into(),
            fingerprint: fingerprint.ok_or("it has no SHA-256 fingerprint")?.to_ascii_uppercase(),
            server: None,
        })
    }
}

impl Display for Sdp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mid, user, password, fingerprint, server } = self;
        let (lite, setup) =
            if server.is_some() { ("a=ice-lite\r\n", "active") } else { ("", "actpass") };
        write!(
            out,
            "v=0\r\n\
             o=- 0 0 IN IP4 0.0.0.0\r\n\
             s=-\r\n\
             t=0 0\r\n\
             {lite}\
             a=group:BUNDLE {mid}\r\n\
             m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\n\
             c=IN IP4 0.0.0.0\r\n\
             a=mid:{mid}\r\n\
             a=ice-ufrag:{user}\r\n\
             a=ice-pwd:{password}\r\n\
             a=fingerprint:sha-256 {fingerprint}\r\n\
             a=setup:{setup}\r\n\
             a=sctp-port:5000\r\n\
             a=max-message-size:{MAX_MESSAGE_BYTES}\r\n"
        )?;
        server.map_or(Ok(()), |address| {
            write!(out, "a={}\r\na=end-of-candidates\r\n", host_candidate(address))
        })
    }
}

pub(crate) fn host_candidate(address: SocketAddr) -> String {
    format!("candidate:1 1 udp 2130706431 {} {} typ host", address.ip(), address.port())
}

/// Whether packets to this address would go to one host.
pub(crate) fn is_unicast(ip: IpAddr) -> bool {
    !(ip.is_unspecified() || ip.is_multicast() || matches!(ip, IpAddr::V4(ip) if ip.is_broadcast()))
}

fn values<'a>(text: &'a str, prefix: &'static str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix(prefix))
}

fn is_data_channel(media: &str) -> bool {
    media.starts_with("application ") && media.ends_with(" UDP/DTLS/SCTP webrtc-datachannel")
}

fn is_token(text: &str, lengths: RangeInclusive<usize>) -> bool {
    lengths.contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_".contains(&byte))
}

fn is_fingerprint(text: &str) -> bool {
    let is_byte = |pair: &str| pair.len() == 2 && pair.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.len() == 32 * 3 - 1 && text.split(':').all(is_byte)
}

fn parse_candidate(candidate: &str) -> Option<SocketAddr> {
    let mut fields = candidate.split(' ');
    let (protocol, ip, port) = (fields.nth(2)?, fields.nth(1)?, fields.next()?);
    let (ip, port) = (ip.parse::<IpAddr>().ok()?.to_canonical(), port.parse().ok()?);
    (protocol.eq_ignore_ascii_case("udp") && is_unicast(ip) && port != 0)
        .then_some(SocketAddr::new(ip, port))
}
