#nullable enable

namespace Netcore
{
    /// <summary>Gets each valid message of one type. See <see cref="NetworkService.Register{T}(NetSide, IReceiver{T})"/>.</summary>
    public interface IReceiver<T> where T : unmanaged
    {
        /// <summary>Handles one. It may do all that the service can, except run the frame.</summary>
        void Receive(in T message, in MessageContext context);
    }

    /// <summary>One half of a service. A host has both.</summary>
    public enum NetSide
    {
        /// <summary>The server.</summary>
        Server,
        /// <summary>The client.</summary>
        Client,
    }

    /// <summary>How a message travels, in place of its own way.</summary>
    public readonly struct Channel
    {
        /// <summary>A delivery on a lane from 0 to 15.</summary>
        public Channel(Delivery delivery, byte lane = 0) => (Delivery, Lane) = (delivery, lane);

        /// <summary>What is promised about its arrival.</summary>
        public Delivery Delivery { get; }

        /// <summary>A loss on one lane never holds up another.</summary>
        public byte Lane { get; }
    }

    /// <summary>Where a message came from.</summary>
    public readonly struct MessageContext
    {
        internal MessageContext(NetworkService service, in NcEvent arrival) =>
            (Service, Sender, MessageId, Tick, Channel) = (service, arrival.Peer, (int)arrival.Message, arrival.Tick, new Channel(arrival.Delivery, arrival.Lane));

        /// <summary>The service that got it.</summary>
        public NetworkService Service { get; }

        /// <summary>The client that sent it, or none if the server did.</summary>
        public ClientId Sender { get; }

        /// <summary>The side that got it.</summary>
        public NetSide Side => Sender.IsNone ? NetSide.Client : NetSide.Server;

        /// <summary>Its type's id.</summary>
        public int MessageId { get; }

        /// <summary>The tick in which the server sent it, or received it.</summary>
        public Tick Tick { get; }

        /// <summary>How it came.</summary>
        public Channel Channel { get; }

        /// <summary>Queues a message for the sender.</summary>
        public void Reply<T>(T message) where T : unmanaged => Service.Send(Sender.Value, default, message, null);
    }
}
