//! Why a client does or does not see an entity.

use std::fmt;

use super::ledger::SPAWNING;
use super::{ReplicationServer, Viewpoint};
use crate::replication::{EntityId, Motion, ReplicationError};
use crate::service::ClientId;

/// How one entity stands with one client. It displays as a line for a log or a console.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// As [`sees`](ReplicationServer::sees): whether the client was meant to have it at the last tick.
    pub is_seen: bool,
    /// What decides now. After a change it is ahead of `is_seen`, by a tick or by up to 0.2 s.
    pub reason: SightReason,
    /// Whether the client has acknowledged its latest spawn.
    pub has_arrived: bool,
    /// For how many ticks the budget has kept a record of it back.
    pub waited_ticks: u32,
    /// From the nearest viewpoint to it or its topmost ancestor, if there are both.
    pub distance_m: Option<f32>,
}

/// What decides whether a client sees an entity. Of those that hold, it is the first in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SightReason {
    /// No: they are in different rooms.
    OtherRoom,
    /// No: its prefab is optional, and the client's build lacks it.
    LacksPrefab,
    /// No: the client owns it, and shows a predicted spawn of its own in its place.
    Withheld,
    /// Yes: the client owns it.
    Owner,
    /// Yes: the game [showed](ReplicationServer::set_visibility) it to the client.
    Shown,
    /// No: the game hid it from the client.
    Hidden,
    /// No: its relevance is [`Private`](crate::replication::Relevance::Private).
    Private,
    /// No: it needs a viewpoint, and the client has none.
    NoViewpoint,
    /// No: it is beyond the radius of every viewpoint.
    TooFar,
    /// No: it is within a viewpoint's radius, but outside its frustum.
    OutsideFrustum,
    /// No: the game's [rule](ReplicationServer::set_rule) hides it.
    Rule,
    /// Yes: its relevance is [`Always`](crate::replication::Relevance::Always).
    AlwaysRelevant,
    /// Yes: it has no pose, and so is near to everyone.
    NoPose,
    /// Yes: a viewpoint covers it.
    InView,
}

impl SightReason {
    /// Whether it is a reason to see the entity.
    #[inline]
    pub const fn shows(self) -> bool {
        matches!(
            self,
            Self::Owner | Self::Shown | Self::AlwaysRelevant | Self::NoPose | Self::InView
        )
    }
}

impl ReplicationServer {
    /// Why the client does or does not see the entity, by the same code that decides it.
    pub fn explain(
        &self,
        client: ClientId,
        entity: EntityId,
    ) -> Result<Explanation, ReplicationError> {
        let (world, observer) = (&self.world, self.observer(client)?);
        let (handle, interest, ledger) =
            (world.find(entity)?, &observer.interest, &observer.ledger);
        let (is_seen, root) =
            (ledger.holds(handle), &world.movers[world.presences[handle].root as usize]);
        let reaches = |viewpoint: &Viewpoint| viewpoint.reaches(root.position);
        // A tick has no use for telling these apart.
        let reason = match interest.reason(client, world, handle, is_seen) {
            SightReason::TooFar if interest.viewpoints.is_empty() => SightReason::NoViewpoint,
            SightReason::TooFar if interest.viewpoints.iter().any(reaches) => {
                SightReason::OutsideFrustum
            }
            reason => reason,
        };
        let has_distance = root.motion != Motion::None && !interest.viewpoints.is_empty();
        Ok(Explanation {
            is_seen,
            reason,
            has_arrived: is_seen && ledger.entries[handle].flags & SPAWNING == 0,
            waited_ticks: ledger.waited_ticks(handle, world.tick).into(),
            distance_m: has_distance.then(|| interest.distance_m(root.position)),
        })
    }
}

impl fmt::Display for SightReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::OtherRoom => "it is in another room",
            Self::LacksPrefab => "the client's build lacks its prefab",
            Self::Withheld => "the client shows its own prediction of it",
            Self::Owner => "the client owns it",
            Self::Shown => "the game showed it to the client",
            Self::Hidden => "the game hid it from the client",
            Self::Private => "it is private",
            Self::NoViewpoint => "the client has no viewpoint",
            Self::TooFar => "it is beyond every viewpoint's radius",
            Self::OutsideFrustum => "it is outside the frustum",
            Self::Rule => "the game's rule hides it",
            Self::AlwaysRelevant => "it is always relevant",
            Self::NoPose => "it has no pose, and so is near to everyone",
            Self::InView => "a viewpoint covers it",
        })
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match (self.is_seen, self.reason.shows()) {
            (true, true) if self.has_arrived => "seen",
            (true, true) => "on its way",
            (false, true) => "about to be sent",
            (true, false) => "about to be despawned",
            (false, false) => "not seen",
        };
        write!(formatter, "{verdict}, because {}", self.reason)?;
        if let Some(metres) = self.distance_m {
            write!(formatter, "; it is {metres:.1} m away")?;
        }
        match self.waited_ticks {
            0 => Ok(()),
            ticks => write!(formatter, "; the budget has kept it back for {ticks} ticks"),
        }
    }
}
