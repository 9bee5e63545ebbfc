//! Ownership and parentage travel as components, so that they change in step with the others.

use crate::replication::{EntityId, Replicated};
use crate::service::ClientId;

#[derive(Replicated, Clone, Copy, Debug, PartialEq, Eq)]
#[replicated(library_id = 0)]
pub(in crate::replication) struct Owner {
    pub(in crate::replication) client: ClientId,
    pub(in crate::replication) is_player: bool,
}

#[derive(Replicated, Clone, Copy, Debug, PartialEq, Eq)]
#[replicated(library_id = 1)]
pub(in crate::replication) struct Parent {
    pub(in crate::replication) entity: Option<EntityId>,
}
