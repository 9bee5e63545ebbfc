//! A naia world without entities.

use naia_shared::{
    ComponentFieldUpdate, ComponentKind, ComponentKinds, ComponentUpdate,
    EntityAndGlobalEntityConverter as Converter, GlobalWorldManagerType as Manager,
    LocalEntityAndGlobalEntityConverter as LocalConverter, ReplicaDynMutWrapper,
    ReplicaDynRefWrapper, ReplicaMutWrapper, ReplicaRefWrapper, Replicate, ReplicatedComponent,
    SerdeErr, WorldMutType, WorldRefType,
};

/// The world to give a `Server<()>` or `Client<()>` that only passes messages. It keeps nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct EmptyWorld;

/// Writes methods that ignore their arguments and return an empty value.
macro_rules! ignore {
    ($(fn $name:ident $(<$component:ident>)? ($($argument:ty),*) $(-> $output:ty)?;)*) => {$(
        fn $name $(<$component: ReplicatedComponent>)? (&mut self, $(_: $argument),*) $(-> $output)? {
            Default::default()
        }
    )*};
}

impl WorldRefType<()> for EmptyWorld {
    fn has_entity(&self, _: &()) -> bool {
        false
    }

    fn entities(&self) -> Vec<()> {
        Vec::new()
    }

    fn has_component<R: ReplicatedComponent>(&self, _: &()) -> bool {
        false
    }

    fn has_component_of_kind(&self, _: &(), _: &ComponentKind) -> bool {
        false
    }

    fn component<R: ReplicatedComponent>(&self, _: &()) -> Option<ReplicaRefWrapper<'_, R>> {
        None
    }

    fn component_of_kind(&self, _: &(), _: &ComponentKind) -> Option<ReplicaDynRefWrapper<'_>> {
        None
    }
}

impl WorldMutType<()> for EmptyWorld {
    ignore! {
        fn spawn_entity();
        fn local_duplicate_entity(&());
        fn local_duplicate_components(&(), &());
        fn despawn_entity(&());
        fn component_kinds(&()) -> Vec<ComponentKind>;
        fn component_mut<R>(&()) -> Option<ReplicaMutWrapper<'_, R>>;
        fn component_mut_of_kind(&(), &ComponentKind) -> Option<ReplicaDynMutWrapper<'_>>;
        fn mirror_entities(&(), &());
        fn mirror_components(&(), &(), &ComponentKind);
        fn insert_component<R>(&(), R);
        fn insert_boxed_component(&(), Box<dyn Replicate>);
        fn remove_component<R>(&()) -> Option<R>;
        fn remove_component_of_kind(&(), &ComponentKind) -> Option<Box<dyn Replicate>>;
        fn entity_publish(&ComponentKinds, &dyn Converter<()>, &dyn Manager, &());
        fn component_publish(&ComponentKinds, &dyn Converter<()>, &dyn Manager, &(), &ComponentKind);
        fn entity_unpublish(&());
        fn component_unpublish(&(), &ComponentKind);
        fn entity_enable_delegation(&ComponentKinds, &dyn Converter<()>, &dyn Manager, &());
        fn component_enable_delegation(
            &ComponentKinds, &dyn Converter<()>, &dyn Manager, &(), &ComponentKind
        );
        fn entity_disable_delegation(&());
        fn component_disable_delegation(&(), &ComponentKind);
    }

    fn component_apply_update(
        &mut self,
        _: &dyn LocalConverter,
        _: &(),
        _: &ComponentKind,
        _: ComponentUpdate,
    ) -> Result<(), SerdeErr> {
        Err(SerdeErr)
    }

    fn component_apply_field_update(
        &mut self,
        _: &dyn LocalConverter,
        _: &(),
        _: &ComponentKind,
        _: ComponentFieldUpdate,
    ) -> Result<(), SerdeErr> {
        Err(SerdeErr)
    }
}
