using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    internal static class OperationsTests
    {
        public static void AClientResumesAndIsSentOnByADrainingServer()
        {
            using var rig = new Rig();
            using var other = new MemoryNetwork();
            using Transport door = other.Server(), second = other.Client(), asker = other.Client();
            var log = new List<string>();
            rig.Client.Suspended += () => log.Add("suspended");
            rig.Client.Resumed += () => log.Add("resumed");
            rig.Client.Disconnected += end => log.Add(end.Reason.ToString());
            rig.Start(new ServerConfig { GracePeriodMs = 5000 }).Server.AddTransport(door);
            rig.Client.ResumeOver(second);
            That(rig.Client.IsSuspended());
            rig.Run(60);

            rig.Server.SetStatusData(new byte[] { 1, 2 });
            rig.Server.Drain(TimeSpan.FromMinutes(1));
            using var query = new StatusQuery(asker);
            That(query.Poll(rig.Now) == null);
            rig.Run(2);
            ServerStatus status = query.Poll(rig.Now)!;
            Equal((1u, false, "1 2"), (status.Clients, status.IsAdmitting, string.Join(" ", status.Data)));

            That(rig.Client.Redirection == null);
            rig.Server.Redirect(rig.Id, new Redirection("harbour:7777") { Ticket = new byte[] { 9 } });
            rig.Run(60);
            Redirection to = rig.Client.Redirection!;
            Equal(("harbour:7777", (byte)9, false), (to.Address, to.Ticket!.Single(), to.PinnedKey.HasValue));
            Equal(("suspended resumed Redirected", ServiceState.Stopped), (string.Join(" ", log), rig.Server.State));
        }

        public static void ARollingCaptureIsWrittenOnlyWhenDumped()
        {
            using Rig live = new Rig(), later = new Rig();
            using var file = new MemoryStream();
            live.OnFrame = () => live.Client.WriteCapture(file);
            live.Client.StartCapture(new CaptureConfig { WindowMs = 1000 });
            live.Start().Run(60);
            Equal(0, file.Length);
            live.Client.DumpCapture(file);
            later.Client.StartReplay(file.ToArray());
        }

        public static void ACapturePlaysBackThroughAnOrdinaryClient()
        {
            using Rig live = new Rig(), later = new Rig();
            using var file = new MemoryStream();
            ReplicationServer world = live.Server.AddReplicationServer();
            ReplicationClient shown = live.Client.AddReplicationClient(), replayed = later.Client.AddReplicationClient();
            EntityId walker = world.Spawn(Rig.Walker);
            live.OnTick = tick =>
            {
                world.SetPose(walker, new NetPose(new Vec3(Math.Min(tick.Value, 60), 0, 0), 0));
                world.Send();
            };
            live.OnFrame = () =>
            {
                shown.Update();
                live.Client.WriteCapture(file);
            };
            live.Client.StartCapture();
            live.Start().Run(250);
            live.Client.StopCapture(file);

            later.OnFrame = replayed.Update;
            later.Client.StartReplay(file.ToArray());
            later.Client.SetReplaySpeed(4);
            later.Run(100);
            That(later.Client.Replay.IsAtEnd && replayed.TryGetPose(walker, out NetPose end) && Math.Abs(end.Position.X - 60) < 0.1f);
            later.Client.SetReplaySpeed(1);
            later.Client.SeekReplay(TimeSpan.FromSeconds(1.5));
            later.Run(20);
            That(replayed.TryGetPose(walker, out NetPose earlier) && earlier.Position.X is > 25 and < 40, $"{earlier.Position}");
            Fails(Status.InvalidState, () => live.Client.PauseReplay(true));
        }
    }
}
