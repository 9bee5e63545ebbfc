#nullable enable
using System;

namespace Netcore
{
    /// <summary>
    /// A position or a direction in netcore's axes: x east, y up, z north. Unity's and Godot's <c>Vector3</c> convert to
    /// and from it by themselves, axes included.
    /// </summary>
    public partial struct Vec3 : IEquatable<Vec3>
    {
        /// <summary>East.</summary>
        public float X;

        /// <summary>Up.</summary>
        public float Y;

        /// <summary>North.</summary>
        public float Z;

        /// <summary>One with these parts, in netcore's axes.</summary>
        public Vec3(float x, float y, float z) => (X, Y, Z) = (x, y, z);

        /// <summary>Its length.</summary>
        public readonly float Length => (float)Math.Sqrt(X * X + Y * Y + Z * Z);

        /// <summary>The sum.</summary>
        public static Vec3 operator +(Vec3 left, Vec3 right) => new Vec3(left.X + right.X, left.Y + right.Y, left.Z + right.Z);

        /// <summary>The difference.</summary>
        public static Vec3 operator -(Vec3 left, Vec3 right) => new Vec3(left.X - right.X, left.Y - right.Y, left.Z - right.Z);

        /// <summary>A multiple.</summary>
        public static Vec3 operator *(Vec3 vector, float factor) => new Vec3(vector.X * factor, vector.Y * factor, vector.Z * factor);

        /// <summary>Whether they are the same.</summary>
        public static bool operator ==(Vec3 left, Vec3 right) => left.Equals(right);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Vec3 left, Vec3 right) => !left.Equals(right);

        /// <inheritdoc/>
        public readonly bool Equals(Vec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Vec3 other && Equals(other);

        /// <inheritdoc/>
        public override readonly int GetHashCode() => (X, Y, Z).GetHashCode();

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}
