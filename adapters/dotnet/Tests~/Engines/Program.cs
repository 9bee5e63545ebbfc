using System;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    internal static class Program
    {
        private static void Main()
        {
            var northEast = new NetPose(new Vec3(1, 2, 3), 30);
            var forward = new Vec3(0.5f, 0, 0.866f);

            UnityEngine.Vector3 inUnity = northEast.Position;
            UnityEngine.Quaternion unityTurn = northEast.Rotation;
            Equal((1f, 2f, 3f), (inUnity.x, inUnity.y, inUnity.z));
            Near(forward, Rotate((unityTurn.x, unityTurn.y, unityTurn.z, unityTurn.w), (0, 0, 1)));
            Near(30, new NetPose(inUnity, unityTurn).YawDegrees);

            Godot.Vector3 inGodot = northEast.Position;
            Godot.Quaternion godotTurn = northEast.Rotation;
            Equal((1f, 2f, -3f), (inGodot.X, inGodot.Y, inGodot.Z));
            Equal(northEast.Position, (Vec3)inGodot);
            Near(forward, Godots(Rotate((godotTurn.X, godotTurn.Y, godotTurn.Z, godotTurn.W), (0, 0, -1))));
            Near(30, new NetPose(inGodot, godotTurn).YawDegrees);

            float radians = GodotYaw.FromDegrees(30);
            Near(forward, Godots(Rotate((0, (float)Math.Sin(radians / 2), 0, (float)Math.Cos(radians / 2)), (0, 0, -1))));
            Near(30, GodotYaw.ToDegrees(radians));

            // Godot looks up by turning about +x.
            Near(60, ((Quat)new Godot.Quaternion(0.5f, 0, 0, 0.866025f)).PitchDegrees);
            Equal(new Vec3(1, 2, 3), Hitbox.Cuboid(default, new Godot.Vector3(1, 2, 3)).HalfExtentsMetres);

            var unityCamera = new CullPoint(inUnity, default(UnityEngine.Matrix4x4), default);
            var godotCamera = new CullPoint(inGodot, default(Godot.Projection), default);
            Equal((13f, 12f, 12f), (unityCamera.View[1, 3], unityCamera.View[1, 2], unityCamera.Projection[1, 2]));
            Equal((13f, -12f, 12f), (godotCamera.View[1, 3], godotCamera.View[1, 2], godotCamera.Projection[1, 2]));
            Equal(unityCamera.Position, godotCamera.Position);
            Console.WriteLine("the engines' axes convert");
        }

        private static Vec3 Godots(Vec3 parts) => new Godot.Vector3(parts.X, parts.Y, parts.Z);

        /// <summary>The same sum holds in either handedness.</summary>
        private static Vec3 Rotate((float X, float Y, float Z, float W) turn, (float X, float Y, float Z) parts)
        {
            (Vec3 axis, Vec3 vector) = (new Vec3(turn.X, turn.Y, turn.Z), new Vec3(parts.X, parts.Y, parts.Z));
            Vec3 twice = Cross(axis, vector) * 2;
            return vector + twice * turn.W + Cross(axis, twice);
        }

        private static Vec3 Cross(Vec3 a, Vec3 b) => new Vec3(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);
    }
}
