//! Keeps netcore's copy of the server's entities equal to Bevy's.

mod adopt;
mod mirror;

use bevy_app::App;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use netcore::replication::{EntityId, Replicated, Strategy};

/// Tells netcore what Bevy has removed.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Prune;

/// Tells netcore what Bevy has added and changed.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mirror;

/// Tells Bevy what a step, or an owner's leaving, has done.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Adopt;

/// Settles which entities there are, before anything looks at their components.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Entities;

/// The ids of the originals, which outlast their Bevy entities until the next pruning.
#[derive(Resource, Default)]
struct Ids(EntityHashMap<EntityId>);

pub(crate) fn add_to(app: &mut App) {
    app.init_resource::<Ids>();
    app.add_systems(
        Prune,
        (mirror::end_entities.in_set(Entities), mirror::end_relations.after(Entities)),
    );
    app.add_systems(Mirror, mirror::spawn_entities.in_set(Entities));
    app.add_systems(Mirror, (mirror::set_relations, mirror::set_poses).chain().after(Entities));
    app.add_systems(Adopt, adopt::drop_ended.in_set(Entities));
}

pub(crate) fn add_component<T>(app: &mut App)
where
    T: Replicated + Component<Mutability = Mutable> + PartialEq,
{
    app.add_systems(Prune, mirror::remove_component::<T>.after(Entities));
    app.add_systems(Mirror, mirror::set_component::<T>.after(Entities));
    if T::STRATEGY == Strategy::Predicted {
        app.add_systems(Adopt, adopt::take_predicted::<T>.after(Entities));
    }
}
