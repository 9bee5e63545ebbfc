using System;
using System.Diagnostics;
using System.Globalization;

namespace Netcore.Tests
{
    /// <summary>The C# side of adapters/ffi/benches/poses.rs, with the same world.</summary>
    internal static class PoseBenchmark
    {
        private const int Count = 5000, WarmingFrames = 300;

        public static void Run()
        {
            using var protocol = new Protocol().AddPrefab(new Prefab(0, "walker"));
            using var host = new NetworkService(protocol);
            using var network = new MemoryNetwork();
            (ReplicationServer world, ReplicationClient display) = (host.AddReplicationServer(), host.AddReplicationClient());
            host.StartHost(network.Server());
            (EntityId[] entities, EntityPose[] poses) = (new EntityId[Count], new EntityPose[Count]);
            world.Spawn(0, entities);
            for (int frame = 1; Console.ReadLine() != null; frame++)
            {
                var now = TimeSpan.FromTicks(frame * Rig.FrameTicks);
                host.Receive(now);
                while (host.NextTick(out Tick tick))
                {
                    for (int index = 0; index < Count; index++)
                    {
                        poses[index] = new EntityPose(entities[index], new NetPose(new Vec3(index, 0, tick.Value * 0.07f), index % 360));
                    }
                    world.SetPoses(poses);
                    world.Send();
                }
                display.Update();
                host.Flush(now);

                long began = Stopwatch.GetTimestamp();
                int count = display.Poses().Count;
                double microseconds = (Stopwatch.GetTimestamp() - began) * 1e6 / Stopwatch.Frequency;
                Expect.That(frame < WarmingFrames || count == Count);
                Console.WriteLine(microseconds.ToString(CultureInfo.InvariantCulture));
            }
        }
    }
}
