#nullable enable
using System;

namespace Netcore
{
    public sealed unsafe partial class NetworkService
    {
        private readonly Handlers<MessageContext> serverReceivers = new Handlers<MessageContext>();
        private readonly Handlers<MessageContext> clientReceivers = new Handlers<MessageContext>();

        /// <summary>Gives a receiver each message of one type that arrives at one side, until the result is disposed.</summary>
        public IDisposable Register<T>(NetSide side, IReceiver<T> receiver) where T : unmanaged
        {
            Native.NotNull(receiver, nameof(receiver));
            return Register<T>(side, (message, context) => receiver.Receive(message, context));
        }

        /// <summary>The same for a method or a lambda.</summary>
        public IDisposable Register<T>(NetSide side, Action<T, MessageContext> receiver) where T : unmanaged =>
            (side == NetSide.Server ? serverReceivers : clientReceivers).Add(Messages.Of<T>(), receiver);

        /// <summary>Queues a message for the server. While connecting, it waits.</summary>
        public void SendToServer<T>(T message, Channel? channel = null) where T : unmanaged => Send(Native.NC_SERVER, default, message, channel);

        /// <summary>Queues a message for one client.</summary>
        public void SendToClient<T>(ClientId client, T message, Channel? channel = null) where T : unmanaged =>
            Send(client.IsNone ? throw new ArgumentException("it is no client", nameof(client)) : client.Value, default, message, channel);

        /// <summary>Queues a message for every connected client.</summary>
        public void BroadcastToClients<T>(T message, Channel? channel = null) where T : unmanaged => Send(Native.NC_ALL_CLIENTS, default, message, channel);

        /// <summary>Queues a message for every connected client but one.</summary>
        public void BroadcastExcept<T>(ClientId client, T message, Channel? channel = null) where T : unmanaged =>
            Send(Native.NC_ALL_CLIENTS, client, message, channel);

        /// <summary>The largest message that reaches a client, or by default the server, with this delivery.</summary>
        public int MaxMessageBytes(Delivery delivery, ClientId peer = default)
        {
            nuint bytes;
            Native.nc_max_message_bytes(Handle, peer.Value, delivery, &bytes).Check();
            return (int)bytes;
        }

        /// <summary>Whether a client, or by default the server, has the message too, which only an optional one may not.</summary>
        public bool Shares<T>(ClientId peer = default) where T : unmanaged
        {
            byte shares;
            Native.nc_shares_message(Handle, peer.Value, Messages.Of<T>().Id, &shares).Check();
            return shares != 0;
        }

        internal void Send<T>(ulong to, ClientId except, T message, Channel? channel) where T : unmanaged
        {
            WireType type = Messages.Of<T>();
            var route = new NcRoute
            {
                StructSize = (uint)sizeof(NcRoute),
                To = to,
                Except = except.Value,
                HasChannel = channel.HasValue,
                Lane = channel.GetValueOrDefault().Lane,
                Delivery = channel.GetValueOrDefault().Delivery,
            };
            Native.nc_send_routed(Handle, &route, type.Id, type.Export(&message), type.Size).Check();
        }

        private void Dispatch(in NcEvent arrival)
        {
            var context = new MessageContext(this, arrival);
            if (!(context.Side == NetSide.Server ? serverReceivers : clientReceivers).Run(arrival.Message, arrival.Value, context))
            {
                MessageUnhandled?.Invoke(context);
            }
        }
    }
}
