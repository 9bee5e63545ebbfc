#nullable enable
using System;

namespace Netcore
{
    public sealed unsafe partial class NetworkService
    {
        private bool isReceiving;

        /// <summary>The server or the client has started.</summary>
        public event Action<NetSide>? Started;

        /// <summary>The server or the client has stopped.</summary>
        public event Action<NetSide>? Stopped;

        /// <summary>On a server that admits manually: a client waits for <see cref="Accept"/> or <see cref="Reject"/>.</summary>
        public event Action<ClientId>? JoinRequested;

        /// <summary>On a server: a client who asked to join is gone without connecting.</summary>
        public event Action<ClientId>? JoinAbandoned;

        /// <summary>On a server: a client has connected.</summary>
        public event Action<ClientId>? ClientConnected;

        /// <summary>On a server: a client is gone.</summary>
        public event Action<ClientId, Disconnection>? ClientDisconnected;

        /// <summary>On a server: a transport has failed as the text says, and its clients are gone.</summary>
        public event Action<string>? TransportFailed;

        /// <summary>On a client: it is in, under this id.</summary>
        public event Action<ClientId>? Connected;

        /// <summary>On a client: it never got in.</summary>
        public event Action<Disconnection>? ConnectFailed;

        /// <summary>On a client: its connection has ended.</summary>
        public event Action<Disconnection>? Disconnected;

        /// <summary>A valid message has found no receiver.</summary>
        public event Action<MessageContext>? MessageUnhandled;

        /// <summary>
        /// Reads what has arrived, and runs receivers and events in the order in which things happened. If one throws,
        /// the exception leaves this call, and what came after waits for the next.
        /// </summary>
        public void Receive() => Receive(Now);

        /// <summary>As <see cref="Receive()"/>, on a clock of the game's, which may be virtual.</summary>
        public void Receive(TimeSpan now)
        {
            if (isReceiving)
            {
                throw new InvalidOperationException("a handler cannot run the frame that called it");
            }
            isReceiving = true;
            try
            {
                Scratch.Current.Recycle();
                Native.nc_receive(Handle, now.ToNanoseconds()).Check();
                while (!Handle.IsClosed && (Poll() || replicationServer?.Poll() == true))
                {
                }
            }
            finally
            {
                isReceiving = false;
            }
        }

        private bool Poll()
        {
            NcEvent next;
            Native.nc_poll(Handle, &next, (nuint)sizeof(NcEvent)).Check();
            var peer = next.Peer;
            switch (next.Kind)
            {
                case NcEventKind.Message: Dispatch(next); break;
                case NcEventKind.ServerStarted: Started?.Invoke(NetSide.Server); break;
                case NcEventKind.ServerStopped: Stopped?.Invoke(NetSide.Server); break;
                case NcEventKind.ClientStarted: Started?.Invoke(NetSide.Client); break;
                case NcEventKind.ClientStopped: Stopped?.Invoke(NetSide.Client); break;
                case NcEventKind.JoinRequested: JoinRequested?.Invoke(peer); break;
                case NcEventKind.JoinAbandoned: JoinAbandoned?.Invoke(peer); break;
                case NcEventKind.ClientConnected: ClientConnected?.Invoke(peer); break;
                case NcEventKind.ClientDisconnected: ClientDisconnected?.Invoke(peer, new Disconnection(next)); break;
                case NcEventKind.TransportFailed: TransportFailed?.Invoke(Utf8.Read(next.Description)); break;
                case NcEventKind.Connected: Connected?.Invoke(peer); break;
                case NcEventKind.ConnectFailed: ConnectFailed?.Invoke(new Disconnection(next)); break;
                case NcEventKind.Disconnected: Disconnected?.Invoke(new Disconnection(next)); break;
                case NcEventKind.ClientSuspended: ClientSuspended?.Invoke(peer); break;
                case NcEventKind.ClientResumed: ClientResumed?.Invoke(peer); break;
                case NcEventKind.ClientMoved: ClientMoved?.Invoke(peer); break;
                case NcEventKind.Suspended: Suspended?.Invoke(); break;
                case NcEventKind.Resumed: Resumed?.Invoke(); break;
            }
            return next.Kind != NcEventKind.None;
        }
    }
}
