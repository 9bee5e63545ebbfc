using System;
using System.Collections.Generic;
using System.Linq;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    internal static class MeshTests
    {
        private const uint Odometer = 7;

        public static void AWalkerCrossesToAnotherWorkerWithItsPrivateData()
        {
            using Protocol protocol = Rig.NewProtocol();
            using ServerMesh mesh = new ServerMesh(NetKey.Generate(), new MeshConfig { MinWorkers = 2 }).AddGrid(default, new Vec3(200, 0, 200), 2, 1);
            Fails(Status.InvalidArgument, () => mesh.UseEtcd(Array.Empty<string>(), "game/"));
            using NetworkService west = new NetworkService(protocol), east = new NetworkService(protocol);
            using var rig = new Rig();
            NetworkService[] services = { west, east };
            MeshWorker[] workers = services.Select(service => service.AddWorker(mesh, "127.0.0.1:0")).ToArray();
            (MeshGateway gateway, ReplicationClient display) = (rig.Server.AddGateway(mesh), rig.Client.AddReplicationClient());
            (EntityId walker, var log, int despawns) = (default, new List<string>(), 0);
            display.Despawned += _ => despawns++;
            foreach (MeshWorker worker in workers)
            {
                worker.World.OnCall<Note>((note, request) => log.Add($"call {note.Number} on {worker.Info.Node}"));
                worker.Happened += happened =>
                {
                    if (happened.Kind == MeshEventKind.Greet)
                    {
                        walker = worker.World.Spawn(Rig.Walker);
                        worker.World.SetPose(walker, new NetPose(new Vec3(worker.JoinData(happened.Client)[0], 0, 0), 0));
                        worker.World.SetPlayer(walker, happened.Client);
                        worker.SetPrivate(Odometer, walker, 1000L);
                    }
                };
            }
            gateway.Watch(Array.Empty<uint>());
            rig.OnTick = _ => gateway.World.Send();
            rig.OnFrame = () =>
            {
                display.Update();
                for (int index = 0; index < 2; index++)
                {
                    services[index].Receive(rig.Now);
                    while (services[index].NextTick(out _))
                    {
                        Walk(workers[index]);
                    }
                    services[index].Flush(rig.Now);
                }
            };
            rig.Start(client: new ClientConfig { JoinData = new byte[] { 80 } }).Run(400);

            EntityIdentity identity = gateway.Identify(walker)!.Value;
            MeshWorker holder = workers.Single(worker => worker.Info.Node == identity.Authority), other = workers.Single(worker => worker != holder);
            That(identity.Region == 1 && identity.Epoch > 1 && identity.Owner == rig.Id && gateway.Info.IsWhole);
            That(holder.TryGetPrivate(Odometer, walker, out long metres) && metres == 1030 && !other.TryGetPrivate(Odometer, walker, out long _));
            That(display.TryGetPose(walker, out NetPose pose) && despawns == 0);
            Near(new Vec3(110, 0, 0), pose.Position, 0.1f);
            Fails(Status.NotAllowed, () => other.World.Despawn(walker));
            other.Call(walker, new Note { Number = 5 });
            rig.Run(20);
            Equal($"call 5 on {identity.Authority}", string.Join(", ", log));

            holder.Drain();
            rig.Run(300);
            That(holder.Info.State == NodeState.Left && other.OwnEntities().Single() == walker && despawns == 0);
        }

        private static void Walk(MeshWorker worker)
        {
            foreach (EntityId entity in worker.OwnEntities())
            {
                Vec3 position = worker.World.Describe(entity).LocalPose.Position;
                if (position.X < 110 && worker.TryGetPrivate(Odometer, entity, out long metres))
                {
                    worker.World.SetPose(entity, new NetPose(position + new Vec3(1, 0, 0), 0));
                    worker.SetPrivate(Odometer, entity, metres + 1);
                }
            }
            worker.World.Send();
        }
    }
}
