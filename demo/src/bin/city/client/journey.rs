//! A client that changes its socket, goes away and comes back, or is sent on to another server.

use std::time::Duration;

use netcore::{Instant, Party, Tick};

use super::Client;
use crate::Result;
use crate::cli::seconds;
use crate::console::remark;
use crate::transports::Destination;

const REDIAL_INTERVAL: Duration = Duration::from_secs(1);

/// Lasts until the display shows what the server has sent since the client came back.
pub(super) struct Absence {
    /// Of the entities that were shown when it began.
    ids: Vec<u32>,
    /// The server's tick when the client could hear it again.
    back_at: Option<Tick>,
    redial_at: Instant,
}

impl Client {
    /// A command is about what the client shows, and one absence is reported before the next begins.
    pub(crate) fn takes_commands(&mut self) -> bool {
        let is_complete = self.show.is_some_and(|show| self.modes.get(show.mode).is_complete());
        is_complete && self.ticks_shown > 0 && self.absence.is_none()
    }

    pub(crate) fn obey(&mut self, line: &str) -> Result {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => return Ok(()),
            ["move"] => self.service.resume_over(self.transport.connect(&self.address)?)?,
            ["move", to] => {
                let Destination { transport, address } = to.parse()?;
                let transport = transport.unwrap_or(self.transport);
                self.service.resume_over(transport.connect(&address)?)?;
                (self.transport, self.address) = (transport, address);
            }
            ["freeze", time] => std::thread::sleep(seconds(time)?),
            _ => return Err("the commands are `move [ADDRESS]` and `freeze S`".into()),
        }
        self.begin_absence();
        Ok(())
    }

    /// A client of the server that this one was sent on to, if it was.
    pub(crate) fn follow_redirect(&self) -> Result<Option<Self>> {
        let Some(redirect) = self.service.redirection() else { return Ok(None) };
        remark(&format!("sent on to {}", redirect.address));
        let Destination { transport, address } = redirect.address.parse()?;
        let (transport, config) =
            (transport.unwrap_or(self.transport), redirect.apply_to(self.config.clone()));
        Self::start(transport, &address, self.display, self.role, config).map(Some)
    }

    pub(super) fn begin_absence(&mut self) {
        let ids = self.frame.rows.iter().map(|row| row.id);
        let redial_at = self.service.now();
        self.absence.get_or_insert_with(|| Absence {
            ids: ids.collect(),
            back_at: None,
            redial_at,
        });
    }

    pub(super) fn follow_absence(&mut self, now: Instant) {
        let Some(absence) = &mut self.absence else { return };
        if self.service.needs_transport() && now >= absence.redial_at {
            absence.redial_at = now + REDIAL_INTERVAL;
            // A failure is tried again, until the grace period ends the session.
            if let Ok(transport) = self.transport.connect(&self.address) {
                self.service.resume_over(transport).ok();
            }
        }
        let is_present = self.service.is_suspended(Party::Server) == Some(false);
        absence.back_at = absence.back_at.or(self.service.tick()).filter(|_| is_present);
        let shown = self.show.map(|show| show.first_tick + self.ticks_shown);
        let is_later = |tick: Option<Tick>| {
            tick.zip(absence.back_at).is_some_and(|(tick, back_at)| tick.since(back_at) > 1)
        };
        if let Some(id) = self.service.client_id()
            && is_later(shown)
            && is_later(self.service.last_received_tick())
        {
            let kept = absence.ids.iter().filter(|&&id| self.frame.row(id).is_some()).count();
            remark(&format!("back as {id}, with {kept} of its {} entities", absence.ids.len()));
            self.absence = None;
        }
    }
}
