using System;

namespace Netcore.Tests
{
    /// <summary>One end of a link that holds a few datagrams, and allocates nothing.</summary>
    internal sealed class Pipe : CustomTransport
    {
        private const int Slots = 256;

        private readonly byte[] bytes = new byte[Slots * 1200];
        private readonly int[] lengths = new int[Slots];
        private int read, written;
        private Pipe? other;

        private Pipe(bool isServer) => IsServer = isServer;

        public override bool IsServer { get; }

        public Action? OnCall { get; set; }

        public bool IsDisposed { get; private set; }

        public static (Pipe Server, Pipe Client) Pair()
        {
            (var server, var client) = (new Pipe(isServer: true), new Pipe(isServer: false));
            (server.other, client.other) = (client, server);
            return (server, client);
        }

        public override Arrival Receive(byte[] buffer, out int count, out ulong peer)
        {
            OnCall?.Invoke();
            (count, peer) = (lengths[read % Slots], IsServer ? 5ul : 0);
            if (read == written)
            {
                return Arrival.None;
            }
            Array.Copy(bytes, read++ % Slots * MaxDatagramBytes, buffer, 0, count);
            return Arrival.Datagram;
        }

        public override void Send(ulong peer, byte[] buffer, int count)
        {
            if (other!.written - other.read < Slots)
            {
                Array.Copy(buffer, 0, other.bytes, other.written % Slots * MaxDatagramBytes, count);
                other.lengths[other.written++ % Slots] = count;
            }
        }

        public override bool Flush()
        {
            OnCall?.Invoke();
            return true;
        }

        protected override void Dispose(bool disposing)
        {
            IsDisposed = true;
            base.Dispose(disposing);
        }
    }
}
