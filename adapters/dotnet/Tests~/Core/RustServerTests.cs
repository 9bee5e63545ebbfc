using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    /// <summary>Against adapters/ffi/examples/c_peer, over UDP on loopback.</summary>
    internal static class RustServerTests
    {
        private enum AimKind { Nowhere, At, Along }

        private enum Mood : byte { Calm, Late }

        public static void TypesTravelAsRustDerivesThem()
        {
            using var protocol = new Protocol().AddMessage<Note>().AddMessage<Order>().AddMessage<Aim>().AddMessage<TrafficBatch>()
                .AddComponent<Cargo>().AddCharacter().AddCharacterParts().AddPrefab(new Prefab(1, "truck"));
            using var client = new NetworkService(protocol);
            ReplicationClient display = client.AddReplicationClient();
            (int messages, EntityId truck) = (0, default);
            client.Register<TrafficBatch>(NetSide.Client, (batch, _) => Equal((2, 8u, 0), (batch.Vehicles.Count, batch.Vehicles[1].Id, messages++)));
            client.Register<Aim>(NetSide.Client, (aim, _) => Equal((AimKind.At, 4ul, 1), (aim.Kind, aim.Client.Value, messages++)));
            client.Register<Order>(NetSide.Client, (order, context) =>
            {
                That(order.IsUrgent && order.Small == -3 && order.Count == 300 && order.Place.Y == -8 && order.Tick.Value == 70_000);
                That(order.Name.ToString() == "bus" && order.Aims[1].Way == new Vec3(1, 2, 3) && order.Bytes[1] == 2 && order.Stops[1] == 600);
                Equal(1ul, client.Stats().InvalidMessages);
                context.Reply(order);
                messages++;
            });
            display.Spawned += spawn => truck = spawn.Entity;
            Equal("all is as it was sent", Play(client, "serve", () =>
            {
                display.Update();
                if (messages == 3 && display.TryGet(truck, out Cargo cargo))
                {
                    That(cargo.Loads.First.Tons == -5 && cargo.Loads.Second.Share == 0.1 && cargo.Mood == Mood.Late && cargo.Heading == 45);
                    That(cargo.Route.SequenceEqual(new ushort[] { 1, 2, 3 }) && cargo.Aim.Client.Value == 4 && cargo.Trailer == truck);
                    display.Propose(truck, cargo);
                    messages++;
                }
            }));
        }

        public static void APlayerWalksToACarAndDrivesIt()
        {
            using var protocol = new Protocol();
            using var client = new NetworkService(protocol);
            CityClient city = client.AddCityClient();
            (bool hasAsked, ushort model) = (false, 0);
            client.Connected += _ => city.Ready();
            city.VehicleSpawned += (_, number) => model = number;
            city.EnterRefused += (_, _) => hasAsked = false;
            Equal("the car has arrived", Play(client, "city", () =>
            {
                bool isNear = city.Info.HasPlayer && city.Info.Player.Pose.Position.X > 3;
                city.SetWalking(new WalkInput { Right = isNear ? 0 : 1 });
                city.SetDriving(new DrivingControls { Throttle = 1 });
                city.Update();
                if (isNear && !hasAsked && client.State == ServiceState.Connected)
                {
                    city.RequestEnter(7);
                    hasAsked = true;
                }
            }));
            That(model == 3 && city.Prediction.Info.Ticks > 0);
        }

        /// <summary>Runs frames until the server says goodbye, and gives its words.</summary>
        private static string Play(NetworkService client, string mode, Action frame)
        {
            var start = new ProcessStartInfo(Program.Setting("RUST_PEER"), mode) { RedirectStandardOutput = true, UseShellExecute = false };
            using Process server = Process.Start(start);
            try
            {
                Disconnection? end = null;
                client.Disconnected += given => end = given;
                client.ConnectFailed += given => end = given;
                using var transport = Transport.Connect(server.StandardOutput.ReadLine());
                client.StartClient(transport);
                for (client.Receive(); end == null; client.Receive())
                {
                    frame();
                    client.Flush();
                    Thread.Sleep(10);
                }
                client.Flush();
                That(end.Reason == DisconnectReason.ServerStopped, end.ToString());
                server.WaitForExit();
                Equal(0, server.ExitCode);
                return end.Text;
            }
            finally
            {
                if (!server.HasExited)
                {
                    server.Kill();
                }
            }
        }

#pragma warning disable CS0649 // Only the server writes these fields.
        [Message(3, Direction = Direction.ToClient)]
        private struct Aim
        {
            public AimKind Kind;
            [Variant(AimKind.At), Wire(Name = "0")] public ClientId Client;
            [Variant(AimKind.Along), Wire(As = Packing.Half3)] public Vec3 Way;
        }

        private struct Pair<T>
        {
            public T First, Second;
        }

        private struct Point
        {
            public float X, Y;
        }

        [Message(2)]
        private struct Order
        {
            public bool IsUrgent;
            [Wire(Bits = 5)] public sbyte Small;
            [Wire(Varint = true)] public ulong? Count;
            [Wire(As = Packing.Array, Min = -8, Max = 8, Precision = 0.5)] public Point Place;
            [Wire(MaxLength = 15)] public NetText Name;
            [Wire(Skip = true)] public int Local;
            public Slice<Aim> Aims;
            public Slice<byte> Bytes;
            [Wire(As = Packing.Records)] public Slice<ushort> Stops;
            public Tick Tick;
        }

        private struct Load
        {
            [Wire(Min = -5, Max = 40)] public short Tons;
            public double Share;
        }

        [Replicated(1, Strategy.OwnerAuthoritative)]
        private struct Cargo
        {
            [Wire(As = Packing.Array)] public Pair<Load> Loads;
            public Mood Mood;
            [Wire(As = Packing.Angle)] public float Heading;
            [Wire(MaxLength = 64)] public Slice<ushort> Route;
            [Wire(Encoded = true)] public Aim Aim;
            public EntityId Trailer;
        }
#pragma warning restore CS0649
    }
}
