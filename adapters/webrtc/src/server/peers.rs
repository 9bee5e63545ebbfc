//! The server's sessions, and which of them a packet belongs to.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use rtc::stun::attributes::ATTR_USERNAME;
use rtc::stun::message::{BINDING_REQUEST, Message, is_stun_message};

use crate::session::{Io, Session};
use crate::socket::Packet;

/// A browser tries the server from each of its network interfaces.
const MAX_ADDRESSES_PER_PEER: usize = 16;
/// An address stays with a peer heard this lately, so that a forged source cannot take it away.
const ADDRESS_TENURE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Peers {
    entries: HashMap<u64, Entry>,
    by_user: HashMap<Vec<u8>, u64>,
    by_address: HashMap<SocketAddr, u64>,
    next_handle: u64,
}

struct Entry {
    session: Session,
    user: Vec<u8>,
    addresses: Vec<SocketAddr>,
}

impl Peers {
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn half_open_count(&self) -> usize {
        self.entries.values().filter(|entry| entry.session.heard_at.is_none()).count()
    }

    /// `user` is the server's ICE user name for this peer. No handle is ever used twice.
    pub(super) fn insert(&mut self, user: &str, session: impl FnOnce(u64) -> Session) {
        let handle = self.next_handle;
        self.next_handle += 1;
        self.by_user.insert(user.into(), handle);
        let entry = Entry { session: session(handle), user: user.into(), addresses: Vec::new() };
        self.entries.insert(handle, entry);
    }

    pub(super) fn get(&self, handle: u64) -> Option<&Session> {
        self.entries.get(&handle).map(|entry| &entry.session)
    }

    pub(super) fn get_mut(&mut self, handle: u64) -> Option<&mut Session> {
        self.entries.get_mut(&handle).map(|entry| &mut entry.session)
    }

    /// Visits every session, and forgets those that have ended.
    pub(super) fn sweep(&mut self, mut visit: impl FnMut(&mut Session)) {
        self.entries.retain(|handle, Entry { session, user, addresses }| {
            visit(session);
            if session.has_ended() {
                self.by_user.remove(user);
                for address in addresses {
                    if self.by_address.get(address) == Some(handle) {
                        self.by_address.remove(address);
                    }
                }
            }
            !session.has_ended()
        });
    }

    /// Hands the packet to its session. `None` if it has none.
    pub(super) fn deliver(&mut self, now: Instant, packet: Packet, io: &mut Io<'_>) -> Option<()> {
        let from = packet.from;
        let Some(user) = requested_user(&packet.bytes) else {
            self.get_mut(*self.by_address.get(&from)?)?.read(now, packet, io);
            return Some(());
        };
        let handle = *self.by_user.get(&user)?;
        let session = self.get_mut(handle)?;
        if session.heard_at.is_none() {
            session.source_ip = packet.local_ip;
        }
        let wrote_to = session.wrote_to.take();
        session.read(now, packet, io);
        // `rtc` replies only to a request that is signed with this peer's password.
        let is_genuine = session.wrote_to == Some(from);
        session.wrote_to = session.wrote_to.or(wrote_to);
        is_genuine.then(|| self.claim(now, from, handle))
    }

    fn claim(&mut self, now: Instant, address: SocketAddr, handle: u64) {
        let holder = self.by_address.get(&address).and_then(|&holder| self.get(holder));
        let heard_at = holder.filter(|holder| holder.is_open()).and_then(|holder| holder.heard_at);
        if heard_at.is_some_and(|heard_at| now - heard_at < ADDRESS_TENURE) {
            return;
        }
        let Some(Entry { addresses, .. }) = self.entries.get_mut(&handle) else { return };
        if !addresses.contains(&address) {
            if addresses.len() == MAX_ADDRESSES_PER_PEER {
                return;
            }
            addresses.push(address);
        }
        self.by_address.insert(address, handle);
    }
}

/// The server's half of the user name, if the packet is a STUN binding request.
fn requested_user(packet: &[u8]) -> Option<Vec<u8>> {
    // RFC 7983: only STUN starts with a byte below 4.
    if !is_stun_message(packet) || packet[0] > 3 {
        return None;
    }
    let mut message = Message::new();
    message.unmarshal_binary(packet).ok().filter(|()| message.typ == BINDING_REQUEST)?;
    let mut user = message.get(ATTR_USERNAME).ok()?;
    user.truncate(user.iter().position(|&byte| byte == b':')?);
    Some(user)
}
