namespace Generator;

/// <summary>What of the header users see. All else is internal, under its C name.</summary>
internal static class Surface
{
    /// <summary>Types that are written by hand. Their layouts are checked like the rest.</summary>
    public static readonly HashSet<string> ByHand = ["NcPose"];

    public static readonly Dictionary<string, string> Handles = new()
    {
        ["NcProtocol"] = "ProtocolHandle",
        ["NcService"] = "ServiceHandle",
        ["NcTransport"] = "TransportHandle",
        ["NcMemoryNetwork"] = "MemoryNetworkHandle",
        ["NcHitWorld"] = "HitWorldHandle",
        ["NcCaster"] = "CasterHandle",
        ["NcMesh"] = "MeshHandle",
        ["NcStatusQuery"] = "QueryHandle",
    };

    /// <summary>Fields whose type no rule gives.</summary>
    public static readonly Dictionary<string, string> FieldTypes = new()
    {
        ["NcShownPedestrian.fall_rotation"] = "PackedRotation",
        ["NcOccupancyRefusal.reason"] = "RefusalReason",
    };

    /// <summary>Enums that C spells as constants with a prefix.</summary>
    public static readonly (string Prefix, string Name, bool IsFlags, string Doc)[] ConstantEnums =
    [
        ("NC_VEHICLE_", "VehicleStateFlags", true, "A vehicle's switches."),
        ("NC_REFUSAL_", "RefusalReason", false, "Why a player may not get in or out."),
    ];

    private static readonly HashSet<string> Public =
    [
        "Status", "LogLevel", "Strategy", "Delivery", "Direction", "Relevance", "Visibility", "SecondLogin",
        "TicketKey", "ServiceConfig", "ServerConfig", "ClientConfig", "SocketConfig", "ServiceInfo",
        "ConnectionStats", "Traffic", "MessageTraffic", "LinkConditions", "LinkCounters",
        "ReplicationConfig", "DisplayConfig", "DisplayInfo", "EntityPose", "EntityInfo", "Viewpoint", "StreamStats",
        "InputConfig", "InputStats", "PredictionConfig", "PredictionInfo", "TickTime", "Character", "WalkInput", "Gait",
        "MeshConfig", "MeshEvent", "MeshEventKind", "NodeInfo", "NodeState", "CaptureConfig", "ReplayInfo",
        "HitConfig", "HitStats", "Hitbox", "Attack", "Splash", "Impact", "Damage",
        "VehicleSnapshot", "VehicleSpawn", "VehicleInput", "TrafficBatch", "TrafficLightSnapshot", "TrafficLightBatch",
        "PedestrianSpawn", "PedestrianTransform", "PedestrianTransformBatch", "PedestrianState", "PedestrianCustomAnim",
        "PedestrianRagdoll", "LivePedestrian", "PedestrianInitialStateSnapshot", "CullPoint",
        "CityServerConfig", "CityClientConfig", "CityClientInfo", "Chassis", "Obstacle", "Sight", "ClientCamera",
        "ShownVehicle", "ShownPedestrian", "Correction", "EngineModel", "Tilt", "Eye", "Orbit", "OrbitCamera", "Platform", "Footing",
    ];

    /// <summary>Public types whose own name would say too little, or clash with an engine's.</summary>
    private static readonly Dictionary<string, string> Renamed = new()
    {
        ["NcReason"] = "DisconnectReason",
        ["NcState"] = "ServiceState",
        ["NcMode"] = "ServiceMode",
        ["NcSocket"] = "SocketKind",
        ["NcShape"] = "HitboxShape",
        ["NcRay"] = "HitRay",
        ["NcRegion"] = "MeshRegion",
        ["NcIdentity"] = "EntityIdentity",
        ["NcKey"] = "NetKey",
        ["NcMotion"] = "MotionKind",
        ["NcPose"] = "NetPose",
        ["NcPlayer"] = "CityPlayer",
        ["NcControls"] = "DrivingControls",
        ["NcSound"] = "VehicleSound",
    };

    public static string Name(string cName) => Renamed.GetValueOrDefault(cName) ?? (Public.Contains(cName[2..]) ? cName[2..] : cName);

    public static bool IsPublic(string cName) => Name(cName) != cName;
}
