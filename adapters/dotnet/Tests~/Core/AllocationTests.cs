using System;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    internal static class AllocationTests
    {
        private const int Frames = 300;

        // Both runtimes have this, and netstandard2.0 does not name it.
        private static readonly Func<long> AllocatedBytes =
            (Func<long>)typeof(GC).GetMethod("GetAllocatedBytesForCurrentThread").CreateDelegate(typeof(Func<long>));

        public static void TheMeasureSeesOneSmallObjectAFrame()
        {
            using var rig = new Rig().Start();
            object? kept = null;
            rig.OnFrame = () => kept = new object();
            That(BytesOfWarmFrames(rig) >= 16 * Frames && kept != null);
        }

        public static void MessagesReplicationPredictionAndHitsAllocateNothing()
        {
            using var walk = new Walk(rig =>
            {
                (var server, var client) = Pipe.Pair();
                (rig.ServerLink, rig.ClientLink) = (Transport.From(server), Transport.From(client));
            });
            using var hits = new HitWorld { Level = _ => null };
            (Rig rig, ReplicationServer world, ReplicationClient display) = (walk.Rig, walk.World, walk.Display);
            (var crowd, var poses, var tags, char[] letters) = (new EntityId[200], new EntityPose[200], new NetText[2], new char[20]);
            (int chats, int changes, int emitted, int damages, int drawn) = (0, 0, 0, 0, 0);
            world.Spawn(Rig.Walker, crowd);
            hits.Insert(crowd[0], new[] { Hitbox.Sphere(default, 1000) });
            walk.Server.Validator = review => review.Get<WalkInput>().Forward <= 1;
            rig.Server.Register<Chat>(NetSide.Server, (chat, context) => context.Reply(chat));
            rig.Client.Register<Chat>(NetSide.Client, (chat, _) => chats += chat.Tags[1].CopyTo(letters));
            display.ComponentChanged += change => changes += change.Is<Health>() ? display.Get<Health>(change.Entity).Name.ByteCount : 0;
            display.OnEmitted<Note>((_, _) => emitted++);
            rig.OnTick = (tick =>
            {
                for (int index = 0; index < crowd.Length; index++)
                {
                    poses[index] = new EntityPose(crowd[index], new NetPose(new Vec3(index, 0, tick.Value * 0.1f)));
                }
                world.SetPoses(poses);
                world.Set(crowd[0], new Health { Points = tick.Value % 100, Name = "Ann" });
                world.Emit(crowd[0], default(Note));
                hits.Record(world);
                hits.Shoot(new HitRay(new Vec3(0, 2000, 0), new Vec3(0, -1, 0), 2000), new Attack { Damage = 1 });
                damages += hits.TryTakeDamage(out _) ? rig.Server.Clients().Count : 0;
            }) + rig.OnTick;
            rig.OnFrame += () =>
            {
                (tags[0], tags[1]) = ("a", "b");
                rig.Client.SendToServer(new Chat { Text = "hello", Tags = tags });
                walk.Client.SetInput(new WalkInput { Right = (float)Math.Sin(rig.Client.Stats().Sent.Count) });
                drawn = 0;
                foreach (ref EntityPose shown in display.Poses())
                {
                    drawn += shown.Pose.Rotation.W != 2 ? 1 : 0;
                }
            };
            Equal(0, BytesOfWarmFrames(rig));
            That(chats > Frames && changes > 100 && emitted > 100 && damages > 100 && drawn == 201, $"{(chats, changes, emitted, damages, drawn)}");
        }

        public static void ACityAllocatesNothing()
        {
            using var town = new Town();
            (CityClient city, int lights, int drawn) = (town.Client, 0, 0);
            town.Server.Rules = city.Rules = new CityRules { Drive = (ref Chassis chassis, VehicleInput input, float seconds) => chassis.Roll(input, seconds) };
            city.LightChanged += _ => lights++;
            city.LocalPlayerSpawned += _ => city.RequestEnter(0);
            town.Rig.Start().OnFrame += () =>
            {
                city.SetDriving(new DrivingControls { Throttle = 0.2f, Steering = 1 });
                city.SetCamera(new CullPoint { Position = city.Info.Player.Pose.Position });
                drawn = city.Vehicles().Count + city.Pedestrians().Count + city.Sounds(0.016f).Count + town.Server.Obstacles().Count;
            };
            Equal(0, BytesOfWarmFrames(town.Rig));
            That(lights > 5 && drawn == 2 * Town.Cars + 2 && city.Info.Player.IsSeated, $"{(lights, drawn)}");
        }

        private static long BytesOfWarmFrames(Rig rig)
        {
            rig.Run(Frames);
            long before = AllocatedBytes();
            rig.Run(Frames);
            return AllocatedBytes() - before;
        }
    }
}
