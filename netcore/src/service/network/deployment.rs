use std::time::Duration;

use super::{Network, running};
use crate::connection::DisconnectReason;
use crate::service::config::check_transport;
use crate::service::control::Control;
use crate::service::server::{Drain, Server};
use crate::service::{
    ClientId, MAX_STATUS_DATA_BYTES, Redirect, RedirectError, ServiceError, UnknownClient,
};
use crate::transport::Transport;

/// Running a server among others.
impl Network {
    /// Sets what a [`StatusQuery`](crate::service::StatusQuery) is told beside the clients and the
    /// version: up to 320 bytes, which anyone can read.
    pub fn set_status_data(&mut self, data: &[u8]) -> Result<(), ServiceError> {
        let server = self.running_server()?;
        if data.len() > MAX_STATUS_DATA_BYTES {
            return Err(ServiceError::InvalidConfig("status data must be at most 320 bytes"));
        }
        data.clone_into(&mut server.noticeboard.data);
        Ok(())
    }

    /// Opens or closes the server to newcomers. Opening it calls a [drain](Self::drain) off.
    ///
    /// A closed server rejects them with [`NotAdmitting`](crate::connection::Rejection::NotAdmitting).
    /// Its clients stay, and can still resume.
    pub fn set_admitting(&mut self, admitting: bool) -> Result<(), ServiceError> {
        let server = self.running_server()?;
        server.is_admitting = admitting;
        server.drain.take_if(|_| admitting);
        Ok(())
    }

    /// Whether a server is running, and is open to newcomers.
    pub fn is_admitting(&self) -> bool {
        self.server.as_ref().is_some_and(|server| server.is_admitting && !server.stopping)
    }

    /// Closes the server to newcomers, and [stops](Self::stop) it with this text when its last
    /// client has gone, or at the latest after `within`. A host does not wait for its own client.
    pub fn drain(&mut self, text: &str, within: Duration) -> Result<(), ServiceError> {
        let deadline = self.shared.now + within;
        let server = self.running_server()?;
        server.is_admitting = false;
        server.drain = Some(Drain { text: text.to_owned(), deadline });
        Ok(())
    }

    /// Sends a client on to another server. It gets the reliable messages sent so far, and then
    /// both sides see it disconnect with [`Redirected`](DisconnectReason::Redirected).
    pub fn redirect(&mut self, client: ClientId, to: &Redirect) -> Result<(), RedirectError> {
        let guest = self.server.as_mut().and_then(|server| server.guests.get_mut(client));
        let guest = guest.filter(|guest| guest.is_connected()).ok_or(UnknownClient(client))?;
        if !to.fits() {
            return Err(RedirectError::TooLarge);
        }
        guest.endpoint.connection.send_control(&Control::Redirect(to.clone()).to_record());
        guest.dismiss(DisconnectReason::Redirected, &mut self.shared);
        Ok(())
    }

    /// Where the server has sent this side's client. The game connects there itself, since only it
    /// can make a transport. A new start clears it.
    pub fn redirection(&self) -> Option<&Redirect> {
        self.shared.redirection.as_ref()
    }

    fn running_server(&mut self) -> Result<&mut Server, ServiceError> {
        running(&mut self.server).ok_or(ServiceError::NoServer)
    }
}

/// Resuming a client's session.
impl Network {
    /// Carries the session on over a new transport to the same server, which may be of another kind.
    ///
    /// The client is [suspended](crate::Event::Suspended) until the server answers there. It needs
    /// no call for a change of address under the same transport.
    pub fn resume_over(&mut self, transport: impl Transport) -> Result<(), ServiceError> {
        check_transport(transport.description())?;
        let client = self.client.as_mut().ok_or(ServiceError::NoSession)?;
        client.resume_over(Box::new(transport), &mut self.shared)
    }

    /// Whether this side's client is suspended and its transport has closed, so that only
    /// [`resume_over`](Self::resume_over) can bring it back.
    pub fn needs_transport(&self) -> bool {
        self.client.as_ref().is_some_and(|client| client.needs_transport())
    }
}
