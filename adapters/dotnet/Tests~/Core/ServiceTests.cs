using System;
using System.Collections.Generic;
using System.Linq;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    internal static class ServiceTests
    {
        public static void TheQuickStartRuns() => QuickStart.Run();

        public static void ReceiversGetTheirSidesMessagesUntilRemoved()
        {
            using var rig = new Rig().Start();
            (var heard, int unhandled) = (new List<uint>(), 0);
            IDisposable echo = rig.Server.Register(NetSide.Server, new Doubler());
            rig.Server.MessageUnhandled += context => unhandled += context.MessageId;
            rig.Client.Register<Note>(NetSide.Client, (note, _) => heard.Add(note.Number));
            rig.Client.SendToServer(new Note { Number = 21 }, new Channel(Delivery.Sequenced, 3));
            rig.Run(5);
            echo.Dispose();
            echo.Dispose();
            rig.Client.SendToServer(new Note { Number = 1 });
            rig.Server.BroadcastExcept(rig.Id, new Note { Number = 2 });
            rig.Server.BroadcastToClients(new Note { Number = 3 });
            rig.Run(5);
            Equal(("42 3", 1), (string.Join(" ", heard), unhandled));
            Equal(rig.Id, rig.Server.Clients().Single());
            Equal(2ul, rig.Client.Traffic().Single(traffic => traffic.Name == "Note").Sent.Count);
            That(rig.Server.Stats(rig.Id).IsEncrypted && rig.Client.Shares<Chat>() && rig.Client.MaxMessageBytes(Delivery.Unreliable) > 1000);
        }

        public static void AServerAdmitsByTicketAndKicks()
        {
            using var rig = new Rig();
            (NetKey secret, var key) = (NetKey.Generate(), new TicketKey { Id = 1, Secret = new NetKey(NetKey.Generate().ToArray()) });
            Disconnection? end = null;
            rig.Client.Disconnected += given => end = given;
            rig.Server.JoinRequested += client =>
            {
                ClientInfo info = rig.Server.InfoOf(client);
                Equal((77ul, 5, 9), (info.Ticket!.Account, (int)info.Ticket.UserData.Single(), (int)info.JoinData.Single()));
                rig.Server.Accept(client);
            };
            byte[] ticket = new Ticket(77, DateTimeOffset.UtcNow.AddHours(1), new byte[] { 5 }).Seal(key);
            rig.Start(
                new ServerConfig { Key = secret, Tickets = new TicketPolicy(key), AdmitsManually = true, TickRateHz = 30 },
                new ClientConfig { PinnedKey = secret.ToPublic(), Ticket = ticket, JoinData = new byte[] { 9 } });
            Equal((ServiceState.Connected, 30u), (rig.Client.State, rig.Client.Info.TickRateHz));
            rig.Server.Kick(rig.Id, "tschüß");
            rig.Run(20);
            Equal((DisconnectReason.Kicked, "tschüß"), (end!.Reason, end.Text));
        }

        public static void AWrongPinFailsTheConnection()
        {
            using var rig = new Rig();
            DisconnectReason reason = default;
            rig.Client.ConnectFailed += end => reason = end.Reason;
            rig.Start(client: new ClientConfig { PinnedKey = NetKey.Generate().ToPublic() }).Run(700);
            Equal(DisconnectReason.WrongServerKey, reason);
        }

        public static void TheLogReachesItsListener()
        {
            var lines = new List<string>();
            NetcoreLog.Listen((_, line) => lines.Add(line));
            new Rig().Start().Dispose();
            NetcoreLog.Listen(null);
            int count = lines.Count;
            new Rig().Start().Dispose();
            That(lines.Exists(line => line.Contains("connected")) && lines.Count == count, string.Join("\n", lines));
        }

        public static void BadValuesAndTypesAreExceptions()
        {
            using var rig = new Rig().Start();
            using var protocol = Rig.NewProtocol();
            Fails(Status.InvalidValue, () => rig.Client.SendToServer(new Chat { Text = new string('x', 21) }));
            Fails(Status.NotFound, () => rig.Server.SendToClient(new ClientId(99), default(Note)));
            Fails(Status.NotFound, () => rig.Client.SendToServer(default(Twin)));
            Fails(Status.InvalidArgument, () => protocol.AddMessage<Twin>());
            Throws<NetcoreException>(() => rig.Server.StartServer(rig.ServerLink));
            Throws<ArgumentNullException>(() => rig.Server.StartServer(null!));
            Throws<ArgumentException>(() => protocol.AddMessage<Health>(), "no [Message]");
            Throws<ArgumentException>(() => protocol.AddMessage<Holder<DateTime>>(), "DateTime is no");
            Throws<ArgumentException>(() => protocol.AddMessage<Holder<Gappy>>(), "without gaps");
            Throws<ArgumentException>(() => protocol.AddMessage<Holder<Half3>>(), "payloads");
        }

        public static void SlicesNestAndExpire()
        {
            using var rig = new Rig().Start();
            (Chat kept, string heard) = (default, "");
            rig.Server.Register<Chat>(NetSide.Server, (chat, _) => (kept, heard) = (chat, $"{chat.Text} {string.Join("+", chat.Tags.ToArray().Select(tag => tag.ToString()))}"));
            var sent = new Chat { Text = "größer", Tags = new NetText[] { "a", "", new string('b', 4000) } };
            rig.Client.SendToServer(sent);
            rig.Run(20);
            Equal("größer a++" + new string('b', 4000), heard);
            Throws<InvalidOperationException>(() => kept.Text.ToString(), "expired");
            Throws<InvalidOperationException>(() => kept.Tags.ToArray(), "expired");
            Throws<InvalidOperationException>(() => rig.Client.SendToServer(sent), "expired");
        }

        public static unsafe void FixedBuffersFlagsAndRotationsSurvive()
        {
            using var protocol = new Protocol().AddMessage<Mixed>();
            var sent = new Mixed { State = VehicleStateFlags.Horn, Turn = Quat.FromYaw(100), Place = new Vec3(1, 2, 3), Maybe = 4 };
            sent.Codes[2] = 7;
            Batch<byte> bytes = protocol.Encode(sent);
            Mixed read = protocol.Decode<Mixed>(bytes);
            Equal((25, VehicleStateFlags.Horn, sent.Place, 7, 4), (bytes.Count, read.State, read.Place, (int)read.Codes[2], (int)read.Maybe!.Value));
            Near(100, read.Turn.YawDegrees, 0.3f);
            Near(100, new PackedRotation(sent.Turn).Value.YawDegrees, 0.3f);
            Equal((90f, sent.Place), (new PackedYaw(90).Degrees, new Half3(sent.Place).Value));
        }

        private enum Gappy { One = 1 }

        private sealed class Doubler : IReceiver<Note>
        {
            public void Receive(in Note message, in MessageContext context)
            {
                Equal((NetSide.Server, 3), (context.Side, (int)context.Channel.Lane));
                context.Reply(new Note { Number = 2 * message.Number });
            }
        }

        [Message(1)]
        private struct Twin
        {
            public float Number { get; set; }
        }

        [Message(9)]
        private struct Holder<T>
        {
            public T Value { get; set; }
        }

        [Message(9)]
        private unsafe struct Mixed
        {
            [Wire(As = Packing.Flags, Bits = 4)] public VehicleStateFlags State;
            public fixed ushort Codes[3];
            public Quat Turn;
            public Vec3 Place;
            public byte? Maybe;
        }
    }
}
