//! Whether a client uses what it is sent.

use std::time::Duration;

use netcore::NetworkService;
use netcore::service::{Module, Protocol, ProtocolError};

use super::Clients;
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Shows each tick this long after it usually arrives.
    Viewer(Duration),
    /// Decrypts and acknowledges, but decodes nothing. A server cannot tell it from a viewer, and
    /// one core can run thousands.
    Listener,
}

impl Role {
    pub(super) fn buffer(self) -> Duration {
        match self {
            Self::Viewer(buffer) => buffer,
            Self::Listener => Duration::ZERO,
        }
    }

    pub(super) fn add_module(
        self,
        service: &mut NetworkService<Clients>,
        module: impl Module<Clients>,
    ) -> Result {
        Ok(match self {
            Self::Viewer(_) => service.add_module(module),
            Self::Listener => service.add_module(MessagesOnly(module)),
        }?)
    }
}

/// A module's part of the protocol, without its receivers.
struct MessagesOnly<M>(M);

impl<M: Module<Clients>> Module<Clients> for MessagesOnly<M> {
    fn add_messages(&self, protocol: &mut Protocol) -> std::result::Result<(), ProtocolError> {
        self.0.add_messages(protocol)
    }
}
