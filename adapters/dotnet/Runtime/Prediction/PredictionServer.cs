#nullable enable
using System;

namespace Netcore
{
    /// <summary>Takes clients' input. Each tick, call <see cref="Simulate"/>, then <see cref="ReplicationServer.Send"/>.</summary>
    public sealed unsafe class PredictionServer
    {
        private static readonly Entry<NcValidator> ValidateEntry = new Entry<NcValidator>(Validate);

        [ThreadStatic]
        private static PredictionServer? stepping;

        private readonly NetworkService service;
        private readonly InputReview review;
        private Func<InputReview, bool>? validator;

        internal PredictionServer(NetworkService service) => (this.service, Step, review) = (service, new SimulationStep(service), new InputReview(service));

        /// <summary>
        /// Sees each client's input in each tick, and returns false to drop its presses and let its controls go. It runs within
        /// the step's start, so it cannot call the service.
        /// </summary>
        public Func<InputReview, bool>? Validator
        {
            get => validator;
            set
            {
                Native.nc_input_set_validator(service.Handle, ValidateEntry.For(value), null).Check();
                validator = value;
            }
        }

        internal SimulationStep Step { get; }

        /// <summary>Sends a client's input to an entity that it owns, or to none.</summary>
        public void SetControl(ClientId client, EntityId entity) => Native.nc_input_set_control(service.Handle, client.Value, entity.Value).Check();

        /// <summary>Sets an input of an entity that the server drives, such as a bot. It stays, but for its presses.</summary>
        public void Drive<T>(EntityId entity, T input) where T : unmanaged
        {
            WireType type = service.Components.Of<T>();
            Native.nc_input_drive(service.Handle, type.Id, (ulong*)&entity, 1, type.Export(&input), type.Size).Check();
        }

        /// <summary>Leaves an entity without input, whether a client controlled it or the server drove it.</summary>
        public void Release(EntityId entity) => Native.nc_input_release(service.Handle, (ulong*)&entity, 1).Check();

        /// <summary>Runs the step that makes the current tick.</summary>
        public void Simulate(Action<SimulationStep> simulate)
        {
            Native.NotNull(simulate, nameof(simulate));
            NcStep step;
            using (new Reviewing(this))
            {
                Native.nc_input_step(service.Handle, &step, (nuint)sizeof(NcStep)).Check();
            }
            Step.Run(&step, simulate);
        }

        /// <summary>How a client's input is doing.</summary>
        public InputStats Stats(ClientId client)
        {
            InputStats stats;
            Native.nc_input_stats(service.Handle, client.Value, &stats, (nuint)sizeof(InputStats)).Check();
            return stats;
        }

        [MonoPInvokeCallback(typeof(NcValidator))]
        private static byte Validate(void* user, IntPtr review, ulong client, ulong entity)
        {
            try
            {
                return (stepping != null && stepping.review.Run(stepping.validator!, review, new ClientId(client), new EntityId(entity))).ToByte();
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, (byte)0);
            }
        }

        /// <summary>Names the server to its validator. A lasting <c>user</c> would keep a forgotten service from being collected.</summary>
        internal readonly struct Reviewing : IDisposable
        {
            private readonly PredictionServer? outer;

            public Reviewing(PredictionServer server) => (outer, stepping) = (stepping, server);

            public void Dispose() => stepping = outer;
        }
    }
}
