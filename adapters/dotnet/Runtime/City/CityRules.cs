#nullable enable
using System;

namespace Netcore
{
    /// <summary>A <see cref="Slide"/> for one of a city's characters.</summary>
    public delegate bool SlideCharacter(EntityId character, ref Vec3 position, Vec3 motion);

    /// <summary>Drives a player's vehicle for one step. Throttle and steering run from -127 to 127.</summary>
    public delegate void DriveVehicle(ref Chassis chassis, VehicleInput input, float seconds);

    /// <summary>Gives the prefab for a ready client's player, or null for none. It may change where that appears.</summary>
    public delegate ushort? SpawnPlayer(ClientId client, ref NetPose place);

    /// <summary>Gives a refusal, or null to let a player get out. It may change where.</summary>
    public delegate RefusalReason? ChooseExit(CityPlayer player, ref Vec3 position);

    /// <summary>How players move, and what only the server decides. Whatever is null is as in a flat, empty world.</summary>
    /// <remarks>
    /// The server and each client must give the same answers up to <see cref="Simulate"/>; a client is asked no more. The rules
    /// run within a call on the service, so they cannot make one. What one throws leaves that call once it has finished.
    /// </remarks>
    public sealed class CityRules
    {
        /// <summary>How characters walk.</summary>
        public Gait? Gait { get; set; }

        /// <summary>Gives one character another gait, or null to leave it.</summary>
        public Func<EntityId, Gait?>? GaitOf { get; set; }

        /// <summary>Moves a character's feet.</summary>
        public SlideCharacter? Slide { get; set; }

        /// <summary>Drives a player's vehicle.</summary>
        public DriveVehicle? Drive { get; set; }

        /// <summary>Steps whatever else the game predicts, before the players move.</summary>
        public Action<SimulationStep>? Simulate { get; set; }

        /// <summary>Chooses a player's prefab and place.</summary>
        public SpawnPlayer? SpawnPlayer { get; set; }

        /// <summary>How many seats a model has, with the driver's.</summary>
        public Func<ushort, byte>? SeatCount { get; set; }

        /// <summary>The last check on a player's request for a vehicle and a seat. It gives a refusal, or null.</summary>
        public Func<CityPlayer, uint, byte, RefusalReason?>? RefuseEntry { get; set; }

        /// <summary>Gives a speed limit in metres a second if this driver's own physics moves the vehicle, or null if the server does.</summary>
        public Func<CityPlayer, uint, float?>? DriverSpeedLimit { get; set; }

        /// <summary>Checks where a player would get out.</summary>
        public ChooseExit? ChooseExit { get; set; }
    }
}
