#nullable enable
using System;

namespace Netcore
{
    /// <summary>An entity that has come or gone.</summary>
    public readonly struct EntityEvent
    {
        internal EntityEvent(EntityId entity, ushort prefab, ulong? placement = null) => (Entity, Prefab, Placement) = (entity, prefab, placement);

        /// <summary>The entity.</summary>
        public EntityId Entity { get; }

        /// <summary>Its kind, if it has come.</summary>
        public ushort Prefab { get; }

        /// <summary>The level's number for it, if the level already has the object: bind that, and build none.</summary>
        public ulong? Placement { get; }
    }

    /// <summary>A component of an entity.</summary>
    public readonly struct ComponentEvent
    {
        private readonly Catalog components;

        internal ComponentEvent(Catalog components, EntityId entity, uint id) => (this.components, Entity, ComponentId) = (components, entity, (int)id);

        /// <summary>The entity.</summary>
        public EntityId Entity { get; }

        /// <summary>The component's id.</summary>
        public int ComponentId { get; }

        /// <summary>Whether it is this component.</summary>
        public bool Is<T>() where T : unmanaged => components.Of<T>().Id == ComponentId;
    }

    // These are raised by an update, in the order in which the display reached them.
    public sealed unsafe partial class ReplicationClient
    {
        private readonly Handlers<EntityId> messages = new Handlers<EntityId>();
        private readonly EventQueue<NcDisplayEvent> events;

        /// <summary>The client is in this room, and every entity of its old one is despawned.</summary>
        public event Action<uint>? RoomEntered;

        /// <summary>It has all that there was when it entered the room.</summary>
        public event Action? Completed;

        /// <summary>An entity has come, with its components, its owner and its parent.</summary>
        public event Action<EntityEvent>? Spawned;

        /// <summary>An entity has ended, or left the client's interest.</summary>
        public event Action<EntityEvent>? Despawned;

        /// <summary>An entity that was already there has a new component.</summary>
        public event Action<ComponentEvent>? ComponentAdded;

        /// <summary>A component has a new value.</summary>
        public event Action<ComponentEvent>? ComponentChanged;

        /// <summary>An entity no longer has a component.</summary>
        public event Action<ComponentEvent>? ComponentRemoved;

        /// <summary>An entity has a new owner, or none.</summary>
        public event Action<EntityId, ClientId>? OwnerChanged;

        /// <summary>An entity was attached to another, or freed.</summary>
        public event Action<EntityId>? ParentChanged;

        /// <summary>The server did not take a proposed pose.</summary>
        public event Action<EntityId>? PoseRefused;

        /// <summary>The server did not take a proposed component.</summary>
        public event Action<ComponentEvent>? ComponentRefused;

        /// <summary>Handles a type of message that the server emits on entities, until the result is disposed.</summary>
        public IDisposable OnEmitted<T>(Action<T, EntityId> handler) where T : unmanaged => messages.Add(Service.Messages.Of<T>(), handler);

        internal void RequireIdle() => events.RequireIdle();

        internal void RaiseEvents() => events.Raise(Handle, static (handle, items, capacity, count) => Native.nc_display_events(handle, items, capacity, count));

        private void Raise(NcDisplayEvent next)
        {
            var entity = new EntityEvent(next.Entity, (ushort)next.Id, next.IsPlaced ? next.Placement : null);
            var component = new ComponentEvent(Service.Components, next.Entity, next.Id);
            switch (next.Kind)
            {
                case NcDisplayEventKind.RoomEntered: RoomEntered?.Invoke(next.Id); break;
                case NcDisplayEventKind.Complete: Completed?.Invoke(); break;
                case NcDisplayEventKind.Spawned: Spawned?.Invoke(entity); break;
                case NcDisplayEventKind.Despawned: Despawned?.Invoke(entity); break;
                case NcDisplayEventKind.ComponentAdded: ComponentAdded?.Invoke(component); break;
                case NcDisplayEventKind.ComponentChanged: ComponentChanged?.Invoke(component); break;
                case NcDisplayEventKind.ComponentRemoved: ComponentRemoved?.Invoke(component); break;
                case NcDisplayEventKind.OwnerChanged: OwnerChanged?.Invoke(next.Entity, next.Owner); break;
                case NcDisplayEventKind.ParentChanged: ParentChanged?.Invoke(next.Entity); break;
                case NcDisplayEventKind.Message: messages.Run(next.Id, next.Value, next.Entity); break;
                case NcDisplayEventKind.PoseRefused: PoseRefused?.Invoke(next.Entity); break;
                case NcDisplayEventKind.ComponentRefused: ComponentRefused?.Invoke(component); break;
            }
        }
    }
}
