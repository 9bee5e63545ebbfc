//! The server's socket, as naia sees it.

use std::fmt::{self, Debug};
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Arc, Mutex};

use naia_server::transport::{
    AuthReceiver, AuthSender, ListenResult, PacketReceiver, PacketSender, RecvError, SendError,
    Socket,
};
use naia_shared::IdentityToken;
use netcore_socket::PlainSocket;

use super::door::Door;
use super::{Failure, lock};
use crate::{NaiaConfig, NaiaError};

/// A UDP socket for `naia_server::Server::listen`, whose clients use a [`ClientSocket`](crate::ClientSocket).
///
/// It needs one port and no thread, and keeps nothing for an address until that has answered a
/// challenge. A client that comes back from the same port replaces its old connection. One that
/// gives up during naia's handshake shows as a connect and a disconnect. Auth messages travel in
/// the clear. The [crate's page](crate) has an example.
pub struct ServerSocket(Door);

impl ServerSocket {
    /// Listens on `address`. Port 0 lets the system pick, and a host name is resolved here.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, NaiaError> {
        Self::bind_with(address, NaiaConfig::default())
    }

    /// Like [`bind`](Self::bind), with another limit on clients or another timeout.
    pub fn bind_with(
        address: impl ToSocketAddrs + Debug,
        config: NaiaConfig,
    ) -> Result<Self, NaiaError> {
        config.check()?;
        Door::new(PlainSocket::listen(address)?, config).map(Self)
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.socket.local_addr()
    }

    /// Lets only the ready-made protocol's data packets through.
    pub(crate) fn for_netcore_alone(mut self) -> Self {
        self.0.netcore_alone = true;
        self
    }

    pub(crate) fn failure(&self) -> Failure {
        self.0.failure.clone()
    }
}

impl Socket for ServerSocket {
    fn listen(self: Box<Self>) -> ListenResult {
        let handle = Box::new(Handle { door: Arc::new(Mutex::new(self.0)), received: Vec::new() });
        (handle.clone(), handle.clone(), handle.clone(), handle)
    }
}

impl From<ServerSocket> for Box<dyn Socket> {
    fn from(socket: ServerSocket) -> Self {
        Box::new(socket)
    }
}

impl Debug for ServerSocket {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ServerSocket").field(&self.local_addr()).finish()
    }
}

#[derive(Clone)]
struct Handle {
    door: Arc<Mutex<Door>>,
    received: Vec<u8>,
}

impl AuthSender for Handle {
    fn accept(&self, client: &SocketAddr, token: &IdentityToken) -> Result<(), SendError> {
        lock(&self.door).decide(*client, Some(token));
        Ok(())
    }

    fn reject(&self, client: &SocketAddr) -> Result<(), SendError> {
        lock(&self.door).decide(*client, None);
        Ok(())
    }
}

impl AuthReceiver for Handle {
    fn receive(&mut self) -> Result<Option<(SocketAddr, &[u8])>, RecvError> {
        let Some((from, auth)) = lock(&self.door).requests.pop_front() else { return Ok(None) };
        self.received = auth.into();
        Ok(Some((from, &self.received)))
    }
}

impl PacketSender for Handle {
    fn send(&self, to: &SocketAddr, packet: &[u8]) -> Result<(), SendError> {
        lock(&self.door).send_packet(*to, packet);
        Ok(())
    }
}

impl PacketReceiver for Handle {
    fn receive(&mut self) -> Result<Option<(SocketAddr, &[u8])>, RecvError> {
        let from = lock(&self.door).next_packet(&mut self.received);
        Ok(from.map(|from| (from, &self.received[..])))
    }
}
