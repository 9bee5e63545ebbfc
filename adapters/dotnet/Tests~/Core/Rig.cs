using System;

namespace Netcore.Tests
{
    [Message(1)]
    internal struct Note
    {
        public uint Number;
    }

    [Message(4, Lane = 2)]
    internal struct Chat
    {
        [Wire(MaxLength = 20)] public NetText Text;
        public Slice<NetText> Tags;
    }

    [Replicated(2, Strategy.OwnerAuthoritative)]
    internal struct Health
    {
        [Wire(Min = 0, Max = 100, Precision = 0.5)] public float Points;
        public bool IsShielded;
        [Wire(Audience = Audience.Owner)] public ushort Ammunition;
        [Wire(MaxLength = 24)] public NetText Name;
    }

    /// <summary>A server and a client on virtual time.</summary>
    internal sealed class Rig : IDisposable
    {
        public const ushort Walker = 1;
        public const long FrameTicks = 16 * TimeSpan.TicksPerMillisecond;

        private readonly MemoryNetwork network = new MemoryNetwork();

        public Rig(Action<Protocol>? extend = null)
        {
            using Protocol protocol = NewProtocol();
            extend?.Invoke(protocol);
            (Server, Client) = (new NetworkService(protocol), new NetworkService(protocol));
            (ServerLink, ClientLink) = (network.Server(), network.Client());
            Client.Connected += id => Id = id;
        }

        public NetworkService Server { get; }

        public NetworkService Client { get; }

        public Transport ServerLink { get; set; }

        public Transport ClientLink { get; set; }

        public ClientId Id { get; private set; }

        public TimeSpan Now { get; private set; }

        public Action<Tick>? OnTick { get; set; }

        public Action? OnFrame { get; set; }

        public static Protocol NewProtocol() =>
            new Protocol().AddMessage<Note>().AddMessage<Chat>().AddComponent<Health>().AddPrefab(new Prefab(Walker, "walker") { OwnerMoves = true });

        public Rig Start(ServerConfig? server = null, ClientConfig? client = null)
        {
            Server.StartServer(ServerLink, server);
            Client.StartClient(ClientLink, client);
            Run(60);
            return this;
        }

        public void Run(int frames)
        {
            for (int frame = 0; frame < frames; frame++)
            {
                Now += TimeSpan.FromTicks(FrameTicks);
                Server.Receive(Now);
                while (Server.NextTick(out Tick tick))
                {
                    OnTick?.Invoke(tick);
                }
                Server.Flush(Now);
                Client.Receive(Now);
                OnFrame?.Invoke();
                Client.Flush(Now);
            }
        }

        public void Dispose()
        {
            foreach (IDisposable part in new IDisposable[] { Server, Client, ServerLink, ClientLink, network })
            {
                part.Dispose();
            }
        }
    }
}
