#nullable enable

namespace Netcore
{
    /// <summary>
    /// Reads and changes entities: the server's, or those of a predicted step. Each call has a form for a batch, which is
    /// the faster for many.
    /// </summary>
    public abstract unsafe class EntityStore : ComponentReader
    {
        private protected EntityStore(NetworkService service) : base(service) { }

        /// <summary>Adds or replaces a component. Only the fields whose quantised values have changed are sent.</summary>
        public void Set<T>(EntityId entity, T value) where T : unmanaged
        {
            WireType type = Service.Components.Of<T>();
            Write(type, (ulong*)&entity, 1, type.Export(&value)).Check();
        }

        /// <summary>Adds or replaces a component of each entity.</summary>
        public void Set<T>(Batch<EntityId> entities, T[] values) where T : unmanaged
        {
            WireType type = Service.Components.Of<T>();
            fixed (EntityId* ids = entities.Items)
            fixed (T* first = Native.Covering(values, entities.Count, nameof(values)))
            {
                Write(type, (ulong*)ids, entities.Length, type.Export(first, entities.Count)).Check();
            }
        }

        /// <summary>Removes a component, if the entity has it.</summary>
        public void Remove<T>(EntityId entity) where T : unmanaged => Erase(Service.Components.Of<T>().Id, (ulong*)&entity, 1).Check();

        /// <summary>Removes a component from each entity that has it.</summary>
        public void Remove<T>(Batch<EntityId> entities) where T : unmanaged
        {
            fixed (EntityId* ids = entities.Items)
            {
                Erase(Service.Components.Of<T>().Id, (ulong*)ids, entities.Length).Check();
            }
        }

        /// <summary>Says where an entity is now. With <paramref name="teleport"/>, it is shown nowhere on the way.</summary>
        public void SetPose(EntityId entity, NetPose pose, bool teleport = false)
        {
            var item = new EntityPose(entity, pose);
            Place(&item, 1, teleport).Check();
        }

        /// <summary>Says where entities are now.</summary>
        public void SetPoses(Batch<EntityPose> poses, bool teleport = false)
        {
            fixed (EntityPose* first = poses.Items)
            {
                Place(first, poses.Length, teleport).Check();
            }
        }

        /// <summary>Ends an entity, and all its descendants.</summary>
        public void Despawn(EntityId entity) => End((ulong*)&entity, 1).Check();

        /// <summary>Ends entities.</summary>
        public void Despawn(Batch<EntityId> entities)
        {
            fixed (EntityId* ids = entities.Items)
            {
                End((ulong*)ids, entities.Length).Check();
            }
        }

        private protected abstract Status Write(WireType type, ulong* entities, nuint count, void* values);

        private protected abstract Status Erase(uint component, ulong* entities, nuint count);

        private protected abstract Status Place(EntityPose* poses, nuint count, bool teleport);

        private protected abstract Status End(ulong* entities, nuint count);
    }
}
