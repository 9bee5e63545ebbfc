#nullable enable
using System;
using System.Linq;

namespace Netcore
{
    public unsafe partial struct NetKey
    {
        /// <summary>The key with these 32 bytes.</summary>
        public NetKey(byte[] bytes) : this()
        {
            fixed (byte* first = Native.NotNull(bytes, nameof(bytes)))
            {
                this = bytes.Length == sizeof(NetKey) ? *(NetKey*)first : throw new ArgumentException("a key has 32 bytes", nameof(bytes));
            }
        }

        /// <summary>A new secret from the system's random source.</summary>
        public static NetKey Generate()
        {
            NetKey secret;
            Native.nc_key_generate(&secret).Check();
            return secret;
        }

        /// <summary>The half of a server's secret that clients pin.</summary>
        public readonly NetKey ToPublic()
        {
            NetKey secret = this, half;
            Native.nc_key_public(&secret, &half).Check();
            return half;
        }

        /// <summary>Its 32 bytes.</summary>
        public readonly byte[] ToArray()
        {
            var bytes = new byte[sizeof(NetKey)];
            fixed (byte* first = bytes)
            {
                *(NetKey*)first = this;
            }
            return bytes;
        }
    }

    /// <summary>What the game's back end vouches for.</summary>
    public sealed unsafe class Ticket
    {
        /// <summary>A ticket for an account.</summary>
        public Ticket(ulong account, DateTimeOffset expiresAt, byte[]? userData = null) =>
            (Account, ExpiresAt, UserData) = (account, expiresAt, userData ?? Array.Empty<byte>());

        /// <summary>The player's account.</summary>
        public ulong Account { get; }

        /// <summary>From when it admits nobody.</summary>
        public DateTimeOffset ExpiresAt { get; }

        /// <summary>Anything else that the server should know.</summary>
        public byte[] UserData { get; }

        /// <summary>The bytes that a client carries, and can neither read nor change.</summary>
        public byte[] Seal(TicketKey key) => new Buffer<byte>().Fill((Ticket: this, Key: key), static (given, bytes, capacity, count) =>
        {
            fixed (byte* userData = given.Ticket.UserData)
            {
                var raw = new NcTicket
                {
                    StructSize = (uint)sizeof(NcTicket),
                    Account = given.Ticket.Account,
                    ExpiresAtUnixSeconds = (ulong)Math.Max(0, given.Ticket.ExpiresAt.ToUnixTimeSeconds()),
                    UserData = userData,
                    UserDataBytes = (nuint)given.Ticket.UserData.Length,
                };
                TicketKey key = given.Key;
                return Native.nc_ticket_seal(&raw, &key, bytes, capacity, count);
            }
        }).ToArray();
    }

    /// <summary>Which tickets a server takes.</summary>
    public sealed unsafe class TicketPolicy
    {
        /// <summary>Those that are sealed with one of these keys.</summary>
        public TicketPolicy(params TicketKey[] keys) => Keys = Native.NotNull(keys, nameof(keys));

        /// <summary>For a game that gives the frame its own clock: the date at which that clock read zero.</summary>
        public DateTimeOffset? ClockOrigin { get; set; }

        internal TicketKey[] Keys { get; }

        internal NcTicketPolicy ToRaw(TicketKey* pinnedKeys) => new NcTicketPolicy
        {
            StructSize = (uint)sizeof(NcTicketPolicy),
            Keys = pinnedKeys,
            KeyCount = (nuint)Keys.Length,
            UnixTimeAtOriginNs = ClockOrigin?.ToUnixNanoseconds() ?? 0,
        };
    }
}
