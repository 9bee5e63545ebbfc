#nullable enable
using System;

namespace Netcore
{
    /// <summary>Seats with a meaning of their own. Passengers' count from 1.</summary>
    public static class Seat
    {
        /// <summary>The driver's.</summary>
        public const byte Driver = Native.NC_SEAT_DRIVER;

        /// <summary>In a request, the first free one other than the driver's.</summary>
        public const byte AnyPassenger = Native.NC_SEAT_ANY_PASSENGER;
    }

    /// <summary>The prefabs that a city takes for itself.</summary>
    public static class CityPrefab
    {
        /// <summary>That of its vehicles.</summary>
        public const ushort Vehicle = Native.NC_PREFAB_VEHICLE;

        /// <summary>That of its pedestrians.</summary>
        public const ushort Pedestrian = Native.NC_PREFAB_PEDESTRIAN;

        /// <summary>That of its traffic lights.</summary>
        public const ushort TrafficLight = Native.NC_PREFAB_TRAFFIC_LIGHT;

        /// <summary>That of a player, unless the rules choose another.</summary>
        public const ushort Player = Native.NC_PREFAB_PLAYER;
    }

    /// <summary>A player's place in a vehicle.</summary>
    public readonly struct Occupancy
    {
        internal Occupancy(uint player, uint vehicle, byte seat) => (Player, Vehicle, Seat) = (player, vehicle, seat);

        /// <summary>Which player.</summary>
        public uint Player { get; }

        /// <summary>Which vehicle.</summary>
        public uint Vehicle { get; }

        /// <summary>Which seat.</summary>
        public byte Seat { get; }
    }

    public unsafe partial struct Chassis
    {
        /// <summary>Drives for one step as the default rules do: as a simple car on level ground.</summary>
        public void Roll(VehicleInput input, float seconds)
        {
            Chassis rolled = this;
            Native.nc_chassis_roll(&rolled, &input, 1, seconds).Check();
            this = rolled;
        }
    }

    public sealed partial class CityServerConfig
    {
        /// <summary>What a client sees, until it is given its own.</summary>
        public Sight Sight { get; } = new Sight();

        /// <summary>For the replication beneath it.</summary>
        public ReplicationConfig Replication { get; } = new ReplicationConfig();

        /// <summary>For the input beneath it.</summary>
        public InputConfig Input { get; } = new InputConfig();

        /// <summary>Where players appear, taken in turn. By default it is the origin.</summary>
        public NetPose[]? SpawnPoints { get; set; }
    }

    public sealed partial class CityClientConfig
    {
        /// <summary>For the display beneath it.</summary>
        public DisplayConfig Display { get; } = new DisplayConfig();

        /// <summary>For the prediction beneath it.</summary>
        public PredictionConfig Prediction { get; } = new PredictionConfig();
    }

    public sealed unsafe partial class EngineModel
    {
        private const int MaxGears = 12;

        /// <summary>Sets the turns of the engine for one of the wheels, from first gear up, for at most 12 gears.</summary>
        public void SetGearRatios(params float[] ratios)
        {
            Raw.GearCount = Native.NotNull(ratios, nameof(ratios)).Length <= MaxGears
                ? (uint)ratios.Length
                : throw new ArgumentException($"there are at most {MaxGears} gears", nameof(ratios));
            for (int gear = 0; gear < ratios.Length; gear++)
            {
                Raw.GearRatios[gear] = ratios[gear];
            }
        }
    }
}
