using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    /// <summary>A row of cars, of which all but the first move, a pedestrian and a light.</summary>
    internal sealed class Town : IDisposable
    {
        public const int Cars = 50;

        private readonly VehicleSnapshot[] cars = new VehicleSnapshot[Cars];
        private readonly ushort[] models = Enumerable.Repeat((ushort)3, Cars).ToArray();
        private readonly PedestrianTransform[] pedestrians = { new PedestrianTransform { Id = 9 } };
        private readonly TrafficLightSnapshot[] lights = new TrafficLightSnapshot[1];

        public Town()
        {
            Server = Rig.Server.AddCityServer(new CityServerConfig { SpawnPoints = new[] { new NetPose(new Vec3(-2, 0, 0)) } });
            Client = Rig.Client.AddCityClient();
            Rig.Client.Connected += _ => Client.Ready();
            (Rig.OnTick, Rig.OnFrame) = (Step, Client.Update);
            Server.SpawnPedestrian(new PedestrianSpawn { Id = 9, Skin = 4, AnimationSpeed = 1 });
        }

        public Rig Rig { get; } = new Rig(protocol => protocol.AddCharacter());

        public CityServer Server { get; }

        public CityClient Client { get; }

        public void Dispose() => Rig.Dispose();

        private void Step(Tick tick)
        {
            for (uint id = 0; id < Cars; id++)
            {
                var position = new Vec3(3 * id, 0, id == 0 ? 0 : tick.Value * 0.1f);
                cars[id] = new VehicleSnapshot { Id = id, Position = position, Yaw = new PackedYaw(0), Velocity = new Half3(default) };
            }
            lights[0].State = (byte)(tick.Value / 20 % 3);
            Server.SetTraffic(cars, models);
            Server.SetPedestrians(pedestrians);
            Server.SetLights(lights);
            Server.Step();
            Server.Send();
        }
    }

    internal static class CityTests
    {
        public static void TheCrowdIsShown()
        {
            using var town = new Town();
            (CityClient city, var log) = (town.Client, new List<string>());
            city.PedestrianSpawned += (id, skin) => log.Add($"pedestrian {id} {skin}");
            city.PedestrianChanged += state => log.Add($"action {state.Action}");
            city.Ragdolled += hit => log.Add($"down {hit.ForceMultiplier}");
            city.StoodUp += id => log.Add($"up {id}");
            town.Rig.Start().Run(60);
            town.Server.SetPedestrianStates(new[] { new PedestrianState { Id = 9, Action = 2 } });
            town.Rig.Run(30);
            town.Server.Ragdoll(new PedestrianRagdoll { Id = 9, ForceDirection = new Vec3(1, 0, 0), ForceMultiplier = 40 });
            town.Rig.Run(30);
            That(city.Pedestrians().Single().IsFallen);
            town.Server.StandUp(9);
            town.Rig.Run(30);
            Equal("pedestrian 9 4, action 2, down 40, up 9", string.Join(", ", log.Where(line => line != "action 0")));
            Equal((Town.Cars, Town.Cars, 1, 1), (city.Vehicles().Count, city.Sounds(0.016f).Count, city.Lights().Count, city.Players().Count));
            Equal(town.Server.VehicleEntity(2), city.Vehicles()[2].Entity);
            Near(-2, city.Info.Player.Pose.Position.X, 0.1f);
            That(city.CorrectionOf(0, new NetPose(new Vec3(50, 0, 0))).IsTeleport);
        }

        public static void ASightKeepsTheDefaultsThatItDoesNotName()
        {
            using var town = new Town();
            town.Rig.Start().Run(60);
            var near = new Sight { RadiusMetres = 70 };
            Equal(new CityServerConfig().Sight.MaxCameraDistanceMetres, near.MaxCameraDistanceMetres);
            town.Server.SetSight(town.Rig.Id, near);
            town.Rig.Run(120);
            That(near.MaxCameraDistanceMetres > 0 && town.Client.Vehicles().Count is > 10 and < Town.Cars);
        }

        public static void TheRulesDecide()
        {
            using var town = new Town();
            (CityClient city, var log, bool isLocked, int steps) = (town.Client, new List<string>(), true, 0);
            var slow = new Gait { SpeedMetresPerSecond = 1 };
            town.Server.Rules = city.Rules = new CityRules
            {
                GaitOf = _ => slow,
                Slide = (EntityId _, ref Vec3 position, Vec3 motion) => (position += new Vec3(motion.X, 0, motion.Z)).Y == 0,
                Drive = (ref Chassis chassis, VehicleInput input, float _) => chassis.Position.Y = input.Throttle > 0 ? 7 : 0,
                Simulate = step => steps += step.With<Character>().Count,
                SpawnPlayer = (ClientId _, ref NetPose place) => (place.Position.X = -4) < 0 ? CityPrefab.Player : null,
                SeatCount = model => (byte)model,
                RefuseEntry = (_, _, _) => isLocked ? RefusalReason.Locked : null,
                DriverSpeedLimit = (_, _) => null,
                ChooseExit = (CityPlayer _, ref Vec3 position) => (position = new Vec3(9, 0, 9)).Y == 0 ? null : RefusalReason.Moving,
            };
            city.EnterRefused += (_, reason) => log.Add($"{reason}");
            city.Entered += place => log.Add($"seat {place.Seat}");
            town.Server.TakenFromTraffic += vehicle => log.Add($"taken {vehicle}");
            town.Server.Parked += vehicle => log.Add($"parked {vehicle}");
            town.Rig.Start().Run(60);
            city.SetWalking(new WalkInput { Right = 1 });
            city.RequestEnter(0);
            town.Rig.Run(62);
            Near(-3, city.Info.Player.Pose.Position.X, 0.2f);
            isLocked = false;
            city.SetWalking(default);
            city.RequestEnter(0);
            city.SetDriving(new DrivingControls { Throttle = 1 });
            town.Rig.Run(60);
            Near(7, town.Server.Obstacles().Single().Pose.Position.Y);
            city.RequestExit();
            town.Rig.Run(60);
            Near(new Vec3(9, 0, 9), town.Server.Players().Single().Pose.Position);
            Equal("Locked, taken 0, seat 0, parked 0", string.Join(", ", log));
            That(steps > 0);

            town.Server.Rules = new CityRules { Simulate = _ => throw new IOException("in a rule") };
            Throws<IOException>(() => town.Rig.Run(10), "in a rule");
            town.Server.Rules = new CityRules();
            town.Rig.Run(10);
        }

        public static void ACasterReportsEachChangeOfTarget()
        {
            using var caster = new InteractCaster(TimeSpan.FromSeconds(1), 3, (_, direction, reach) => direction.X > 0.9f ? (ulong)reach : 0);
            var log = new List<string>();
            caster.TargetChanged += (from, to) => log.Add($"{from}>{to}");
            caster.Update(TimeSpan.Zero, new NetPose(default, 90));
            caster.Update(TimeSpan.FromSeconds(0.5), new NetPose(default, 0));
            Equal(3ul, caster.Target);
            caster.Update(TimeSpan.FromSeconds(2), null);
            Equal("0>3 3>0", string.Join(" ", log));
        }
    }
}
