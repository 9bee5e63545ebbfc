#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Netcore
{
    /// <summary>Destroys its object once, and not before a call that is using it has returned.</summary>
    internal abstract class Handle : SafeHandle
    {
        protected Handle(IntPtr address) : base(IntPtr.Zero, ownsHandle: true) => SetHandle(address);

        public override bool IsInvalid => handle == IntPtr.Zero;
    }

#pragma warning disable CA1419 // No call returns a handle, so the marshaller never makes one.
    internal sealed class ProtocolHandle : Handle
    {
        public ProtocolHandle(IntPtr address) : base(address) { }

        protected override bool ReleaseHandle() => Native.nc_protocol_destroy(handle) == Status.Ok;
    }

    internal sealed class ServiceHandle : Handle
    {
        public ServiceHandle(IntPtr address) : base(address) { }

        protected override bool ReleaseHandle() => Native.nc_service_destroy(handle) == Status.Ok;
    }

    internal sealed class TransportHandle : Handle
    {
        public TransportHandle(IntPtr address) : base(address) { }

        protected override bool ReleaseHandle() => Native.nc_transport_destroy(handle) == Status.Ok;
    }

    internal sealed class MemoryNetworkHandle : Handle
    {
        public MemoryNetworkHandle(IntPtr address) : base(address) { }

        protected override bool ReleaseHandle() => Native.nc_memory_network_destroy(handle) == Status.Ok;
    }

    internal sealed class HitWorldHandle : Handle
    {
        public HitWorldHandle(IntPtr address) : base(address) { }

        protected override bool ReleaseHandle() => Native.nc_hits_destroy(handle) == Status.Ok;
    }

    internal sealed class CasterHandle : Handle
    {
        public CasterHandle(IntPtr address) : base(address) { }

        protected override bool ReleaseHandle() => Native.nc_caster_destroy(handle) == Status.Ok;
    }

    internal sealed class MeshHandle : Handle
    {
        public MeshHandle(IntPtr address) : base(address) { }

        protected override bool ReleaseHandle() => Native.nc_mesh_destroy(handle) == Status.Ok;
    }

    internal sealed class QueryHandle : Handle
    {
        public QueryHandle(IntPtr address) : base(address) { }

        protected override bool ReleaseHandle() => Native.nc_query_destroy(handle) == Status.Ok;
    }
#pragma warning restore CA1419
}
