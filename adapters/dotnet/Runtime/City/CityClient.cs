#nullable enable
using System;

namespace Netcore
{
    /// <summary>
    /// A city as one player sees it. Each frame, after receiving, set the controls, call <see cref="Update"/>, and draw.
    /// </summary>
    public sealed unsafe partial class CityClient
    {
        private readonly Buffer<ShownVehicle> vehicles = new Buffer<ShownVehicle>();
        private readonly Buffer<ShownPedestrian> pedestrians = new Buffer<ShownPedestrian>();
        private readonly Buffer<TrafficLightSnapshot> lights = new Buffer<TrafficLightSnapshot>();
        private readonly Buffer<CityPlayer> players = new Buffer<CityPlayer>();
        private readonly Buffer<VehicleSound> sounds = new Buffer<VehicleSound>();
        private readonly EventQueue<NcCityClientEvent> events;
        private readonly RulesBridge rules;

        internal CityClient(ReplicationClient replication)
        {
            (Replication, Prediction) = (replication, new PredictionClient(replication));
            (events, rules) = (new EventQueue<NcCityClientEvent>(Raise), new RulesBridge(Prediction.Step));
        }

        /// <summary>For the game's own entities, and its own components on the city's. The city updates it.</summary>
        public ReplicationClient Replication { get; }

        /// <summary>For the game's own input and predicted components. The city updates it.</summary>
        public PredictionClient Prediction { get; }

        /// <summary>How players move, which must be as on the server.</summary>
        public CityRules Rules { get => rules.Rules; set => rules.Rules = value; }

        /// <summary>The client's own player and standing.</summary>
        public CityClientInfo Info
        {
            get
            {
                CityClientInfo info;
                Native.nc_city_client_info(Handle, &info, (nuint)sizeof(CityClientInfo)).Check();
                return info;
            }
        }

        private ServiceHandle Handle => Replication.Handle;

        /// <summary>Tells the server that the level has loaded, so that it spawns this client's player.</summary>
        public void Ready() => Native.nc_city_client_ready(Handle).Check();

        /// <summary>Asks for the whole city afresh, as after reloading a level.</summary>
        public void RequestInitialState() => Native.nc_city_client_request_initial_state(Handle).Check();

        /// <summary>Sends the controls, predicts, moves the display on, and raises the events of all three systems.</summary>
        public void Update()
        {
            events.RequireIdle();
            Prediction.RequireIdle();
            Status status = rules.Run(static (handle, given) => Native.nc_city_client_update(handle, given));
            try
            {
                status.Check();
            }
            finally
            {
                if (status.HasRun())
                {
                    RaiseEvents();
                }
            }
        }

        /// <summary>Sets the camera, which is sampled now and then. Without matrices it sees all round.</summary>
        public void SetCamera(CullPoint camera) => Native.nc_city_client_set_camera(Handle, &camera).Check();

        /// <summary>Samples an entity's position in place of a camera.</summary>
        public void Follow(EntityId entity) => Native.nc_city_client_follow(Handle, entity.Value).Check();

        /// <summary>Sets the controls on foot, until they are set again.</summary>
        public void SetWalking(WalkInput controls) => Native.nc_city_client_set_walking(Handle, &controls).Check();

        /// <summary>Sets the controls at the wheel, until they are set again.</summary>
        public void SetDriving(DrivingControls controls) => Native.nc_city_client_set_driving(Handle, &controls).Check();

        /// <summary>Asks for a seat. <see cref="Entered"/> or <see cref="EnterRefused"/> answers.</summary>
        public void RequestEnter(uint vehicle, byte seat = Seat.Driver) => Native.nc_city_client_request_enter(Handle, vehicle, seat).Check();

        /// <summary>Asks to get out. <see cref="Exited"/> or <see cref="ExitRefused"/> answers.</summary>
        public void RequestExit() => Native.nc_city_client_request_exit(Handle).Check();

        /// <summary>As the authority of the vehicle that it drives, says where the engine has that. Call it each frame.</summary>
        public void ClaimVehiclePose(NetPose pose) => Native.nc_city_client_claim_vehicle_pose(Handle, &pose).Check();

        /// <summary>The vehicles in sight, in rising order of id.</summary>
        public Batch<ShownVehicle> Vehicles() =>
            vehicles.Fill(Handle, static (handle, items, capacity, count) => Native.nc_city_client_vehicles(handle, items, capacity, count));

        /// <summary>The pedestrians in sight, in rising order of id.</summary>
        public Batch<ShownPedestrian> Pedestrians() =>
            pedestrians.Fill(Handle, static (handle, items, capacity, count) => Native.nc_city_client_pedestrians(handle, items, capacity, count));

        /// <summary>Every traffic light, in rising order of id.</summary>
        public Batch<TrafficLightSnapshot> Lights() =>
            lights.Fill(Handle, static (handle, items, capacity, count) => Native.nc_city_client_lights(handle, items, capacity, count));

        /// <summary>The players in sight, in rising order of id.</summary>
        public Batch<CityPlayer> Players() =>
            players.Fill(Handle, static (handle, items, capacity, count) => Native.nc_city_client_players(handle, items, capacity, count));

        /// <summary>What to do about a vehicle that the engine's own physics has at this pose.</summary>
        public Correction CorrectionOf(uint vehicle, NetPose pose)
        {
            Correction correction;
            Native.nc_city_client_corrections(Handle, &vehicle, &pose, 1, &correction).Check();
            return correction;
        }

        /// <summary>Gives the vehicles of one model another engine than the default.</summary>
        public void SetEngine(ushort model, EngineModel engine)
        {
            NcEngineModel raw = Native.NotNull(engine, nameof(engine)).Raw;
            Native.nc_city_client_set_engine(Handle, model, &raw).Check();
        }

        /// <summary>Moves the vehicles' sounds on by a frame of this length, and lists them as <see cref="Vehicles"/> does.</summary>
        public Batch<VehicleSound> Sounds(float seconds) => sounds.Fill((Handle, Seconds: (IntPtr)(&seconds)), static (given, items, capacity, count) =>
        {
            Status status = Native.nc_city_client_sounds(given.Handle, *(float*)given.Seconds, items, capacity, count);
            // They have moved on, even if the call must be repeated with more room.
            *(float*)given.Seconds = 0;
            return status;
        });
    }
}
