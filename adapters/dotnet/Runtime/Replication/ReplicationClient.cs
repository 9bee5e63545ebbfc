#nullable enable

namespace Netcore
{
    /// <summary>A client's entities, as of the time on display. Each frame, call <see cref="Update"/>, then draw <see cref="Poses"/>.</summary>
    public sealed unsafe partial class ReplicationClient : ComponentReader
    {
        private readonly Buffer<EntityId> entities = new Buffer<EntityId>();
        private readonly Buffer<EntityPose> poses = new Buffer<EntityPose>();

        internal ReplicationClient(NetworkService service) : base(service) => events = new EventQueue<NcDisplayEvent>(Raise);

        /// <summary>The time on display, and how the stream is doing.</summary>
        public DisplayInfo Info
        {
            get
            {
                DisplayInfo info;
                Native.nc_display_info(Handle, &info, (nuint)sizeof(DisplayInfo)).Check();
                return info;
            }
        }

        internal bool IsPredicted { get; set; }

        /// <summary>Gives a stopped service the client's side of prediction, whose update then takes the place of this one's.</summary>
        public PredictionClient AddPrediction(PredictionConfig? config = null)
        {
            NcPredictionConfig raw = (config ?? new PredictionConfig()).Raw;
            Native.nc_prediction_enable(Handle, &raw).Check();
            return new PredictionClient(this);
        }

        /// <summary>Moves the display on to now, and raises its events. Call it once a frame, after receiving.</summary>
        public void Update()
        {
            RequireIdle();
            Native.nc_display_update(Handle).Check();
            RaiseEvents();
        }

        /// <summary>Despawns every entity, as after a connection has ended. The next update reports them.</summary>
        public void Clear() => Native.nc_display_clear(Handle).Check();

        /// <summary>Every pose to draw, in world space: predicted if its entity is, and else interpolated.</summary>
        public Batch<EntityPose> Poses() => poses.Fill(this, static (self, items, capacity, count) => self.IsPredicted
            ? Native.nc_prediction_poses(self.Handle, items, capacity, count)
            : Native.nc_display_poses(self.Handle, items, capacity, count));

        /// <summary>One of those poses, or false if the entity has none.</summary>
        public bool TryGetPose(EntityId entity, out NetPose pose)
        {
            EntityPose found;
            (IsPredicted
                ? Native.nc_prediction_poses_of(Handle, (ulong*)&entity, 1, &found)
                : Native.nc_display_poses_of(Handle, (ulong*)&entity, 1, &found)).Check();
            pose = found.Pose;
            return !found.Entity.IsNone;
        }

        /// <summary>The entities that are shown, in no particular order.</summary>
        public Batch<EntityId> Entities() =>
            entities.Fill(Handle, static (handle, items, capacity, count) => Native.nc_display_entities(handle, (ulong*)items, capacity, count));

        /// <summary>All that is known of an entity but its components.</summary>
        public EntityInfo Describe(EntityId entity)
        {
            EntityInfo info;
            Native.nc_display_describe(Handle, (ulong*)&entity, 1, &info).Check();
            return info;
        }

        /// <summary>The entity that is bound to a placement, or none.</summary>
        public EntityId Placed(ulong placement)
        {
            EntityId entity;
            Native.nc_display_placed(Handle, &placement, 1, (ulong*)&entity).Check();
            return entity;
        }

        /// <summary>Sends a message to the server about an entity, reliably.</summary>
        public void Call<T>(EntityId target, T message) where T : unmanaged
        {
            WireType type = Service.Messages.Of<T>();
            Native.nc_display_call(Handle, target.Value, type.Id, type.Export(&message), type.Size).Check();
        }

        /// <summary>Proposes a value of an owner-authoritative component. That is reliable, so do it only on a change.</summary>
        public void Propose<T>(EntityId entity, T value) where T : unmanaged
        {
            WireType type = Service.Components.Of<T>();
            Native.nc_display_propose(Handle, type.Id, (ulong*)&entity, 1, type.Export(&value), type.Size).Check();
        }

        /// <summary>Proposes the pose of an entity that its owner moves. It may be lost, so do it every tick.</summary>
        public void ProposePose(EntityId entity, NetPose pose)
        {
            var item = new EntityPose(entity, pose);
            Native.nc_display_propose_poses(Handle, &item, 1).Check();
        }

        /// <summary>Asks for everything afresh. Entities stay meanwhile.</summary>
        public void RequestResend() => Native.nc_display_request_resend(Handle).Check();

        private protected override Status Fetch(uint id, ulong* entities, nuint count, void* values, nuint size, byte* found) =>
            Native.nc_display_get(Handle, id, entities, count, values, size, found);
    }
}
