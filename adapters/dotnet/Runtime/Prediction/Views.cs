#nullable enable

namespace Netcore
{
    public unsafe partial struct Tilt
    {
        /// <summary>The least lean that points a body's up this way.</summary>
        public static Tilt Towards(Vec3 up)
        {
            Tilt tilt;
            Native.nc_tilts_towards(&up.X, 1, &tilt).Check();
            return tilt;
        }
    }

    public unsafe partial struct Character
    {
        /// <summary>Where to show it, with a lean.</summary>
        public readonly NetPose TiltedPose(Tilt tilt)
        {
            Character self = this;
            NetPose pose;
            Native.nc_characters_poses(&self, &tilt, 1, &pose).Check();
            return pose;
        }

        /// <summary>What it sees in first person, from this far above its feet.</summary>
        public readonly Eye EyeAt(float heightMetres)
        {
            Character self = this;
            Eye eye;
            Native.nc_characters_eyes(&self, 1, heightMetres, &eye).Check();
            return eye;
        }
    }

    public unsafe partial struct OrbitCamera
    {
        /// <summary>Follows its character for one step, and stays out of the level's walls.</summary>
        public void Follow(Character character, WalkInput? input, float seconds, Orbit? orbit = null, LevelCast? level = null)
        {
            (OrbitCamera moved, WalkInput controls, byte hasInput) = (this, input.GetValueOrDefault(), input.HasValue.ToByte());
            NcOrbit raw = orbit?.Raw ?? default;
            using var callback = new Callback(level);
            Native.nc_cameras_follow(&moved, &character, &controls, &hasInput, 1, orbit == null ? null : &raw, seconds, HitWorld.CastEntry.For(level), callback.User).Check();
            this = moved;
        }

        /// <summary>What it sees, with its character's feet here.</summary>
        public readonly Eye EyeFrom(Vec3 feet, Orbit? orbit = null)
        {
            (OrbitCamera self, NcOrbit raw) = (this, orbit?.Raw ?? default);
            Eye eye;
            Native.nc_cameras_eyes(&self, &feet.X, 1, orbit == null ? null : &raw, &eye).Check();
            return eye;
        }
    }
}
