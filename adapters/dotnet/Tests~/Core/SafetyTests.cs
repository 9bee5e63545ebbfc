using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    internal static class SafetyTests
    {
        public static void DisposingTwiceIsHarmlessAndLaterUseThrows()
        {
            (var rig, var protocol, var hits) = (new Rig(), new Protocol(), new HitWorld());
            ReplicationServer world = rig.Server.AddReplicationServer();
            rig.Start();
            foreach (IDisposable handle in new IDisposable[] { rig, rig, protocol, protocol, hits, hits })
            {
                handle.Dispose();
            }
            Throws<ObjectDisposedException>(() => rig.Server.Receive());
            Throws<ObjectDisposedException>(() => world.Spawn(Rig.Walker));
            Throws<ObjectDisposedException>(() => _ = rig.ServerLink.Port);
            Throws<ObjectDisposedException>(() => new NetworkService(protocol).Dispose());
            Throws<ObjectDisposedException>(() => hits.ForgetPast());
        }

        public static void AReceiverMayDisposeItsService()
        {
            using var rig = new Rig().Start();
            var heard = new List<string>();
            rig.Server.Register<Chat>(NetSide.Server, (chat, context) =>
            {
                Throws<InvalidOperationException>(() => context.Service.Receive(), "frame");
                context.Service.Dispose();
                heard.Add(chat.Text.ToString());
            });
            rig.Client.SendToServer(new Chat { Text = "first" });
            rig.Client.SendToServer(new Chat { Text = "second" });
            rig.Run(1);
            rig.Server.Receive(rig.Now);
            Equal("first", heard.Single());
        }

        public static void AReceiversExceptionLosesNoOtherMessage()
        {
            using var rig = new Rig().Start();
            uint sum = 0;
            rig.Server.Register<Note>(NetSide.Server, (note, _) => sum += note.Number == 0 ? throw new IOException("zero") : note.Number);
            Array.ForEach(new uint[] { 1, 0, 2 }, number => rig.Client.SendToServer(new Note { Number = number }));
            Throws<IOException>(() => rig.Run(5), "zero");
            rig.Run(1);
            Equal(3u, sum);
        }

        public static void ATransportsExceptionWaitsForTheNativeCallToEnd()
        {
            using var rig = new Rig();
            (var server, var client) = Pipe.Pair();
            (rig.ServerLink, rig.ClientLink) = (Transport.From(server), Transport.From(client));
            rig.Start();
            client.OnCall = () => throw new IOException("unplugged");
            Throws<IOException>(() => rig.Client.Receive(rig.Now), "unplugged");
            Throws<IOException>(() => rig.Client.Flush(rig.Now), "unplugged");
            client.OnCall = () => Fails(Status.Busy, () => rig.Client.Abort());
            rig.Client.Flush(rig.Now);
            client.OnCall = null;
            rig.Run(5);
            Equal(ServiceState.Connected, rig.Client.State);

            client.OnCall = () =>
            {
                rig.Client.Dispose();
                That(!client.IsDisposed);
            };
            rig.Client.Flush(rig.Now);
            That(client.IsDisposed && !server.IsDisposed);
        }

        public static void AListenersExceptionLeavesTheCallThatLogged()
        {
            using var rig = new Rig();
            NetcoreLog.Listen((_, _) => throw new IOException("disk full"));
            Throws<IOException>(() => rig.Start(), "disk full");
            NetcoreLog.Listen(null);
            Equal(ServiceState.Serving, rig.Server.State);
        }

        public static void AForgottenServiceIsCollected()
        {
            Pipe pipe = Pipe.Pair().Server;
            // On a thread of its own, since Mono takes stale words on a stack for references.
            var thread = new Thread(() =>
            {
                var service = new NetworkService(new Protocol());
                service.AddReplicationServer().AddPrediction().Validator = _ => service.State == ServiceState.Serving;
                service.StartServer(Transport.From(pipe));
            });
            thread.Start();
            thread.Join();
            for (int attempt = 0; attempt < 100 && !pipe.IsDisposed; attempt++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
                Thread.Sleep(10);
            }
            That(pipe.IsDisposed);
        }

        /// <summary>IL2CPP can only give native code a static method that is marked.</summary>
        public static void EveryCallbackIsStaticAndMarked()
        {
            const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
            var entries = typeof(Protocol).Assembly.GetTypes().SelectMany(type => type.GetFields(Statics))
                .Where(field => field.FieldType.Name == "Entry`1").Select(field => field.GetValue(null)).ToList();
            That(entries.Count >= 20);
            foreach (object entry in entries)
            {
                var callback = (Delegate)entry.GetType().GetProperty("Method").GetValue(entry);
                var mark = callback.Method.CustomAttributes.Single(given => given.AttributeType.Name == "MonoPInvokeCallbackAttribute");
                That(callback.Method.IsStatic && Equals(mark.ConstructorArguments[0].Value, callback.GetType()), callback.Method.Name);
            }
        }
    }
}
