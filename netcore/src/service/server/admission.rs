//! Decides whether a client that has keys may play.

use super::Server;
use super::guest::{Guest, Phase};
use crate::connection::{DisconnectReason, Pass, Rejection, Ticket};
use crate::service::catalog::Catalog;
use crate::service::control::{Control, Join, OUT_OF_TURN, Resumption, Welcome};
use crate::service::shared::Shared;
use crate::service::{Admission, ClientId, Event, SecondLogin, ServerConfig, UnknownClient};
use crate::wire::DecodeError;

impl Server {
    pub(super) fn take_control(
        &mut self,
        id: ClientId,
        control: Control<'_>,
        shared: &mut Shared,
    ) -> Result<(), DecodeError> {
        let Some(guest) = self.guests.get_mut(id) else { return Ok(()) };
        let verdict = match (control, &guest.phase) {
            (_, Phase::Leaving(_)) => return Ok(()),
            (Control::Join(join), Phase::AwaitingJoin) => {
                let verdict = guest.check_join(&join, &self.config, shared);
                if verdict.is_ok() && join.fingerprint != self.fingerprint {
                    let ours = Control::Catalog(Catalog::of(&shared.protocol));
                    guest.endpoint.connection.send_control(&ours.to_record());
                    guest.phase = Phase::AwaitingCatalog;
                    return Ok(());
                }
                verdict
            }
            (Control::Catalog(clients), Phase::AwaitingCatalog) => {
                guest.endpoint.learn_catalog(&shared.protocol, &clients);
                let difference = Catalog::of(&shared.protocol).first_difference(&clients);
                difference.map_or(Ok(()), |text| Err(Rejection::Schema(text)))
            }
            (Control::Ready, Phase::Welcomed | Phase::Unannounced | Phase::Connected) => {
                guest.confirm_welcome(shared);
                return Ok(());
            }
            _ => return Err(OUT_OF_TURN),
        };
        let verdict = verdict.and_then(|()| self.check_place(id));
        let Some(guest) = self.guests.get_mut(id) else { return Ok(()) };
        match (verdict, self.config.admission) {
            (Err(rejection), _) => guest.dismiss(DisconnectReason::Rejected(rejection), shared),
            (Ok(()), Admission::Automatic) => self.welcome(id, shared),
            (Ok(()), Admission::Manual) => {
                (guest.phase, guest.game_was_asked) = (Phase::AwaitingDecision, true);
                shared.inbox.push_event(Event::JoinRequested(id));
            }
        }
        Ok(())
    }

    /// Carries out the game's answer to a join request: a refusal's text, or `None` to accept.
    pub(in crate::service) fn decide(
        &mut self,
        id: ClientId,
        refusal: Option<&str>,
        shared: &mut Shared,
    ) -> Result<(), UnknownClient> {
        let guest = self.guests.get_mut(id).filter(|guest| guest.phase == Phase::AwaitingDecision);
        let guest = guest.ok_or(UnknownClient(id))?;
        match refusal {
            None => self.welcome(id, shared),
            Some(text) => {
                guest.game_was_asked = false;
                guest.dismiss(DisconnectReason::Rejected(Rejection::Game(text.to_owned())), shared);
            }
        }
        Ok(())
    }

    fn check_place(&self, id: ClientId) -> Result<(), Rejection> {
        let newcomer = self.guests.get(id).expect("the one who joins is a guest");
        if !self.is_admitting && !newcomer.info.is_local {
            return Err(Rejection::NotAdmitting);
        }
        let holders = || self.guests.iter().filter(|guest| guest.holds_a_place());
        let same_account = || holders().filter(|guest| guest.shares_account(newcomer.account()));
        // One who is playing gives way; others that are only waiting do not, or their number has no end.
        let yielding = match self.config.second_login {
            // A player whose game crashed must not be locked out by its own grace period.
            SecondLogin::Reject if same_account().any(|guest| !guest.is_suspended()) => {
                return Err(Rejection::AlreadyLoggedIn);
            }
            SecondLogin::Replace | SecondLogin::Reject => same_account().take(1).count(),
            SecondLogin::Allow => 0,
        };
        let has_room =
            newcomer.info.is_local || holders().count() - yielding < self.config.max_clients;
        has_room.then_some(()).ok_or(Rejection::Full)
    }

    fn welcome(&mut self, id: ClientId, shared: &mut Shared) {
        let Some(guest) = self.guests.get_mut(id) else { return };
        let (tick_rate, first_tick) = (self.config.tick_rate, self.schedule.tick());
        let clock = self.schedule.time(shared.now).to_256ths_since(first_tick);
        let (features, secret) = (guest.endpoint.features, shared.entropy.array());
        guest.papers.pass = Some(Pass::new(id.get(), secret));
        let resumption = Some(Resumption { secret, grace_period: self.config.grace_period });
        let welcome = Welcome { client: id, features, tick_rate, first_tick, clock, resumption };
        guest.endpoint.connection.send_control(&Control::Welcome(welcome).to_record());
        guest.endpoint.connection.admit(tick_rate);
        (guest.phase, guest.first_tick) = (Phase::Welcomed, Some(first_tick));

        let account = guest.account().filter(|_| self.config.second_login != SecondLogin::Allow);
        for other in self.guests.iter_mut() {
            if other.id != id && other.holds_a_place() && other.shares_account(account) {
                other.dismiss(DisconnectReason::LoggedInElsewhere, shared);
            }
        }
    }
}

impl Guest {
    fn check_join(
        &mut self,
        join: &Join<'_>,
        config: &ServerConfig,
        shared: &Shared,
    ) -> Result<(), Rejection> {
        let server = shared.protocol.version();
        if join.version != server {
            return Err(Rejection::Version { server });
        }
        if let Some(policy) = &config.tickets
            && !(self.info.is_local && join.ticket.is_empty())
        {
            let unix_time = policy.unix_time_at_origin.saturating_add(shared.now.since_origin());
            let ticket = Ticket::open(join.ticket, &policy.keys, unix_time);
            self.info.ticket = Some(ticket.map_err(Rejection::Ticket)?);
        }
        self.info.join_data = join.join_data.to_vec();
        self.endpoint.features = join.features & u64::from(config.features);
        Ok(())
    }

    fn shares_account(&self, account: Option<u64>) -> bool {
        account.is_some() && self.account() == account
    }

    /// Counts a welcomed client as connected, now that it has shown that it knows.
    #[inline]
    pub(super) fn confirm_welcome(&mut self, shared: &mut Shared) {
        if matches!(self.phase, Phase::Welcomed) {
            self.phase = Phase::Unannounced;
            tracing::info!(client = self.id.get(), peer = %self.info.peer, "a client connected");
            shared.inbox.push_event(Event::ClientConnected(self.id));
        }
    }
}
