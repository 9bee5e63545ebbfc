#nullable enable
using System;
using System.Collections.Generic;

namespace Netcore
{
    /// <summary>
    /// One tick of the predicted world. The game runs one method on it, on both sides. What that sets is quantised at once,
    /// and must depend on nothing but the step.
    /// </summary>
    public sealed unsafe partial class SimulationStep : EntityStore
    {
        private readonly Dictionary<uint, Buffer<EntityId>> listed = new Dictionary<uint, Buffer<EntityId>>();
        private NcStep* current;

        internal SimulationStep(NetworkService service) : base(service) => Inputs = new InputReader(this);

        /// <summary>The tick that it makes.</summary>
        public Tick Tick => Current->Tick;

        /// <summary>How long a tick lasts.</summary>
        public float Seconds => Current->Seconds;

        /// <summary>Whether a client has made this tick before. If so, start no sound and no effect.</summary>
        public bool IsReplay => Current->IsReplay;

        /// <summary>Whether it is the server's.</summary>
        public bool IsServer => Current->IsServer;

        /// <summary>The entities' input for this tick. One that nothing controls has none.</summary>
        public ComponentReader Inputs { get; }

        private NcStep* Current => current != null ? current : throw new InvalidOperationException("the step is over");

        /// <summary>The entities that have a predicted component, in the same order on both sides.</summary>
        /// <remarks>Each type has its own batch, so loops over two types can nest.</remarks>
        public Batch<EntityId> With<T>() where T : unmanaged
        {
            WireType type = Service.Components.Of<T>();
            if (!listed.TryGetValue(type.Id, out Buffer<EntityId>? buffer))
            {
                listed[type.Id] = buffer = new Buffer<EntityId>();
            }
            return buffer.Fill((Step: this, type.Id), static (given, items, capacity, count) =>
                Native.nc_step_entities(given.Step.Current, given.Id, (ulong*)items, capacity, count));
        }

        /// <summary>When an entity's player saw the world as they gave this input, for an <see cref="Attack"/>.</summary>
        public TickTime ViewTime(EntityId entity)
        {
            TickTime time;
            Native.nc_step_view_times(Current, (ulong*)&entity, 1, &time).Check();
            return time;
        }

        /// <summary>An entity's kind, or null if it is not there.</summary>
        public ushort? PrefabOf(EntityId entity)
        {
            int prefab;
            Native.nc_step_prefabs(Current, (ulong*)&entity, 1, &prefab).Check();
            return prefab < 0 ? null : (ushort)prefab;
        }

        /// <summary>
        /// Makes an entity for the owner of <paramref name="by"/>, who has it at once, under a local id. The key matches the
        /// client's spawn to the server's, so take it from predicted state, such as a count.
        /// </summary>
        public EntityId Spawn(ushort prefab, EntityId by, ushort key)
        {
            EntityId entity;
            Native.nc_step_spawn(Current, prefab, by.Value, key, (ulong*)&entity).Check();
            return entity;
        }

        internal void Run(NcStep* step, Action<SimulationStep> simulate)
        {
            // A step points into its service, which the game may dispose meanwhile.
            bool isHeld = false;
            Handle.DangerousAddRef(ref isHeld);
            NcStep* outer = current;
            current = step;
            try
            {
                simulate(this);
            }
            finally
            {
                current = outer;
                Handle.DangerousRelease();
            }
        }

        private protected override Status Fetch(uint id, ulong* entities, nuint count, void* values, nuint size, byte* found) =>
            Native.nc_step_get(Current, id, entities, count, values, size, found);

        private protected override Status Write(WireType type, ulong* entities, nuint count, void* values) =>
            Native.nc_step_set(Current, type.Id, entities, count, values, type.Size);

        private protected override Status Erase(uint component, ulong* entities, nuint count) => Native.nc_step_remove(Current, component, entities, count);

        private protected override Status Place(EntityPose* poses, nuint count, bool teleport) =>
            teleport ? Native.nc_step_teleport(Current, poses, count) : Native.nc_step_set_poses(Current, poses, count);

        private protected override Status End(ulong* entities, nuint count) => Native.nc_step_despawn(Current, entities, count);

        private sealed class InputReader : ComponentReader
        {
            private readonly SimulationStep step;

            public InputReader(SimulationStep step) : base(step.Service) => this.step = step;

            private protected override Status Fetch(uint id, ulong* entities, nuint count, void* values, nuint size, byte* found) =>
                Native.nc_step_inputs(step.Current, id, entities, count, values, size, found);
        }
    }
}
