#nullable enable
using System;

namespace Netcore
{
    /// <summary>The game's cast against its level: how far the ray gets, or null if nothing is in the way.</summary>
    public delegate float? LevelCast(HitRay ray);

    /// <summary>
    /// Lag compensation: the entities that can be hit, with their recent past, so that an attack meets them where the attacker
    /// saw them. Keep one for each room.
    /// </summary>
    public sealed unsafe class HitWorld : IDisposable
    {
        internal static readonly Entry<NcEnvironment> CastEntry = new Entry<NcEnvironment>(Cast);

        private readonly HitWorldHandle handle;

        /// <summary>One without entities.</summary>
        public HitWorld(HitConfig? config = null)
        {
            NcHitConfig raw = (config ?? new HitConfig()).Raw;
            IntPtr address;
            Native.nc_hits_create(&raw, &address).Check();
            handle = new HitWorldHandle(address);
        }

        /// <summary>What stops attacks, or null for an open field. If it throws, the attack is stopped at once.</summary>
        public LevelCast? Level { get; set; }

        /// <summary>What it has done since it was made.</summary>
        public HitStats Stats
        {
            get
            {
                HitStats stats;
                Native.nc_hits_stats(handle, &stats, (nuint)sizeof(HitStats)).Check();
                return stats;
            }
        }

        /// <summary>Adds an entity. One that is there starts afresh, without a past.</summary>
        public void Insert(EntityId entity, Batch<Hitbox> hitboxes)
        {
            fixed (Hitbox* first = hitboxes.Items)
            {
                Native.nc_hits_insert(handle, (ulong*)&entity, 1, first, hitboxes.Length).Check();
            }
        }

        /// <summary>Gives an entity other hitboxes from a tick on. An attack that looks further back meets the old ones.</summary>
        public void Reshape(Tick tick, EntityId entity, Batch<Hitbox> hitboxes)
        {
            fixed (Hitbox* first = hitboxes.Items)
            {
                Native.nc_hits_reshape(handle, tick.Value, (ulong*)&entity, 1, first, hitboxes.Length).Check();
            }
        }

        /// <summary>Removes an entity if it is there, from the past too.</summary>
        public void Remove(EntityId entity) => Native.nc_hits_remove(handle, (ulong*)&entity, 1).Check();

        /// <summary>Records every pose as a server has it in the current tick, and removes what is despawned.</summary>
        public void Record(ReplicationServer world) => Native.nc_hits_record_world(handle, Native.NotNull(world, nameof(world)).Handle).Check();

        /// <summary>Says where entities are at the end of a tick. After a teleport, they can be hit nowhere on the way.</summary>
        public void Record(Tick tick, Batch<EntityPose> poses, bool teleport = false)
        {
            fixed (EntityPose* first = poses.Items)
            {
                (teleport ? Native.nc_hits_teleport(handle, tick.Value, first, poses.Length) : Native.nc_hits_record(handle, tick.Value, first, poses.Length)).Check();
            }
        }

        /// <summary>An entity's pose at a past time, or false if it had none.</summary>
        public bool TryGetPose(EntityId entity, TickTime time, out NetPose pose)
        {
            EntityPose found;
            Native.nc_hits_poses_at(handle, &time, (ulong*)&entity, 1, &found).Check();
            pose = found.Pose;
            return !found.Entity.IsNone;
        }

        /// <summary>Forgets all poses and earlier hitboxes, for a server whose ticks begin again.</summary>
        public void ForgetPast() => Native.nc_hits_forget_past(handle).Check();

        /// <summary>Casts a shot against the level, and up to there against the entities as they were at its view time.</summary>
        public Impact Shoot(HitRay ray, Attack attack)
        {
            var shot = new NcShot { Ray = ray, Attack = attack };
            Impact impact;
            using var level = new Callback(Level);
            Native.nc_hits_shoot(handle, &shot, 1, CastEntry.For(Level), level.User, &impact).Check();
            return impact;
        }

        /// <summary>Damages each entity that a splash reaches and the level does not hide, nearest first.</summary>
        public void Explode(Splash splash)
        {
            using var level = new Callback(Level);
            Native.nc_hits_explode(handle, &splash, 1, CastEntry.For(Level), level.User).Check();
        }

        /// <summary>Takes the oldest damage that attacks have done. Call it until it is false.</summary>
        public bool TryTakeDamage(out Damage damage)
        {
            Damage next = default;
            nuint count;
            Native.nc_hits_take_damage(handle, &next, 1, &count).Check();
            damage = next;
            return count == 1;
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => handle.Dispose();

        [MonoPInvokeCallback(typeof(NcEnvironment))]
        private static float Cast(void* user, HitRay* ray)
        {
            try
            {
                return Callback.Target<LevelCast>(user)(*ray) ?? -1;
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, 0f);
            }
        }
    }
}
