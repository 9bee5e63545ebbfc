//! What has come out of naia and waits for the core.

use std::collections::VecDeque;
use std::hash::Hash;

use naia_server::UserKey;
use naia_shared::BigMapKey;
use netcore::transport::{Arrival, Peer};

use crate::{NetcoreChannel, NetcoreDatagram};

const MAX_WAITING_DATAGRAMS: usize = 16_384;

/// The peer under which a server's transport knows a naia user.
pub fn peer_of(user: UserKey) -> Peer {
    Peer::Handle(user.to_u64())
}

/// The naia user behind a peer of a server's transport. It may since have left.
pub fn user_of(peer: Peer) -> Option<UserKey> {
    match peer {
        Peer::Handle(handle) => Some(UserKey::from_u64(handle)),
        _ => None,
    }
}

/// A datagram, or with `None` the end of the peer's connection.
#[derive(Debug)]
pub(crate) struct Letter(Peer, Option<NetcoreDatagram>);

impl Letter {
    pub(crate) fn arrival(&self) -> Arrival<'_> {
        match self {
            Self(from, Some(datagram)) => {
                Arrival::Datagram { from: *from, bytes: datagram.bytes() }
            }
            Self(peer, None) => Arrival::Closed(*peer),
        }
    }
}

/// Drops the datagrams beyond its cap, but never the end of a connection.
#[derive(Debug, Default)]
pub(crate) struct Inbox(VecDeque<Letter>);

impl Inbox {
    pub(crate) fn take_from_server<E: Copy + Eq + Hash + Send + Sync>(
        &mut self,
        events: &mut naia_server::Events<E>,
        mut on_sender: impl FnMut(Peer),
    ) {
        let messages = events.read::<naia_server::MessageEvent<NetcoreChannel, NetcoreDatagram>>();
        for (user, datagram) in messages {
            on_sender(peer_of(user));
            self.push(peer_of(user), datagram);
        }
    }

    pub(crate) fn take_from_client<E: Copy + Eq + Hash + Send + Sync>(
        &mut self,
        events: &mut naia_client::Events<E>,
    ) {
        let messages = events.read::<naia_client::MessageEvent<NetcoreChannel, NetcoreDatagram>>();
        messages.for_each(|datagram| self.push(Peer::Server, datagram));
    }

    pub(crate) fn push_closed(&mut self, peer: Peer) {
        self.0.push_back(Letter(peer, None));
    }

    pub(crate) fn pop(&mut self) -> Option<Letter> {
        self.0.pop_front()
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    fn push(&mut self, from: Peer, datagram: NetcoreDatagram) {
        if self.0.len() < MAX_WAITING_DATAGRAMS {
            self.0.push_back(Letter(from, Some(datagram)));
        }
    }
}
