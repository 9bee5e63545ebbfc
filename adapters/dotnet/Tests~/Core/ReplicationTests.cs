using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    internal static class ReplicationTests
    {
        public static void EntitiesAndComponentsCrossABadLink()
        {
            using var rig = new Rig();
            rig.ClientLink.Simulate(new LinkConditions { DelayMs = 30, Loss = 0.1 }, seed: 1);
            (ReplicationServer world, ReplicationClient display) = Start(rig);
            var jobs = new SendJobs(2, (count, run) => Parallel.For(0, count, run));
            rig.OnTick = _ => world.SendInJobs(jobs);
            (var entities, var shown, int changes) = (new EntityId[500], new HashSet<EntityId>(), 0);
            display.Spawned += spawn => That(spawn.Prefab == Rig.Walker && shown.Add(spawn.Entity));
            display.Despawned += gone => That(shown.Remove(gone.Entity));
            display.ComponentChanged += change => changes += change.Is<Health>() ? 1 : 0;
            world.Spawn(Rig.Walker, entities);
            world.SetPoses(entities.Select((entity, index) => new EntityPose(entity, new NetPose(new Vec3(index, 0, 5), 90))).ToArray());
            world.Set(new Batch<EntityId>(entities, 2), new[] { new Health { Points = 10.2f, Name = "Ann", Ammunition = 3 }, new Health { Name = "Bo", Ammunition = 4 } });
            world.SetPlayer(entities[1], rig.Id);
            rig.Run(200);

            (var health, bool[] found) = (new Health[3], new bool[3]);
            display.Get(new Batch<EntityId>(entities, 3), health, found);
            Equal("True True False", string.Join(" ", found));
            Equal((10f, "Ann", 0, "Bo", 4), (health[0].Points, health[0].Name.ToString(), (int)health[0].Ammunition, health[1].Name.ToString(), (int)health[1].Ammunition));
            Fails(Status.NotFound, () => display.Get<Health>(entities[2]));
            Throws<ArgumentException>(() => display.Get(entities, health), "500 are needed");
            That(display.TryGetPose(entities[7], out NetPose pose) && display.Describe(entities[1]).IsLocalPlayer);
            Near(new Vec3(7, 0, 5), pose.Position, 0.1f);
            Near(90, pose.Rotation.YawDegrees, 5);
            Equal((500, 500), (display.Poses().Count, shown.Count));

            world.Set(entities[0], new Health { Points = 9, IsShielded = true });
            world.SetViewpoint(rig.Id, new Viewpoint(default, 100));
            rig.Run(200);
            That(changes == 1 && shown.Count is > 90 and < 110 && shown.SetEquals(display.Entities()), $"{changes} {shown.Count}");
            That(world.Sees(rig.Id, entities[0]) && !world.Sees(rig.Id, entities[400]) && rig.ClientLink.Counters.Incoming.LostDatagrams > 0);
        }

        public static void CallsProposalsAndEmittedMessagesFindTheirHandlers()
        {
            using var rig = new Rig();
            (ReplicationServer world, ReplicationClient display) = Start(rig);
            (EntityId door, var log) = (world.Bind(Rig.Walker, placement: 12), new List<string>());
            world.Set(door, new Health { Points = 1 });
            world.SetOwner(door, rig.Id);
            world.OnCall<Chat>((chat, request) => world.Emit(request.Entity, chat));
            world.OnProposal<Health>((health, _) => health.Points <= 50);
            world.PoseValidator = (pose, _) => pose.Position.X < 10;
            display.Spawned += spawn => log.Add($"placed {spawn.Placement}");
            display.OnEmitted<Chat>((chat, source) => log.Add($"{chat.Text} {source == door}"));
            display.ComponentRefused += refusal => log.Add($"refused {refusal.Is<Health>()}");
            display.PoseRefused += _ => log.Add("pose refused");
            rig.Run(30);
            display.Call(door, new Chat { Text = "knock" });
            rig.Run(30);
            foreach (float value in new[] { 5f, 60 })
            {
                display.Propose(door, new Health { Points = value });
                rig.Run(30);
                display.ProposePose(door, new NetPose(new Vec3(value, 0, 0)));
                rig.Run(30);
            }
            Equal("placed 12, knock True, refused True, pose refused", string.Join(", ", log));
            Equal((5f, 5f), (world.Get<Health>(door).Points, world.Describe(door).LocalPose.Position.X));
        }

        public static void AHandlersExceptionLosesNoOtherEvent()
        {
            using var rig = new Rig();
            (ReplicationServer world, ReplicationClient display) = Start(rig);
            int spawns = 0;
            display.Spawned += _ =>
            {
                Throws<InvalidOperationException>(display.Update, "handler");
                throw new IOException($"spawn {++spawns}");
            };
            world.Spawn(Rig.Walker, new EntityId[3]);
            Throws<IOException>(() => rig.Run(30), "spawn 1");
            rig.Run(30);
            Equal(3, spawns);
        }

        private static (ReplicationServer, ReplicationClient) Start(Rig rig)
        {
            (ReplicationServer world, ReplicationClient display) = (rig.Server.AddReplicationServer(), rig.Client.AddReplicationClient());
            (rig.OnTick, rig.OnFrame) = (_ => world.Send(), display.Update);
            rig.Start().Run(100);
            return (world, display);
        }
    }
}
