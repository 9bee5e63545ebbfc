//! The ready-made server: a naia server that carries netcore and nothing else.

use std::fmt::{self, Debug};
use std::net::{SocketAddr, ToSocketAddrs};

use naia_server::{ConnectEvent, DisconnectEvent, Server, ServerConfig, UserKey};
use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};

use crate::inbox::{Inbox, Letter};
use crate::plugin::{DESCRIPTION, netcore_alone};
use crate::socket::Failure;
use crate::{
    EmptyWorld, NaiaConfig, NaiaError, NetcoreChannel, NetcoreDatagram, ServerSocket, peer_of,
    user_of,
};

/// naia drops the oldest of a connection's messages beyond this many.
const MAX_QUEUED_DATAGRAMS: usize = 1024;

/// A server's naia transport. Its clients are [`Peer::Handle`]s, and no handle is used twice.
///
/// Closing a peer, or dropping the server, sends what is queued and then naia's disconnect.
pub struct NaiaServer {
    naia: Server<()>,
    local_address: SocketAddr,
    failure: Failure,
    inbox: Inbox,
    /// What was last handed out. `None` once the core has had all that naia gave.
    latest: Option<Letter>,
    queued_datagrams: usize,
    /// naia discards a user's queue along with the user, so these wait for the next flush.
    closing: Vec<UserKey>,
}

impl NaiaServer {
    /// Listens on `address`, such as `"0.0.0.0:7777"`. Port 0 lets the system pick.
    ///
    /// A host name is resolved here, which may block.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, NaiaError> {
        Self::bind_with(address, NaiaConfig::default())
    }

    /// Like [`bind`](Self::bind), with other settings.
    pub fn bind_with(
        address: impl ToSocketAddrs + Debug,
        config: NaiaConfig,
    ) -> Result<Self, NaiaError> {
        let socket = ServerSocket::bind_with(address, config)?.for_netcore_alone();
        let (local_address, failure) = (socket.local_addr(), socket.failure());
        let connection = config.connection();
        let naia_config = ServerConfig { require_auth: false, connection, ..Default::default() };
        let mut naia = Server::new(naia_config, netcore_alone());
        naia.listen(socket);
        Ok(Self {
            naia,
            local_address,
            failure,
            inbox: Inbox::default(),
            latest: None,
            queued_datagrams: 0,
            closing: Vec::new(),
        })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.local_address
    }

    /// The address of a connected peer.
    pub fn peer_addr(&self, peer: Peer) -> Option<SocketAddr> {
        let user = user_of(peer).filter(|user| self.is_connected(user))?;
        Some(self.naia.user(&user).address())
    }

    fn is_connected(&self, user: &UserKey) -> bool {
        self.naia.user_opt(user).is_some()
    }

    fn read(&mut self) {
        let now = naia_shared::Instant::now();
        self.naia.receive_all_packets();
        self.naia.process_all_packets(EmptyWorld, &now);
        self.naia.take_tick_events(&now);
        let mut events = self.naia.take_world_events();
        self.inbox.take_from_server(&mut events, drop);
        for (user, ..) in events.read::<DisconnectEvent>() {
            self.inbox.push_closed(peer_of(user));
        }
        // A connection's first send only starts its bandwidth clock.
        if events.has::<ConnectEvent>() {
            self.write();
        }
    }

    fn write(&mut self) {
        self.naia.send_all_packets(EmptyWorld);
        self.queued_datagrams = 0;
        while let Some(user) = self.closing.pop() {
            if self.is_connected(&user) {
                self.naia.user_mut(&user).disconnect();
            }
        }
    }
}

impl Transport for NaiaServer {
    fn description(&self) -> Description {
        DESCRIPTION
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        if self.latest.is_none() {
            self.failure.check()?;
            self.read();
        }
        self.latest = self.inbox.pop();
        Ok(self.latest.as_ref().map(Letter::arrival))
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        if self.queued_datagrams == MAX_QUEUED_DATAGRAMS {
            self.write();
        }
        if let (Some(user), Some(message)) = (user_of(to), NetcoreDatagram::new(datagram))
            && self.naia.send_message::<NetcoreChannel, _>(&user, &message).is_ok()
        {
            self.queued_datagrams += 1;
        }
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        self.write();
        Ok(())
    }

    fn close(&mut self, peer: Peer) {
        if let Some(user) = user_of(peer).filter(|user| !self.closing.contains(user)) {
            self.closing.push(user);
        }
    }
}

impl Drop for NaiaServer {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.closing = self.naia.user_keys();
            self.write();
            self.naia.process_all_packets(EmptyWorld, &naia_shared::Instant::now());
            // This is where naia sends its disconnects.
            self.naia.take_world_events();
        }
    }
}

impl Debug for NaiaServer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("NaiaServer").field(&self.local_address).finish()
    }
}
