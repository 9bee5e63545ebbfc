#nullable enable
using System;

namespace Netcore
{
    /// <summary>
    /// A server, a client or a host. Each frame, call <see cref="Receive()"/>, send, and call <see cref="Flush()"/>.
    /// One thread at a time may use it and its systems.
    /// </summary>
    public sealed unsafe partial class NetworkService : IDisposable
    {
        private readonly Buffer<ClientId> clients = new Buffer<ClientId>();
        private readonly Buffer<MessageTraffic> traffic = new Buffer<MessageTraffic>();

        /// <summary>A stopped service, with a copy of the protocol.</summary>
        public NetworkService(Protocol protocol, ServiceConfig? config = null)
        {
            Native.NotNull(protocol, nameof(protocol));
            config ??= new ServiceConfig();
            NcServiceConfig raw = config.Raw;
            NetKey seed = config.Seed ?? default;
            raw.Seed = config.Seed.HasValue ? &seed : null;
            IntPtr address;
            Native.nc_service_create(protocol.Handle, &raw, &address).Check();
            Handle = new ServiceHandle(address);
            (Messages, Components) = (protocol.Messages.Copy(), protocol.Components.Copy());
        }

        /// <summary>The monotonic clock that the frame uses, unless it is given another.</summary>
        public static TimeSpan Now => Native.ToTime(Native.nc_now_ns());

        /// <summary>What it is doing.</summary>
        public ServiceState State => Info.State;

        /// <summary>Its state, mode, own client and the server's time.</summary>
        public ServiceInfo Info
        {
            get
            {
                ServiceInfo info;
                Native.nc_service_info(Handle, &info, (nuint)sizeof(ServiceInfo)).Check();
                return info;
            }
        }

        internal ServiceHandle Handle { get; }

        internal Catalog Messages { get; }

        internal Catalog Components { get; }

        /// <summary>Sends what is queued, with acknowledgements and keep-alives.</summary>
        public void Flush() => Flush(Now);

        /// <summary>As <see cref="Flush()"/>, on a clock of the game's, which may be virtual.</summary>
        public void Flush(TimeSpan now) => Native.nc_flush(Handle, now.ToNanoseconds()).Check();

        /// <summary>Begins a server's next tick if it is due. Call it until it is false.</summary>
        public bool NextTick(out Tick tick)
        {
            byte hasBegun;
            uint number = 0;
            Native.nc_next_tick(Handle, &hasBegun, &number).Check();
            tick = new Tick(number);
            if (hasBegun != 0)
            {
                PollNode();
            }
            return hasBegun != 0;
        }

        /// <summary>Begins a server's next tick now, for an engine whose own fixed step runs at the tick rate.</summary>
        public Tick AdvanceTick()
        {
            Tick tick;
            Native.nc_advance_tick(Handle, (uint*)&tick).Check();
            return tick;
        }

        /// <summary>A server's connected clients, oldest first.</summary>
        public Batch<ClientId> Clients() =>
            clients.Fill(Handle, static (handle, items, capacity, count) => Native.nc_clients(handle, (ulong*)items, capacity, count));

        /// <summary>What a server knows of a client, from its first event to its last.</summary>
        public ClientInfo InfoOf(ClientId client)
        {
            NcClientInfo info;
            Native.nc_client_info(Handle, client.Value, &info, (nuint)sizeof(NcClientInfo)).Check();
            var copy = new ClientInfo(info);
            GC.KeepAlive(this);
            return copy;
        }

        /// <summary>How the connection to a client is doing, or by default that to the server.</summary>
        public ConnectionStats Stats(ClientId peer = default)
        {
            ConnectionStats stats;
            Native.nc_connection_stats(Handle, peer.Value, &stats, (nuint)sizeof(ConnectionStats)).Check();
            return stats;
        }

        /// <summary>What that connection has carried of each type of message.</summary>
        public Batch<MessageTraffic> Traffic(ClientId peer = default) => traffic.Fill((Handle, peer), static (given, items, capacity, count) =>
            Native.nc_message_traffic(given.Handle, given.peer.Value, items, capacity, count));

        /// <summary>Aborts and frees it. Any later call on it or its systems throws <see cref="ObjectDisposedException"/>.</summary>
        public void Dispose()
        {
            Handle.Dispose();
            Callback.Rethrow();
        }
    }
}
