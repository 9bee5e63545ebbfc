//! The parts of a shooter, each usable alone. The game chooses the prefabs and the rules.
//!
//! | part | simulated by | others see it |
//! | --- | --- | --- |
//! | [`Player`], [`Item`] | the server | as it changes |
//! | [`Abilities`], [`Projectile`] | the server, and ahead of it the owner | interpolated |
//! | [`Grenades`] | the server | interpolated, as the thrower does |
//! | [`Effects`] | nobody: each client plays them | when their display gets there |
//! | [`Ragdoll`] | each client's own physics | from the same blow |
//! | [`Spectator`] | the server, and ahead of it the owner | never |
//!
//! ```
//! use netcore::character::shooter::{Abilities, Ability};
//!
//! // A rifle that takes 6 ticks, and a rocket that takes 20 and then cools down for 60.
//! const WEAPONS: [Ability; 2] = [Ability::timed(6, 0), Ability::timed(20, 60)];
//!
//! let mut abilities = Abilities::default();
//! assert_eq!(abilities.advance(&WEAPONS, [false, true]).began, Some(1));
//! assert_eq!(abilities.advance(&WEAPONS, [true, false]).began, None);
//! ```

mod abilities;
mod effects;
mod grenade;
mod item;
mod player;
mod projectile;
mod ragdoll;
mod spectator;

pub use abilities::{Abilities, Ability, Transition};
pub use effects::{Effect, EffectFired, EffectStats, Effects, Place, Playing, Pool};
pub use grenade::{Ballistics, Blast, Grenade, Grenades, Surface};
pub use item::Item;
pub use player::{Player, PlayerName};
pub use projectile::Projectile;
pub use ragdoll::Ragdoll;
pub use spectator::Spectator;

use crate::replication::{Registry, SchemaError};

/// Adds the components of every part, and [those of a character](super::register).
pub fn register(registry: &mut Registry) -> Result<&mut Registry, SchemaError> {
    super::register(registry)?.add::<Player>()?.add::<PlayerName>()?.add::<Abilities>()?;
    registry.add::<Item>()?.add::<Grenade>()?.add::<Projectile>()?;
    registry.add::<Ragdoll>()?.add::<Spectator>()
}
