use crate::replication::{EntityId, Pose, Replicated, ReplicationError, ReplicationServer};

/// Something that lies in the world or is carried, such as a weapon. Its holder is its parent.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[replicated(library_id = 15)]
#[non_exhaustive]
pub struct Item {
    /// The game's number for what it is.
    pub kind: u16,
    /// Whether it is in its holder's hands, and not stowed.
    pub is_equipped: bool,
    /// Its rounds or charges. Only its holder's player is told.
    #[replicated(owner_only)]
    pub count: u16,
}

const NO_ITEM: ReplicationError = ReplicationError::Invalid("the entity is not an item");

impl Item {
    /// An item that is not equipped.
    pub const fn new(kind: u16, count: u16) -> Self {
        Self { kind, is_equipped: false, count }
    }

    /// Hands an item to a holder and to the holder's owner, stowed, at a pose in the holder's space.
    ///
    /// It ends with its holder, unless it is [put down](Self::put_down) first.
    pub fn give(
        world: &mut ReplicationServer,
        item: EntityId,
        holder: EntityId,
        pose: Pose,
    ) -> Result<(), ReplicationError> {
        Self::transfer(world, item, Some(holder), pose)
    }

    /// Leaves an item in the world, with no holder and no owner.
    pub fn put_down(
        world: &mut ReplicationServer,
        item: EntityId,
        pose: Pose,
    ) -> Result<(), ReplicationError> {
        Self::transfer(world, item, None, pose)
    }

    /// Puts an item in its holder's hands, and stows what was there.
    pub fn equip(world: &mut ReplicationServer, item: EntityId) -> Result<(), ReplicationError> {
        let state: Self = world.get(item).ok_or(NO_ITEM)?;
        let holder =
            world.parent(item).ok_or(ReplicationError::Invalid("nobody holds the item"))?;
        while let Some((other, held)) = Self::equipped(world, holder) {
            world.set(other, &Self { is_equipped: false, ..held })?;
        }
        world.set(item, &Self { is_equipped: true, ..state })
    }

    /// What a holder carries.
    pub fn held_by(
        world: &ReplicationServer,
        holder: EntityId,
    ) -> impl Iterator<Item = (EntityId, Self)> {
        world.children(holder).filter_map(|child| Some((child, world.get(child)?)))
    }

    /// What a holder has in its hands.
    pub fn equipped(world: &ReplicationServer, holder: EntityId) -> Option<(EntityId, Self)> {
        Self::held_by(world, holder).find(|(_, item)| item.is_equipped)
    }

    fn transfer(
        world: &mut ReplicationServer,
        item: EntityId,
        holder: Option<EntityId>,
        pose: Pose,
    ) -> Result<(), ReplicationError> {
        let state: Self = world.get(item).ok_or(NO_ITEM)?;
        let before = world.pose(item).ok_or(ReplicationError::NoMotion(item))?;
        world.set_pose(item, pose)?;
        world
            .set_parent(item, holder)
            .or_else(|error| world.set_pose(item, before).and(Err(error)))?;
        world.set_owner(item, holder.and_then(|holder| world.owner(holder)))?;
        world.set(item, &Self { is_equipped: false, ..state })
    }
}
