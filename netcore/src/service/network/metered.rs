use super::Network;
use crate::connection::DisconnectReason;
use crate::service::Side;
use crate::service::client::Client;
use crate::service::shared::Shared;

impl Network {
    pub(super) fn publish_metrics(&mut self) {
        let Shared { meter, protocol, now, .. } = &mut self.shared;
        if !meter.take_turn(*now) {
            return;
        }
        for guest in self.server.iter_mut().flat_map(|server| server.guests.iter_mut()) {
            let is_connected = guest.is_connected();
            meter.publish(Side::Server, &mut guest.endpoint, protocol, is_connected);
        }
        if let Some(Client { endpoint, session, .. }) = &mut self.client {
            meter.publish(Side::Client, endpoint, protocol, session.is_some());
        }
    }

    pub(super) fn meter_last(&mut self, mut client: Client, reason: &DisconnectReason) -> Client {
        let (shared, reason) = (&self.shared, self.last_end.as_ref().unwrap_or(reason));
        shared.meter.end(Side::Client, &mut client.endpoint, &shared.protocol, reason);
        client
    }
}
