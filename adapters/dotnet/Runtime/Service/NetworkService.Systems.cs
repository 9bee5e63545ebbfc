#nullable enable

namespace Netcore
{
    public sealed unsafe partial class NetworkService
    {
        private ReplicationServer? replicationServer;

        /// <summary>Gives a stopped service the server's side of replication.</summary>
        public ReplicationServer AddReplicationServer(ReplicationConfig? config = null)
        {
            NcReplicationConfig raw = (config ?? new ReplicationConfig()).Raw;
            Native.nc_world_enable(Handle, &raw).Check();
            return replicationServer = new ReplicationServer(this);
        }

        /// <summary>Gives a stopped service the client's side of replication.</summary>
        public ReplicationClient AddReplicationClient(DisplayConfig? config = null)
        {
            NcDisplayConfig raw = (config ?? new DisplayConfig()).Raw;
            Native.nc_display_enable(Handle, &raw).Check();
            return new ReplicationClient(this);
        }

        /// <summary>Gives a stopped service a city to serve, which brings its own replication and prediction.</summary>
        public CityServer AddCityServer(CityServerConfig? config = null)
        {
            config ??= new CityServerConfig();
            (NcCityServerConfig raw, NcReplicationConfig replication, NcInputConfig input) = (config.Raw, config.Replication.Raw, config.Input.Raw);
            NcSight sight = config.Sight.Raw;
            fixed (NetPose* points = config.SpawnPoints)
            {
                raw.Replication = &replication;
                raw.Input = &input;
                raw.Sight = &sight;
                raw.SpawnPoints = points;
                raw.SpawnPointCount = (nuint)(config.SpawnPoints?.Length ?? 0);
                Native.nc_city_server_enable(Handle, &raw).Check();
            }
            return new CityServer(replicationServer = new ReplicationServer(this));
        }

        /// <summary>Gives a stopped service a city to show, which brings its own replication and prediction.</summary>
        public CityClient AddCityClient(CityClientConfig? config = null)
        {
            config ??= new CityClientConfig();
            (NcCityClientConfig raw, NcDisplayConfig display, NcPredictionConfig prediction) = (config.Raw, config.Display.Raw, config.Prediction.Raw);
            raw.Display = &display;
            raw.Prediction = &prediction;
            Native.nc_city_client_enable(Handle, &raw).Check();
            return new CityClient(new ReplicationClient(this));
        }
    }
}
