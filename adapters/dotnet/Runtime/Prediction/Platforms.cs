#nullable enable
using System;

namespace Netcore
{
    /// <summary>A <see cref="SlideCharacter"/> that also names the platform that stopped the feet, or none.</summary>
    public delegate bool SlideOnPlatforms(EntityId character, ref Vec3 position, Vec3 motion, out EntityId platform);

    public sealed unsafe partial class SimulationStep
    {
        private static readonly Entry<NcPlatformQuery> QueryEntry = new Entry<NcPlatformQuery>(Query);

        /// <summary>Moves the platforms, once in each step and before any character. One that is not listed stands still.</summary>
        public void MovePlatforms(Batch<EntityPose> poses)
        {
            fixed (EntityPose* first = poses.Items)
            {
                Native.nc_step_move_platforms(Current, first, poses.Length).Check();
            }
        }

        /// <summary>
        /// Walks characters by their input in a world with platforms, and sets their state and poses. The query cannot use the
        /// step, so read the platforms beforehand.
        /// </summary>
        public void WalkOnPlatforms(Batch<EntityId> characters, SlideOnPlatforms slide, Gait? gait = null)
        {
            NcGait raw = gait?.Raw ?? default;
            using var callback = new Callback(Native.NotNull(slide, nameof(slide)));
            fixed (EntityId* ids = characters.Items)
            {
                Native.nc_step_walk_on_platforms(Current, (ulong*)ids, characters.Length, gait == null ? null : &raw, QueryEntry.Address, callback.User).Check();
            }
        }

        [MonoPInvokeCallback(typeof(NcPlatformQuery))]
        private static byte Query(void* user, ulong character, float* position, float* motion, ulong* platform)
        {
            try
            {
                return Callback.Target<SlideOnPlatforms>(user)(new EntityId(character), ref *(Vec3*)position, *(Vec3*)motion, out *(EntityId*)platform).ToByte();
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, (byte)0);
            }
        }
    }
}
