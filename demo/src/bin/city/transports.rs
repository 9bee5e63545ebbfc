//! The only file that names a transport.

use std::net::SocketAddr;

use clap::ValueEnum;
use netcore::Transport;
use netcore::connection::Traffic;
use netcore_udp::{UdpClient, UdpServer};

use crate::Result;

/// IPv4's header and UDP's.
const IP_AND_UDP_HEADER_BYTES: u64 = 28;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum TransportKind {
    #[default]
    Udp,
}

impl TransportKind {
    /// A server's transport, and the address that it got.
    pub(crate) fn listen(self, address: &str) -> Result<(Box<dyn Transport>, SocketAddr)> {
        match self {
            Self::Udp => {
                let server = UdpServer::bind(address)?;
                let bound = server.local_addr();
                Ok((Box::new(server), bound))
            }
        }
    }

    pub(crate) fn connect(self, address: &str) -> Result<Box<dyn Transport>> {
        match self {
            Self::Udp => Ok(Box::new(UdpClient::connect(address)?)),
        }
    }

    /// What these datagrams take with the headers beneath them.
    pub(crate) fn wire_bytes(self, datagrams: Traffic) -> u64 {
        let header_bytes = match self {
            Self::Udp => IP_AND_UDP_HEADER_BYTES,
        };
        datagrams.bytes + datagrams.count * header_bytes
    }
}
