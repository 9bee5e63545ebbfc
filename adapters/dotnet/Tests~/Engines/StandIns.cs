// Only the members that Runtime/Engines uses, with the engines' names and their order of indices.

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Quaternion
    {
        public float x, y, z, w;

        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
    }

    public struct Matrix4x4
    {
        public float this[int row, int column] => 10 * row + column;
    }
}

namespace Godot
{
    public struct Vector3
    {
        public float X, Y, Z;

        public Vector3(float x, float y, float z) => (X, Y, Z) = (x, y, z);
    }

    public struct Quaternion
    {
        public float X, Y, Z, W;

        public Quaternion(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);
    }

    public struct Projection
    {
        public float this[int column, int row] => 10 * row + column;
    }
}
