#nullable enable
using System;

namespace Netcore
{
    /// <summary>Joins one server and any number of clients without a socket.</summary>
    public sealed unsafe class MemoryNetwork : IDisposable
    {
        private readonly MemoryNetworkHandle handle;

        /// <summary>An empty network.</summary>
        public MemoryNetwork()
        {
            IntPtr address;
            Native.Load();
            Native.nc_memory_network_create(&address).Check();
            handle = new MemoryNetworkHandle(address);
        }

        /// <summary>The server's transport. It takes over from any earlier one.</summary>
        public Transport Server()
        {
            IntPtr address;
            Native.nc_memory_network_server(handle, &address).Check();
            return new Transport(address);
        }

        /// <summary>A new client's transport.</summary>
        public Transport Client()
        {
            IntPtr address;
            Native.nc_memory_network_client(handle, &address).Check();
            return new Transport(address);
        }

        /// <summary>Frees it. Its transports go on working.</summary>
        public void Dispose() => handle.Dispose();
    }
}
