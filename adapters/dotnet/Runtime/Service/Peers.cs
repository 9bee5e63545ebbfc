#nullable enable
using System;

namespace Netcore
{
    /// <summary>Why a connection ended, or never began.</summary>
    public sealed unsafe class Disconnection
    {
        private readonly string description;

        internal Disconnection(in NcEvent given) => (Reason, description, Text) = (given.Reason, Utf8.Read(given.Description), Utf8.Read(given.Text));

        /// <summary>The kind of reason.</summary>
        public DisconnectReason Reason { get; }

        /// <summary>What the peer's game gave with it, or empty. Escape it before showing it.</summary>
        public string Text { get; }

        /// <summary>The reason as a sentence, which may quote the peer.</summary>
        public override string ToString() => description;
    }

    /// <summary>What a server knows of a client.</summary>
    public sealed unsafe class ClientInfo
    {
        internal ClientInfo(NcClientInfo info)
        {
            (IsLocal, Address, Transport, TransportPeer) = (info.IsLocal, info.Address, info.Transport, info.Handle);
            JoinData = Native.Copy(info.JoinData, info.JoinDataBytes);
            long expiry = (long)Math.Min(info.ExpiresAtUnixSeconds, (ulong)DateTimeOffset.MaxValue.ToUnixTimeSeconds());
            Ticket = info.HasTicket ? new Ticket(info.Account, DateTimeOffset.FromUnixTimeSeconds(expiry), Native.Copy(info.UserData, info.UserDataBytes)) : null;
        }

        /// <summary>Whether it is the host's own client.</summary>
        public bool IsLocal { get; }

        /// <summary>Its address.</summary>
        public string Address { get; }

        /// <summary>The name of its transport.</summary>
        public string Transport { get; }

        /// <summary>Its number on a <see cref="CustomTransport"/>.</summary>
        public ulong TransportPeer { get; }

        /// <summary>What the game's back end vouches for, if it has a ticket.</summary>
        public Ticket? Ticket { get; }

        /// <summary>Its <see cref="ClientConfig.JoinData"/>, which nobody vouches for.</summary>
        public byte[] JoinData { get; }
    }
}
