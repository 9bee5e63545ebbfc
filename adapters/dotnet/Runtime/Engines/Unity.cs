#nullable enable
#if UNITY_2021_2_OR_NEWER
using UnityEngine;

namespace Netcore
{
    // Unity's axes are netcore's.
    public partial struct Vec3
    {
        /// <summary>From Unity's.</summary>
        public static implicit operator Vec3(Vector3 vector) => new Vec3(vector.x, vector.y, vector.z);

        /// <summary>To Unity's.</summary>
        public static implicit operator Vector3(Vec3 vector) => new Vector3(vector.X, vector.Y, vector.Z);
    }

    public partial struct Quat
    {
        /// <summary>From Unity's.</summary>
        public static implicit operator Quat(Quaternion rotation) => new Quat(rotation.x, rotation.y, rotation.z, rotation.w);

        /// <summary>To Unity's.</summary>
        public static implicit operator Quaternion(Quat rotation) => new Quaternion(rotation.X, rotation.Y, rotation.Z, rotation.W);
    }

    public partial struct CullPoint
    {
        /// <summary>From a camera's position, <c>worldToCameraMatrix</c> and <c>projectionMatrix</c>.</summary>
        public CullPoint(Vector3 position, Matrix4x4 worldToCamera, Matrix4x4 projection) : this()
        {
            Position = position;
            for (int index = 0; index < 16; index++)
            {
                (int row, int column) = (index % 4, index / 4);
                View[row, column] = worldToCamera[row, column];
                Projection[row, column] = projection[row, column];
            }
        }
    }
}
#endif
