#nullable enable

namespace Netcore
{
    /// <summary>Where something is, and how it is turned. It is made from a yaw or a rotation, and gives either.</summary>
    public partial struct NetPose
    {
        /// <summary>In metres.</summary>
        public Vec3 Position;

        private float yawDegrees;

        // All zeros while the yaw holds.
        private Quat rotation;

        /// <summary>An upright pose, turned clockwise from north.</summary>
        public NetPose(Vec3 position, float yawDegrees = 0) => (Position, this.yawDegrees, rotation) = (position, yawDegrees, default);

        /// <summary>A pose with any rotation.</summary>
        public NetPose(Vec3 position, Quat rotation) => (Position, yawDegrees, this.rotation) = (position, 0, rotation);

        /// <summary>Which way it faces, clockwise from north. Setting it makes the pose upright.</summary>
        public float YawDegrees
        {
            readonly get => rotation.IsZero ? yawDegrees : rotation.YawDegrees;
            set => (yawDegrees, rotation) = (value, default);
        }

        /// <summary>Its whole rotation.</summary>
        public Quat Rotation
        {
            readonly get => rotation.IsZero ? Quat.FromYaw(yawDegrees) : rotation;
            set => (yawDegrees, rotation) = (0, value);
        }
    }

    public partial struct EntityPose
    {
        /// <summary>An entity with its pose.</summary>
        public EntityPose(EntityId entity, NetPose pose) => (Entity, Pose) = (entity, pose);
    }

    public partial struct Viewpoint
    {
        /// <summary>One that sees all round.</summary>
        public Viewpoint(Vec3 position, float radiusMetres) : this() => (Position, RadiusMetres) = (position, radiusMetres);

        /// <summary>One that sees what a camera does, and a little all round.</summary>
        public Viewpoint(in CullPoint camera, float radiusMetres, float allRoundMetres) : this(camera.Position, radiusMetres) =>
            (AllRoundMetres, ViewProjection) = (allRoundMetres, camera.Projection * camera.View);
    }
}
