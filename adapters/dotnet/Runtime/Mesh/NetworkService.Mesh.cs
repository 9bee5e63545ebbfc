#nullable enable

namespace Netcore
{
    public sealed unsafe partial class NetworkService
    {
        private MeshNode? node;

        /// <summary>
        /// Makes a service, which is never started, a worker. It listens for other nodes on UDP at an address. They dial the
        /// public one, or without that where it is bound.
        /// </summary>
        public MeshWorker AddWorker(ServerMesh mesh, string address, string? publicAddress = null)
        {
            fixed (byte* bound = Utf8.Write(address), dialled = Utf8.Write(publicAddress))
            {
                Native.nc_worker_enable(Handle, Native.NotNull(mesh, nameof(mesh)).Handle, bound, dialled).Check();
            }
            return (MeshWorker)(node = new MeshWorker(this));
        }

        /// <summary>Makes a stopped service a gateway. Then start it as any server.</summary>
        public MeshGateway AddGateway(ServerMesh mesh)
        {
            Native.nc_gateway_enable(Handle, Native.NotNull(mesh, nameof(mesh)).Handle).Check();
            return (MeshGateway)(node = new MeshGateway(this));
        }

        /// <summary>A node's events come with its tick, so that none is about an entity that has moved on.</summary>
        private void PollNode()
        {
            while (node != null && !Handle.IsClosed && (node.Poll() || node.World.Poll()))
            {
            }
        }
    }
}
