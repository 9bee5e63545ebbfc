//! What a gateway shows of entities whose workers have fallen silent.
//!
//! They stand still, and stay. Only when the whole mesh has been well for a while, and still no
//! worker has claimed one, is it known to be lost.

use std::time::Duration;

use super::Gateway;
use crate::mesh::MeshEvent;

const CLAIM_GRACE: Duration = Duration::from_secs(1);

impl Gateway {
    pub(super) fn watch_copies(&mut self) {
        let Self { node, mirror, heard, .. } = self;
        let (roster, tick) = (&node.membership.roster, mirror.tick);
        heard.clear();
        heard.extend(roster.workers().filter(|&worker| node.hears(worker)));
        let is_stuck = |&worker| node.links.session(worker).is_none_or(|session| session.is_stuck);
        let is_calm = node.membership.active_id().is_some()
            && roster.estates().next().is_none()
            && !heard.is_empty()
            && heard.len() == roster.workers().count()
            && !heard.iter().any(is_stuck);
        self.calm_since = is_calm.then(|| self.calm_since.unwrap_or(tick));
        let (grace_ticks, silence_ticks) =
            (node.clock.ticks_in(CLAIM_GRACE), node.clock.ticks_in(node.silence));
        let has_been_calm = self.calm_since.is_some_and(|since| tick.since(since) > grace_ticks);

        for (handle, relayed) in self.relayed.iter_mut().enumerate() {
            let Some(title) = mirror.titles.get(handle) else { continue };
            let is_halted = match title.unclaimed_since.map(|since| tick.since(since)) {
                None => !heard.contains(&title.authority),
                Some(ticks) if has_been_calm && ticks > grace_ticks => {
                    let (entity, owner) =
                        (title.stamp.entity, mirror.world.owner(title.stamp.entity));
                    mirror.drop_copy(handle);
                    mirror.events.push_back(MeshEvent::Lost { entity, owner });
                    continue;
                }
                Some(ticks) => ticks > silence_ticks || relayed.is_halted(),
            };
            mirror.world.relay((handle, relayed), tick, is_halted);
        }
        if has_been_calm {
            self.settle_doubtful_greetings();
        }
    }
}
