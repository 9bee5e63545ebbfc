#nullable enable
using System;

namespace Netcore
{
    /// <summary>What a <see cref="CustomTransport"/> has found.</summary>
    public enum Arrival
    {
        /// <summary>The whole transport is dead.</summary>
        Failed = -1,
        /// <summary>Nothing for now.</summary>
        None = Native.NC_ARRIVAL_NONE,
        /// <summary>A datagram from the peer.</summary>
        Datagram = Native.NC_ARRIVAL_DATAGRAM,
        /// <summary>Its own connection to the peer has ended.</summary>
        Closed = Native.NC_ARRIVAL_CLOSED,
    }

    /// <summary>
    /// A transport of the game's own, such as a platform's relay. It may lose, repeat and reorder datagrams, but not join
    /// or cut them, and must not block. A client's only peer is 0, and a server's are any numbers that it chooses.
    /// </summary>
    /// <remarks>What it throws leaves the service's call that ran it, once that has finished.</remarks>
    public abstract class CustomTransport : IDisposable
    {
        /// <summary>Whether it is a server's.</summary>
        public abstract bool IsServer { get; }

        /// <summary>The largest datagram that arrives whole, from 380 to 65,535.</summary>
        public virtual int MaxDatagramBytes => 1200;

        /// <summary>Whether it resends what is lost by itself.</summary>
        public virtual bool IsReliable => false;

        /// <summary>Whether it encrypts and authenticates by itself, so that the library need not.</summary>
        public virtual bool IsEncrypted => false;

        /// <summary>Writes the next datagram to the start of the buffer.</summary>
        public abstract Arrival Receive(byte[] buffer, out int count, out ulong peer);

        /// <summary>Sends, queues or drops a datagram. The buffer is used again afterwards.</summary>
        public abstract void Send(ulong peer, byte[] buffer, int count);

        /// <summary>Sends what is queued, and returns false if the transport is dead.</summary>
        public virtual bool Flush() => true;

        /// <summary>Lets go of what is held for a peer.</summary>
        public virtual void Close(ulong peer) { }

        /// <summary>How many more bytes would not just wait in a queue.</summary>
        public virtual int SendCapacityBytes(ulong peer) => int.MaxValue;

        /// <summary>The library's last call. If the service is never disposed, it comes on the finalizer's thread.</summary>
        public void Dispose()
        {
            Dispose(disposing: true);
            GC.SuppressFinalize(this);
        }

        /// <summary>Frees what the transport holds.</summary>
        protected virtual void Dispose(bool disposing) { }
    }
}
