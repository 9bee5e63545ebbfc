#nullable enable

namespace Netcore
{
    /// <summary>A server's entities. Each tick, tell it what has changed, and call <see cref="Send"/>.</summary>
    public sealed unsafe partial class ReplicationServer : EntityStore
    {
        private readonly Buffer<EntityId> entities = new Buffer<EntityId>();
        private bool sendsPredictions;

        internal ReplicationServer(NetworkService service) : base(service) { }

        /// <summary>Gives a stopped service the server's side of prediction.</summary>
        public PredictionServer AddPrediction(InputConfig? config = null)
        {
            NcInputConfig raw = (config ?? new InputConfig()).Raw;
            Native.nc_input_enable(Handle, &raw).Check();
            sendsPredictions = true;
            return new PredictionServer(Service);
        }

        /// <summary>Makes an entity at the origin of room 0.</summary>
        public EntityId Spawn(ushort prefab)
        {
            EntityId entity;
            Native.nc_world_spawn(Handle, prefab, (ulong*)&entity, 1).Check();
            return entity;
        }

        /// <summary>Fills a batch with new entities.</summary>
        public void Spawn(ushort prefab, Batch<EntityId> spawned)
        {
            fixed (EntityId* ids = spawned.Items)
            {
                Native.nc_world_spawn(Handle, prefab, (ulong*)ids, spawned.Length).Check();
            }
        }

        /// <summary>Makes an entity for one of a level's own objects, which clients bind and do not build.</summary>
        public EntityId Bind(ushort prefab, ulong placement, uint room = 0)
        {
            EntityId entity;
            Native.nc_world_bind(Handle, prefab, room, &placement, 1, (ulong*)&entity).Check();
            return entity;
        }

        /// <summary>The entity that is bound to a placement, or none.</summary>
        public EntityId Placed(ulong placement, uint room = 0)
        {
            EntityId entity;
            Native.nc_world_placed(Handle, room, &placement, 1, (ulong*)&entity).Check();
            return entity;
        }

        /// <summary>All entities, in no particular order.</summary>
        public Batch<EntityId> Entities() =>
            entities.Fill(Handle, static (handle, items, capacity, count) => Native.nc_world_entities(handle, (ulong*)items, capacity, count));

        /// <summary>All that is known of an entity but its components.</summary>
        public EntityInfo Describe(EntityId entity)
        {
            EntityInfo info;
            Native.nc_world_describe(Handle, (ulong*)&entity, 1, &info).Check();
            return info;
        }

        /// <summary>Gives an entity to a connected client, or to none.</summary>
        public void SetOwner(EntityId entity, ClientId client) => Native.nc_world_set_owner(Handle, (ulong*)&entity, 1, client.Value).Check();

        /// <summary>Gives an entity to a client as its player.</summary>
        public void SetPlayer(EntityId entity, ClientId client) => Native.nc_world_set_player(Handle, entity.Value, client.Value).Check();

        /// <summary>Attaches an entity to another, or to none. Set its pose, in the parent's space, in the same tick.</summary>
        public void SetParent(EntityId entity, EntityId parent) => Native.nc_world_set_parent(Handle, (ulong*)&entity, 1, parent.Value).Check();

        /// <summary>Moves an entity and its descendants to another room.</summary>
        public void SetRoom(EntityId entity, uint room) => Native.nc_world_set_room(Handle, (ulong*)&entity, 1, room).Check();

        /// <summary>Moves a client to a room. From the next tick, nothing of its old room reaches it.</summary>
        public void SetClientRoom(ClientId client, uint room) => Native.nc_world_set_client_room(Handle, client.Value, room).Check();

        /// <summary>Sets where a client sees from.</summary>
        public void SetViewpoint(ClientId client, Viewpoint viewpoint) => Native.nc_world_set_viewpoints(Handle, client.Value, &viewpoint, 1).Check();

        /// <summary>Sets several such places. With none, the client sees only what needs no viewpoint.</summary>
        public void SetViewpoints(ClientId client, Batch<Viewpoint> viewpoints)
        {
            fixed (Viewpoint* first = viewpoints.Items)
            {
                Native.nc_world_set_viewpoints(Handle, client.Value, first, viewpoints.Length).Check();
            }
        }

        /// <summary>Shows an entity to one client or hides it, until it is despawned.</summary>
        public void SetVisibility(EntityId entity, ClientId client, Visibility visibility) =>
            Native.nc_world_set_visibility(Handle, (ulong*)&entity, 1, client.Value, visibility).Check();

        /// <summary>Gives an entity another relevance than its prefab's.</summary>
        public void SetRelevance(EntityId entity, Relevance relevance) => Native.nc_world_set_relevance(Handle, (ulong*)&entity, 1, relevance).Check();

        /// <summary>Whether the client was meant to have the entity in the last tick.</summary>
        public bool Sees(ClientId client, EntityId entity)
        {
            byte sees;
            Native.nc_world_sees(Handle, client.Value, (ulong*)&entity, 1, &sees).Check();
            return sees != 0;
        }

        /// <summary>Sends a client everything afresh. That happens at most once a second.</summary>
        public void Resend(ClientId client) => Native.nc_world_resend(Handle, client.Value).Check();

        /// <summary>How a client's stream is doing.</summary>
        public StreamStats Stats(ClientId client)
        {
            StreamStats stats;
            Native.nc_world_stats(Handle, client.Value, &stats, (nuint)sizeof(StreamStats)).Check();
            return stats;
        }

        /// <summary>
        /// Queues each client's packets for the current tick, those of prediction and the city too. Call it after the game's
        /// own messages, because it may use all the budget that is left.
        /// </summary>
        public void Send()
        {
            SendPredictions();
            Native.nc_world_send(Handle).Check();
        }

        /// <summary>As <see cref="Send"/>, with the clients split over the game's threads.</summary>
        public void SendInJobs(SendJobs jobs)
        {
            Native.NotNull(jobs, nameof(jobs));
            SendPredictions();
            jobs.Send(Handle);
        }

        private protected override Status Fetch(uint id, ulong* entities, nuint count, void* values, nuint size, byte* found) =>
            Native.nc_world_get(Handle, id, entities, count, values, size, found);

        private protected override Status Write(WireType type, ulong* entities, nuint count, void* values) =>
            Native.nc_world_set(Handle, type.Id, entities, count, values, type.Size);

        private protected override Status Erase(uint component, ulong* entities, nuint count) => Native.nc_world_remove(Handle, component, entities, count);

        private protected override Status Place(EntityPose* poses, nuint count, bool teleport) =>
            teleport ? Native.nc_world_teleport(Handle, poses, count) : Native.nc_world_set_poses(Handle, poses, count);

        private protected override Status End(ulong* entities, nuint count) => Native.nc_world_despawn(Handle, entities, count);

        private void SendPredictions()
        {
            if (sendsPredictions)
            {
                Native.nc_input_send(Handle).Check();
            }
        }
    }
}
