#nullable enable
using System;

namespace Netcore
{
    public sealed partial class MeshConfig
    {
        /// <summary>How each node replicates.</summary>
        public ReplicationConfig Replication { get; } = new ReplicationConfig();

        /// <summary>How each node takes input.</summary>
        public InputConfig Input { get; } = new InputConfig();

        /// <summary>For a game that gives the frame its own clock: the date at which that clock read zero.</summary>
        public DateTimeOffset? ClockOrigin { get; set; }
    }

    /// <summary>
    /// One world on several server processes: its secret, settings, containers and directory. Build the same in every process,
    /// and make services its nodes with <see cref="NetworkService.AddWorker"/> and <see cref="NetworkService.AddGateway"/>.
    /// </summary>
    public sealed unsafe class ServerMesh : IDisposable
    {
        /// <summary>One without containers, whose directory is in memory. No client may have the secret.</summary>
        public ServerMesh(NetKey secret, MeshConfig? config = null)
        {
            config ??= new MeshConfig();
            (NcMeshConfig raw, NcReplicationConfig replication, NcInputConfig input) = (config.Raw, config.Replication.Raw, config.Input.Raw);
            raw.Replication = &replication;
            raw.Input = &input;
            raw.UnixTimeAtOriginNs = config.ClockOrigin?.ToUnixNanoseconds() ?? raw.UnixTimeAtOriginNs;
            IntPtr address;
            Native.nc_mesh_create(&secret, &raw, &address).Check();
            Handle = new MeshHandle(address);
        }

        internal MeshHandle Handle { get; }

        /// <summary>Keeps the directory in etcd, under a prefix that ends with a slash. It waits for etcd's answer, and throws without one.</summary>
        public ServerMesh UseEtcd(string[] endpoints, string prefix, string? user = null, string? password = null)
        {
            fixed (byte* urls = Utf8.Write(string.Join(",", endpoints)), under = Utf8.Write(prefix), name = Utf8.Write(user), secret = Utf8.Write(password))
            {
                Native.nc_mesh_use_etcd(Handle, urls, under, name, secret).Check();
            }
            return this;
        }

        /// <summary>Makes the first regions: a box cut into cells along x and z, numbered from 0.</summary>
        public ServerMesh AddGrid(Vec3 min, Vec3 max, uint columns, uint rows)
        {
            Native.nc_mesh_add_grid(Handle, (float*)&min, (float*)&max, columns, rows).Check();
            return this;
        }

        /// <summary>Adds a region. What is in none belongs to the nearest.</summary>
        public ServerMesh AddRegion(MeshRegion region)
        {
            Native.nc_mesh_add_regions(Handle, &region, 1).Check();
            return this;
        }

        /// <summary>Gives every entity of one prefab a container in its own space. A rider inside becomes its child.</summary>
        public ServerMesh AddCabin(ushort carrier, Vec3 min, Vec3 max, params ushort[] riders)
        {
            fixed (ushort* first = Native.NotNull(riders, nameof(riders)))
            {
                Native.nc_mesh_add_cabin(Handle, carrier, (float*)&min, (float*)&max, first, (nuint)riders.Length).Check();
            }
            return this;
        }

        /// <summary>Frees it. Its nodes go on.</summary>
        public void Dispose() => Handle.Dispose();
    }
}
