#nullable enable
using System;

namespace Netcore
{
    /// <summary>The game's collision query. It moves the feet by as much of the motion as walls and ground allow.</summary>
    /// <returns>Whether ground stopped them.</returns>
    public delegate bool Slide(ref Vec3 position, Vec3 motion);

    public unsafe partial struct Character
    {
        /// <summary>Where to show it.</summary>
        public readonly NetPose Pose => new NetPose(Position, YawDegrees);

        /// <summary>Walks for one step. Without input it comes to rest, and without a query it is on the gait's level floor.</summary>
        public void Walk(WalkInput? input, float seconds, Gait? gait = null, Slide? slide = null)
        {
            (Character walked, WalkInput controls, byte hasInput) = (this, input.GetValueOrDefault(), input.HasValue.ToByte());
            NcGait raw = gait?.Raw ?? default;
            using var callback = new Callback(slide);
            Native.nc_characters_walk(&walked, &controls, &hasInput, 1, gait == null ? null : &raw, seconds, Sliding.Entry.For(slide), callback.User).Check();
            this = walked;
        }

        private static class Sliding
        {
            public static readonly Entry<NcCollisionQuery> Entry = new Entry<NcCollisionQuery>(Run);

            [MonoPInvokeCallback(typeof(NcCollisionQuery))]
            private static byte Run(void* user, ulong character, float* position, float* motion)
            {
                try
                {
                    return Callback.Target<Slide>(user)(ref *(Vec3*)position, *(Vec3*)motion).ToByte();
                }
                catch (Exception exception)
                {
                    return Callback.Hold(exception, (byte)0);
                }
            }
        }
    }
}
