#nullable enable
using System;

namespace Netcore
{
    /// <summary>Reads entities' components.</summary>
    public abstract unsafe class ComponentReader
    {
        private protected ComponentReader(NetworkService service) => Service = service;

        internal NetworkService Service { get; }

        internal ServiceHandle Handle => Service.Handle;

        /// <summary>An entity's component. It throws if there is none.</summary>
        public T Get<T>(EntityId entity) where T : unmanaged
        {
            T value;
            Read(&entity, 1, &value, null);
            return value;
        }

        /// <summary>An entity's component, or false if there is none.</summary>
        public bool TryGet<T>(EntityId entity, out T value) where T : unmanaged
        {
            T found;
            bool has;
            Read(&entity, 1, &found, &has);
            value = found;
            return has;
        }

        /// <summary>
        /// A component of each entity, into the start of <paramref name="values"/>. One that is missing reads as zero, and
        /// throws unless there is a <paramref name="found"/> to say so.
        /// </summary>
        public void Get<T>(Batch<EntityId> entities, T[] values, bool[]? found = null) where T : unmanaged
        {
            fixed (EntityId* ids = entities.Items)
            fixed (T* first = Native.Covering(values, entities.Count, nameof(values)))
            fixed (bool* flags = found == null ? null : Native.Covering(found, entities.Count, nameof(found)))
            {
                Read(ids, entities.Count, first, flags);
            }
        }

        private protected abstract Status Fetch(uint id, ulong* entities, nuint count, void* values, nuint size, byte* found);

        private void Read<T>(EntityId* entities, int count, T* values, bool* found) where T : unmanaged
        {
            WireType type = Service.Components.Of<T>();
            for (int index = 0; index < count; index++)
            {
                values[index] = default;
            }
            Status status = Fetch(type.Id, (ulong*)entities, (nuint)count, values, type.Size, (byte*)found);
            type.Import(values, count);
            GC.KeepAlive(this);
            status.Check();
        }
    }
}
