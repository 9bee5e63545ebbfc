//! What a server's operator can tell it.

use std::time::Duration;

use netcore::service::Redirect;

use super::Server;
use crate::Result;
use crate::bots::audience;
use crate::cli::seconds;
use crate::console::remark;
use crate::transports::Destination;

const DRAIN_WITHIN: Duration = Duration::from_secs(60);
const DRAINED: &str = "it was drained";

impl Server {
    pub(crate) fn obey(&mut self, line: &str) -> Result {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => Ok(()),
            ["drain"] => self.drain(DRAIN_WITHIN),
            ["drain", within] => self.drain(seconds(within)?),
            ["admit"] => self.admit(),
            ["redirect", to] => self.redirect(&to.parse()?),
            _ => Err("the commands are `drain [S]`, `admit` and `redirect ADDRESS`".into()),
        }
    }

    /// A drain waits for every client, and bots never leave by themselves.
    pub(super) fn dismiss_bots_once_drained(&mut self) {
        if !self.service.is_admitting() && audience(&self.service).next().is_none() {
            for bot in self.service.clients().collect::<Vec<_>>() {
                self.service.kick(bot, DRAINED).ok();
            }
        }
    }

    fn drain(&mut self, within: Duration) -> Result {
        self.service.drain(DRAINED, within)?;
        remark(&format!("draining, for at most {within:?}"));
        Ok(())
    }

    fn admit(&mut self) -> Result {
        self.service.set_admitting(true)?;
        remark("admitting");
        Ok(())
    }

    fn redirect(&mut self, to: &Destination) -> Result {
        for client in audience(&self.service).collect::<Vec<_>>() {
            let redirect = Redirect::new(to.to_string()).with_ticket(self.tickets.issue()?);
            self.service.redirect(client, &redirect)?;
            remark(&format!("{client} is sent on to {to}"));
        }
        Ok(())
    }
}
