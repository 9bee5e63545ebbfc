#nullable enable
using System;

namespace Netcore
{
    public partial struct Hitbox
    {
        /// <summary>A ball.</summary>
        public static Hitbox Sphere(Vec3 center, float radiusMetres, ushort part = 0, float multiplier = 1) =>
            new Hitbox { Shape = HitboxShape.Sphere, Offset = new NetPose(center), RadiusMetres = radiusMetres, Part = part, Multiplier = multiplier };

        /// <summary>All within a radius of a line.</summary>
        public static Hitbox Capsule(Vec3 from, Vec3 to, float radiusMetres, ushort part = 0, float multiplier = 1) =>
            new Hitbox { Shape = HitboxShape.Capsule, From = from, To = to, RadiusMetres = radiusMetres, Part = part, Multiplier = multiplier };

        /// <summary>A box. The signs of its half extents do not matter, since a change of axes may flip one.</summary>
        public static Hitbox Cuboid(NetPose offset, Vec3 halfExtents, ushort part = 0, float multiplier = 1) => new Hitbox
        {
            Shape = HitboxShape.Cuboid,
            Offset = offset,
            HalfExtentsMetres = new Vec3(Math.Abs(halfExtents.X), Math.Abs(halfExtents.Y), Math.Abs(halfExtents.Z)),
            Part = part,
            Multiplier = multiplier,
        };
    }

    public partial struct HitRay
    {
        /// <summary>A ray, or with a radius a sphere cast.</summary>
        public HitRay(Vec3 origin, Vec3 direction, float rangeMetres, float radiusMetres = 0) =>
            (Origin, Direction, RangeMetres, RadiusMetres) = (origin, direction, rangeMetres, radiusMetres);
    }
}
