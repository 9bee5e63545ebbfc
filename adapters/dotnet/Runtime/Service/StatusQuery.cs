#nullable enable
using System;

namespace Netcore
{
    /// <summary>What a server says of itself.</summary>
    public sealed unsafe class ServerStatus
    {
        private readonly NcServerStatus raw;

        internal ServerStatus(NcServerStatus given) => (raw, Data) = (given, Native.Copy(given.Data, given.DataBytes));

        /// <summary>Its clients.</summary>
        public uint Clients => raw.Clients;

        /// <summary>How many it takes.</summary>
        public uint MaxClients => raw.MaxClients;

        /// <summary>The game's version.</summary>
        public uint Version => raw.Version;

        /// <summary>Whether it lets newcomers in.</summary>
        public bool IsAdmitting => raw.IsAdmitting;

        /// <summary>Whether it speaks this library's wire protocol.</summary>
        public bool IsCompatible => raw.IsCompatible;

        /// <summary>The time that the answer took.</summary>
        public TimeSpan RoundTrip => Native.ToTime(raw.RoundTripNs);

        /// <summary>The game's own bytes, which nobody vouches for.</summary>
        public byte[] Data { get; }
    }

    /// <summary>Asks one server for its status, without joining.</summary>
    public sealed unsafe class StatusQuery : IDisposable
    {
        private readonly QueryHandle handle;

        /// <summary>One over a client's transport, which it uses up.</summary>
        public StatusQuery(Transport transport)
        {
            IntPtr address;
            Native.nc_query_create(Native.NotNull(transport, nameof(transport)).Handle, &address).Check();
            handle = new QueryHandle(address);
        }

        /// <summary>Call it every frame until it gives the status. After three seconds without an answer it throws.</summary>
        public ServerStatus? Poll() => Poll(NetworkService.Now);

        /// <summary>As <see cref="Poll()"/>, on a clock of the game's, which may be virtual.</summary>
        public ServerStatus? Poll(TimeSpan now)
        {
            NcServerStatus status;
            Native.nc_query_poll(handle, now.ToNanoseconds(), &status, (nuint)sizeof(NcServerStatus)).Check();
            ServerStatus? answer = status.HasAnswered ? new ServerStatus(status) : null;
            GC.KeepAlive(handle);
            return answer;
        }

        /// <summary>Frees it, and its transport.</summary>
        public void Dispose() => handle.Dispose();
    }
}
