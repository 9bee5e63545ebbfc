#nullable enable
#if GODOT
using Godot;

namespace Netcore
{
    // Godot's axes are netcore's mirrored in z, so its rotations run the other way.
    public partial struct Vec3
    {
        /// <summary>From Godot's axes.</summary>
        public static implicit operator Vec3(Vector3 vector) => new Vec3((float)vector.X, (float)vector.Y, -(float)vector.Z);

        /// <summary>To Godot's axes.</summary>
        public static implicit operator Vector3(Vec3 vector) => new Vector3(vector.X, vector.Y, -vector.Z);
    }

    public partial struct Quat
    {
        /// <summary>From Godot's axes.</summary>
        public static implicit operator Quat(Quaternion rotation) =>
            new Quat(-(float)rotation.X, -(float)rotation.Y, (float)rotation.Z, (float)rotation.W);

        /// <summary>To Godot's axes.</summary>
        public static implicit operator Quaternion(Quat rotation) => new Quaternion(-rotation.X, -rotation.Y, rotation.Z, rotation.W);
    }

    public partial struct CullPoint
    {
        /// <summary>From a camera's position, the inverse of its transform, and its projection.</summary>
        public CullPoint(Vector3 position, Projection worldToCamera, Projection projection) : this()
        {
            Position = position;
            for (int index = 0; index < 16; index++)
            {
                (int row, int column) = (index % 4, index / 4);
                View[row, column] = (float)worldToCamera[column, row] * (column == 2 ? -1 : 1);
                Projection[row, column] = (float)projection[column, row];
            }
        }
    }

    /// <summary>Converts between a yaw in degrees and a node's <c>Rotation.Y</c>.</summary>
    public static class GodotYaw
    {
        /// <summary>The <c>Rotation.Y</c> of a yaw.</summary>
        public static float FromDegrees(float yawDegrees) => (float)(-yawDegrees * Quat.RadiansPerDegree);

        /// <summary>The yaw of a <c>Rotation.Y</c>.</summary>
        public static float ToDegrees(float rotationY) => (float)(-rotationY / Quat.RadiansPerDegree);
    }
}
#endif
