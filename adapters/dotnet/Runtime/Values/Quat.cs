#nullable enable
using System;

namespace Netcore
{
    /// <summary>
    /// A rotation in netcore's axes. Unity's and Godot's <c>Quaternion</c> convert to and from it by themselves, axes included.
    /// </summary>
    public partial struct Quat
    {
        internal const double RadiansPerDegree = Math.PI / 180;

        /// <summary>The part about east.</summary>
        public float X;

        /// <summary>The part about up.</summary>
        public float Y;

        /// <summary>The part about north.</summary>
        public float Z;

        /// <summary>The real part.</summary>
        public float W;

        /// <summary>One with these parts, in netcore's axes.</summary>
        public Quat(float x, float y, float z, float w) => (X, Y, Z, W) = (x, y, z, w);

        /// <summary>No rotation: facing north.</summary>
        public static Quat Identity => new Quat(0, 0, 0, 1);

        /// <summary>Which way it faces, clockwise from north, from 0 to 360.</summary>
        public readonly float YawDegrees
        {
            get
            {
                double degrees = Math.Atan2(2 * (X * Z + W * Y), W * W - X * X - Y * Y + Z * Z) / RadiansPerDegree;
                return (float)(degrees < 0 ? degrees + 360 : degrees);
            }
        }

        /// <summary>How far above the level it faces, from -90 to 90.</summary>
        public readonly float PitchDegrees => (float)(Math.Asin(Math.Max(-1, Math.Min(1, 2 * (W * -X + Y * Z)))) / RadiansPerDegree);

        internal readonly bool IsZero => W == 0 && Y == 0 && X == 0 && Z == 0;

        /// <summary>A turn clockwise from north, seen from above.</summary>
        public static Quat FromYaw(float degrees)
        {
            double half = degrees * RadiansPerDegree / 2;
            return new Quat(0, (float)Math.Sin(half), 0, (float)Math.Cos(half));
        }

        /// <inheritdoc/>
        public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");
    }
}
