#nullable enable
using System;

namespace Netcore
{
    /// <summary>The game's cast from an origin along a unit direction. It gives its own number for what it finds, or 0.</summary>
    public delegate ulong InteractCast(Vec3 origin, Vec3 direction, float reachMetres);

    /// <summary>Finds out, a few times a second, what a player could interact with.</summary>
    public sealed unsafe class InteractCaster : IDisposable
    {
        private static readonly Entry<NcCast> CastEntry = new Entry<NcCast>(Cast);

        private readonly CasterHandle handle;
        private readonly InteractCast cast;

        /// <summary>One without a target, which casts this often and this far.</summary>
        public InteractCaster(TimeSpan interval, float reachMetres, InteractCast cast)
        {
            this.cast = Native.NotNull(cast, nameof(cast));
            IntPtr address;
            Native.Load();
            Native.nc_caster_create(checked((uint)interval.TotalMilliseconds), reachMetres, &address).Check();
            handle = new CasterHandle(address);
        }

        /// <summary>The target has changed, from the first to the second.</summary>
        public event Action<ulong, ulong>? TargetChanged;

        /// <summary>What it has found, or 0.</summary>
        public ulong Target { get; private set; }

        /// <summary>Casts forwards from the eye if it is time to. Call it each frame. Without an eye it drops the target.</summary>
        public void Update(TimeSpan now, NetPose? eye)
        {
            NetPose pose = eye.GetValueOrDefault();
            NcTargets targets;
            using var callback = new Callback(cast);
            Native.nc_caster_update(handle, now.ToNanoseconds(), eye.HasValue ? &pose : null, CastEntry.Address, callback.User, &targets).Check();
            ulong old = Target;
            Target = targets.To;
            if (old != Target)
            {
                TargetChanged?.Invoke(old, Target);
            }
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => handle.Dispose();

        [MonoPInvokeCallback(typeof(NcCast))]
        private static ulong Cast(void* user, float* origin, float* direction, float reachMetres)
        {
            try
            {
                return Callback.Target<InteractCast>(user)(*(Vec3*)origin, *(Vec3*)direction, reachMetres);
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, 0ul);
            }
        }
    }
}
