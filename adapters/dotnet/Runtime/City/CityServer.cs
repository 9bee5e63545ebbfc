#nullable enable
using System;

namespace Netcore
{
    /// <summary>
    /// Traffic, pedestrians, lights and players. Each tick, tell it the crowd, and call <see cref="Step"/> and <see cref="Send"/>.
    /// </summary>
    public sealed unsafe partial class CityServer
    {
        private readonly Buffer<CityPlayer> players = new Buffer<CityPlayer>();
        private readonly Buffer<Obstacle> obstacles = new Buffer<Obstacle>();
        private readonly Buffer<ClientCamera> cameras = new Buffer<ClientCamera>();
        private readonly EventQueue<NcCityServerEvent> events;
        private readonly RulesBridge rules;

        internal CityServer(ReplicationServer replication)
        {
            (Replication, Prediction) = (replication, new PredictionServer(replication.Service));
            (events, rules) = (new EventQueue<NcCityServerEvent>(Raise), new RulesBridge(Prediction.Step));
        }

        /// <summary>A client who is ready has this player, with this entity.</summary>
        public event Action<ClientId, uint, EntityId>? PlayerSpawned;

        /// <summary>A client's player is gone. It has left its seat before.</summary>
        public event Action<ClientId, uint>? PlayerDespawned;

        /// <summary>A player has taken a seat.</summary>
        public event Action<Occupancy>? Entered;

        /// <summary>A player has left a seat.</summary>
        public event Action<Occupancy>? Exited;

        /// <summary>A player has taken the wheel of this vehicle. Stop moving it, and treat it as an obstacle.</summary>
        public event Action<uint>? TakenFromTraffic;

        /// <summary>This vehicle's driver has gone, and it stands until it is returned.</summary>
        public event Action<uint>? Parked;

        /// <summary>This player, who is the authority, has begun to claim more than the speed limit.</summary>
        public event Action<uint>? Speeding;

        /// <summary>For the game's own entities, and its own components on the city's.</summary>
        public ReplicationServer Replication { get; }

        /// <summary>For input's statistics and validator, and the game's own bots. The city runs the step.</summary>
        public PredictionServer Prediction { get; }

        /// <summary>How players move, and what they may do.</summary>
        public CityRules Rules { get => rules.Rules; set => rules.Rules = value; }

        private ServiceHandle Handle => Replication.Handle;

        /// <summary>Answers the clients' requests, moves the players and their vehicles by a tick, and raises the events.</summary>
        public void Step()
        {
            events.RequireIdle();
            Status status;
            using (new PredictionServer.Reviewing(Prediction))
            {
                status = rules.Run(static (handle, given) => Native.nc_city_server_step(handle, given));
            }
            try
            {
                status.Check();
            }
            finally
            {
                if (status.HasRun())
                {
                    events.Raise(Handle, static (handle, items, capacity, count) => Native.nc_city_server_events(handle, items, capacity, count));
                }
            }
        }

        /// <summary>Queues each client's packets for the current tick.</summary>
        public void Send() => Replication.Send();

        /// <summary>The players, in the order of their clients.</summary>
        public Batch<CityPlayer> Players() =>
            players.Fill(Handle, static (handle, items, capacity, count) => Native.nc_city_server_players(handle, items, capacity, count));

        /// <summary>The vehicles that players drive or have parked, which traffic must steer round.</summary>
        public Batch<Obstacle> Obstacles() =>
            obstacles.Fill(Handle, static (handle, items, capacity, count) => Native.nc_city_server_obstacles(handle, items, capacity, count));

        /// <summary>The clients' cameras, for the game's own culling.</summary>
        public Batch<ClientCamera> Cameras() =>
            cameras.Fill(Handle, static (handle, items, capacity, count) => Native.nc_city_server_cameras(handle, items, capacity, count));

        /// <summary>Sets what one client may see.</summary>
        public void SetSight(ClientId client, Sight sight)
        {
            NcSight raw = Native.NotNull(sight, nameof(sight)).Raw;
            Native.nc_city_server_set_sight(Handle, client.Value, &raw).Check();
        }

        /// <summary>Puts a client's player on its feet at a place, out of any vehicle.</summary>
        public void TeleportPlayer(ClientId client, NetPose place) => Native.nc_city_server_teleport_player(Handle, client.Value, &place).Check();

        /// <summary>Ends a client's player. The client's next ready signal spawns another.</summary>
        public void DespawnPlayer(ClientId client) => Native.nc_city_server_despawn_player(Handle, client.Value).Check();

        private void Raise(NcCityServerEvent next)
        {
            var place = new Occupancy(next.Player, next.Vehicle, next.Seat);
            switch (next.Kind)
            {
                case NcCityServerEventKind.PlayerSpawned: PlayerSpawned?.Invoke(next.Client, next.Player, next.Entity); break;
                case NcCityServerEventKind.PlayerDespawned: PlayerDespawned?.Invoke(next.Client, next.Player); break;
                case NcCityServerEventKind.Entered: Entered?.Invoke(place); break;
                case NcCityServerEventKind.Exited: Exited?.Invoke(place); break;
                case NcCityServerEventKind.TakenFromTraffic: TakenFromTraffic?.Invoke(next.Vehicle); break;
                case NcCityServerEventKind.Parked: Parked?.Invoke(next.Vehicle); break;
                case NcCityServerEventKind.Speeding: Speeding?.Invoke(next.Player); break;
            }
        }
    }
}
