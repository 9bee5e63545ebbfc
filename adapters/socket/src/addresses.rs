//! Which address a server binds, and which two a client uses.

use std::fmt::Debug;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use crate::SocketError;

/// The addresses of `name`: at least one, in the resolver's order. It may block.
///
/// `::ffff:a.b.c.d` is given as `a.b.c.d`.
pub fn resolve(name: impl ToSocketAddrs + Debug) -> Result<Vec<SocketAddr>, SocketError> {
    let unresolved = |cause| SocketError::Unresolved(format!("{name:?}"), cause);
    let mut addresses: Vec<_> = name.to_socket_addrs().map_err(unresolved)?.collect();
    if addresses.is_empty() {
        return Err(unresolved(io::Error::new(ErrorKind::NotFound, "it has no address")));
    }
    addresses.iter_mut().for_each(|address| address.set_ip(address.ip().to_canonical()));
    Ok(addresses)
}

/// Opens the first of the addresses of `name` that this machine has.
///
/// A port in use is no reason to move on: two servers would then share one name.
pub fn bind_first<T>(
    name: impl ToSocketAddrs + Debug,
    mut open: impl FnMut(SocketAddr) -> Result<T, SocketError>,
) -> Result<T, SocketError> {
    let addresses = resolve(name)?;
    addresses[1..].iter().fold(open(addresses[0]), |opened, &next| match opened {
        Err(SocketError::Bind(..)) => open(next),
        opened => opened,
    })
}

/// A server that listens on every address reports `0.0.0.0` or `[::]`, which to a client means this machine.
pub fn reachable(mut server: SocketAddr) -> SocketAddr {
    match server.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => server.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => server.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    server
}

/// What a client of `server` binds. For a server on this machine that is loopback, which wakes no firewall.
pub fn local_toward(server: SocketAddr) -> SocketAddr {
    let any: IpAddr =
        if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let local = SocketAddr::new(any, 0);
    if server.ip().is_loopback() { reachable(local) } else { local }
}

/// Refuses a server that no socket on `local` could reach.
pub fn check_route(local: SocketAddr, server: SocketAddr) -> Result<(), SocketError> {
    if server.port() == 0 {
        Err(SocketError::Unusable(server, "no server can have port 0"))
    } else if local.is_ipv4() != server.is_ipv4() {
        Err(SocketError::Unusable(server, "the client's own address is of the other IP version"))
    } else {
        Ok(())
    }
}
