#nullable enable
using System;

namespace Netcore
{
    /// <summary>
    /// A worker or a gateway. In each <see cref="NetworkService.NextTick"/>, which raises its events and its world's, do the
    /// tick's work and call <see cref="ReplicationServer.Send"/>.
    /// </summary>
    public abstract unsafe class MeshNode
    {
        private const int EventsAtOnce = 256;

        private readonly Buffer<MeshEvent> events = new Buffer<MeshEvent>();
        private Batch<MeshEvent> waiting;
        private int next;

        private protected MeshNode(NetworkService service) => (Service, World) = (service, new ReplicationServer(service));

        /// <summary>Something has happened in the mesh. Its kind says which of its fields count.</summary>
        public event Action<MeshEvent>? Happened;

        /// <summary>A worker's entities and ghosts, or a gateway's copy of them all. Changing a copy throws.</summary>
        public ReplicationServer World { get; }

        /// <summary>Its state, and what it has done so far. If the node has given up, this throws the reason.</summary>
        public NodeInfo Info
        {
            get
            {
                NodeInfo info;
                Native.nc_mesh_info(Service.Handle, &info, (nuint)sizeof(NodeInfo)).Check();
                return info;
            }
        }

        private protected NetworkService Service { get; }

        /// <summary>Who and where an entity is, or null if it is not in this node's world.</summary>
        public EntityIdentity? Identify(EntityId entity)
        {
            EntityIdentity identity;
            Native.nc_mesh_identities(Service.Handle, (ulong*)&entity, 1, &identity).Check();
            return identity.Entity.Value == 0 ? (EntityIdentity?)null : identity;
        }

        /// <summary>Calls on an entity's authority, whose <see cref="ReplicationServer.OnCall"/> gets it at most once.</summary>
        public void Call<T>(EntityId entity, T message) where T : unmanaged
        {
            WireType type = Service.Messages.Of<T>();
            Native.nc_mesh_call(Service.Handle, entity.Value, type.Id, type.Export(&message), type.Size).Check();
        }

        /// <summary>Raises one event. Those after a handler that throws wait for the next tick.</summary>
        internal bool Poll()
        {
            if (next == waiting.Count)
            {
                events.Reserve(EventsAtOnce);
                waiting = events.Fill(Service.Handle, static (handle, items, capacity, count) => Native.nc_mesh_poll(handle, items, capacity, count));
                next = 0;
            }
            if (waiting.Count == 0)
            {
                return false;
            }
            MeshEvent happened = waiting[next++];
            Happened?.Invoke(happened);
            return true;
        }
    }

    /// <summary>Holds clients, and serves them from its copy of the workers' entities.</summary>
    public sealed unsafe class MeshGateway : MeshNode
    {
        internal MeshGateway(NetworkService service) : base(service) { }

        /// <summary>Keeps a copy of only these regions, or with null of all. It always has what a client owns.</summary>
        public void Watch(uint[]? regions)
        {
            uint none = 0;
            fixed (uint* first = regions)
            {
                // An empty array has no address, and null would stand for all.
                Native.nc_gateway_watch(Service.Handle, regions?.Length == 0 ? &none : first, (nuint)(regions?.Length ?? 0)).Check();
            }
        }

        /// <summary>Asks one worker to greet a client, as is done when it connects.</summary>
        public void Greet(ClientId client) => Native.nc_gateway_greet(Service.Handle, client.Value).Check();
    }
}
