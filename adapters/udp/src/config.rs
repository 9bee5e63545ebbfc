//! Settings for both ends.

use std::net::SocketAddr;
use std::ops::RangeInclusive;

use netcore::transport::Description;

use crate::UdpError;

/// From the least that the core needs to the most that UDP over IPv4 carries.
pub(crate) const DATAGRAM_BYTES: RangeInclusive<usize> = 380..=65_507;

/// Settings for a [`UdpServer`](crate::UdpServer) or a [`UdpClient`](crate::UdpClient).
///
/// ```
/// use netcore_udp::{UdpConfig, UdpServer};
///
/// let config = UdpConfig::default().with_max_datagram_bytes(1400);
/// let server = UdpServer::bind_with("127.0.0.1:0", config)?;
/// # Ok::<(), netcore_udp::UdpError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct UdpConfig {
    pub(crate) max_datagram_bytes: usize,
    pub(crate) receive_buffer_bytes: usize,
    pub(crate) send_buffer_bytes: usize,
    pub(crate) send_queue_bytes: usize,
    pub(crate) dual_stack: bool,
    pub(crate) batched_sends: bool,
    pub(crate) client_address: Option<SocketAddr>,
}

impl Default for UdpConfig {
    fn default() -> Self {
        Self {
            max_datagram_bytes: 1200,
            receive_buffer_bytes: 4 << 20,
            send_buffer_bytes: 4 << 20,
            send_queue_bytes: 8 << 20,
            dual_stack: false,
            batched_sends: true,
            client_address: None,
        }
    }
}

impl UdpConfig {
    /// The largest datagram, from 380 to 65,507 bytes. The default, 1,200, fits almost any path.
    ///
    /// A longer one is dropped, whether sent or received. IP never fragments these datagrams, so
    /// one that is too long for its path is lost.
    pub const fn with_max_datagram_bytes(self, max_datagram_bytes: usize) -> Self {
        Self { max_datagram_bytes, ..self }
    }

    /// The receive buffer to ask the system for, which may grant less. The default is 4 MiB.
    pub const fn with_receive_buffer_bytes(self, receive_buffer_bytes: usize) -> Self {
        Self { receive_buffer_bytes, ..self }
    }

    /// The send buffer to ask the system for, which may grant less. The default is 4 MiB.
    pub const fn with_send_buffer_bytes(self, send_buffer_bytes: usize) -> Self {
        Self { send_buffer_bytes, ..self }
    }

    /// How much may wait while the system's send buffer is full. The default is 8 MiB.
    ///
    /// Datagrams beyond it are dropped. The memory is taken only when it is needed.
    pub const fn with_send_queue_bytes(self, send_queue_bytes: usize) -> Self {
        Self { send_queue_bytes, ..self }
    }

    /// Whether a server bound to `[::]` also takes IPv4 clients. By default it does not, on any system.
    pub const fn with_dual_stack(self, dual_stack: bool) -> Self {
        Self { dual_stack, ..self }
    }

    /// Whether a system call may send several datagrams, as it does by default.
    ///
    /// Turn it off to see single datagrams in a packet capture, or for a faulty network driver.
    pub const fn with_batched_sends(self, batched_sends: bool) -> Self {
        Self { batched_sends, ..self }
    }

    /// The local address that a client sends from. By default the system picks it.
    pub const fn with_client_address(self, address: SocketAddr) -> Self {
        Self { client_address: Some(address), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), UdpError> {
        let bytes = self.max_datagram_bytes;
        DATAGRAM_BYTES.contains(&bytes).then_some(()).ok_or(UdpError::DatagramSize(bytes))
    }

    pub(crate) const fn description(&self) -> Description {
        Description::new("udp", self.max_datagram_bytes)
    }
}
