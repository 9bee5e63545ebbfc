//! What lets a world outlive its workers.
//!
//! Workers save at their own times while entities pass between them, so one entity can be in several
//! checkpoints, or in none. The [`ledger`] closes both gaps. A giver keeps what it hands over until
//! the taker has saved it, and the taker keeps a receipt until the giver's checkpoint has no copy.
//! Then the highest epoch that any copy or receipt shows says whether a dead worker had the entity.

pub(super) mod checkpoint;
pub(super) mod ledger;
pub(super) mod recovery;
pub(super) mod saver;
