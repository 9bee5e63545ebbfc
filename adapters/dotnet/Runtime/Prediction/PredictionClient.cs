#nullable enable
using System;

namespace Netcore
{
    /// <summary>Where two runs of one tick differ.</summary>
    public readonly struct Mismatch
    {
        private readonly NcPredictionEvent raw;

        internal Mismatch(in NcPredictionEvent raw) => this.raw = raw;

        /// <summary>The entity.</summary>
        public EntityId Entity => raw.Entity;

        /// <summary>The tick at whose end they differ.</summary>
        public Tick Tick => raw.Tick;

        /// <summary>The full name of the field, or empty. Reading it allocates.</summary>
        public string Field => raw.Field;
    }

    /// <summary>
    /// Sends input, and runs the client's own entities ahead of the server. It reads components as the newest step left them.
    /// </summary>
    public sealed unsafe class PredictionClient : ComponentReader
    {
        private readonly ReplicationClient display;
        private readonly Buffer<EntityId> entities = new Buffer<EntityId>();
        private readonly EventQueue<NcPredictionEvent> events;

        internal PredictionClient(ReplicationClient display) : base(display.Service)
        {
            (this.display, Step, events) = (display, new SimulationStep(Service), new EventQueue<NcPredictionEvent>(Raise));
            Smoothed = new SmoothedReader(Service);
            display.IsPredicted = true;
        }

        /// <summary>The client's input now goes to this entity, or to none.</summary>
        public event Action<EntityId>? ControlChanged;

        /// <summary>A replicated entity is predicted from now on. The display may not have spawned it yet.</summary>
        public event Action<EntityId>? Started;

        /// <summary>It is interpolated again, if it is still there.</summary>
        public event Action<EntityId>? Stopped;

        /// <summary>A step has spawned an entity, under a local id. The display never reports it.</summary>
        public event Action<EntityEvent>? Spawned;

        /// <summary>The server has made that spawn too: its local id, and the server's.</summary>
        public event Action<EntityId, EntityId>? Confirmed;

        /// <summary>That spawn has ended, or the server never made it.</summary>
        public event Action<EntityId>? Despawned;

        /// <summary>The server's state differed from the prediction, which was made again from it.</summary>
        public event Action<Mismatch>? Corrected;

        /// <summary>A forced rollback gave another result: the step depends on something else.</summary>
        public event Action<Mismatch>? Diverged;

        /// <summary>Reads components between the two newest steps, as poses are shown.</summary>
        public ComponentReader Smoothed { get; }

        /// <summary>What it controls, and how prediction is doing.</summary>
        public PredictionInfo Info
        {
            get
            {
                PredictionInfo info;
                Native.nc_prediction_info(Handle, &info, (nuint)sizeof(PredictionInfo)).Check();
                return info;
            }
        }

        internal SimulationStep Step { get; }

        /// <summary>Sets one type of input for the ticks from now on. Each call in which a press is set is one press.</summary>
        public void SetInput<T>(T input) where T : unmanaged
        {
            WireType type = Service.Components.Of<T>();
            Native.nc_prediction_set_input(Handle, type.Id, type.Export(&input), type.Size).Check();
        }

        /// <summary>Runs the steps of a rollback and the ticks that are due, then updates the display, and raises the events of both.</summary>
        public void Update(Action<SimulationStep> simulate)
        {
            Native.NotNull(simulate, nameof(simulate));
            RequireIdle();
            NcStep step;
            while (BeginsStep(&step))
            {
                Step.Run(&step, simulate);
            }
            Native.nc_display_update(Handle).Check();
            RaiseEvents();
        }

        /// <summary>Has the poses show other players where they stand on a platform, not trailing it. Call it after each update.</summary>
        public void UpdateRiders(TimeSpan now) => Native.nc_prediction_update_riders(Handle, now.ToNanoseconds()).Check();

        /// <summary>The predicted entities.</summary>
        public Batch<EntityId> Entities() =>
            entities.Fill(Handle, static (handle, items, capacity, count) => Native.nc_prediction_entities(handle, (ulong*)items, capacity, count));

        internal void RequireIdle()
        {
            display.RequireIdle();
            events.RequireIdle();
        }

        private bool BeginsStep(NcStep* step)
        {
            Native.nc_prediction_next_step(Handle, step, (nuint)sizeof(NcStep)).Check();
            return step->IsDue;
        }

        internal void RaiseEvents()
        {
            try
            {
                display.RaiseEvents();
            }
            finally
            {
                events.Raise(Handle, static (handle, items, capacity, count) => Native.nc_prediction_events(handle, items, capacity, count));
            }
        }

        private protected override Status Fetch(uint id, ulong* entities, nuint count, void* values, nuint size, byte* found) =>
            Native.nc_prediction_get(Handle, id, entities, count, values, size, found);

        private void Raise(NcPredictionEvent next)
        {
            switch (next.Kind)
            {
                case NcPredictionEventKind.ControlChanged: ControlChanged?.Invoke(next.Entity); break;
                case NcPredictionEventKind.Started: Started?.Invoke(next.Entity); break;
                case NcPredictionEventKind.Stopped: Stopped?.Invoke(next.Entity); break;
                case NcPredictionEventKind.Spawned: Spawned?.Invoke(new EntityEvent(next.Entity, (ushort)next.Id)); break;
                case NcPredictionEventKind.Confirmed: Confirmed?.Invoke(next.Entity, next.ServerEntity); break;
                case NcPredictionEventKind.Despawned: Despawned?.Invoke(next.Entity); break;
                case NcPredictionEventKind.Corrected: Corrected?.Invoke(new Mismatch(next)); break;
                case NcPredictionEventKind.Diverged: Diverged?.Invoke(new Mismatch(next)); break;
            }
        }

        private sealed class SmoothedReader : ComponentReader
        {
            public SmoothedReader(NetworkService service) : base(service) { }

            private protected override Status Fetch(uint id, ulong* entities, nuint count, void* values, nuint size, byte* found) =>
                Native.nc_prediction_smoothed(Handle, id, entities, count, values, size, found);
        }
    }
}
