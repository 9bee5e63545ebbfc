#nullable enable
using System;

namespace Netcore
{
    /// <summary>One of a server's clients. The default is none, and as a peer it stands for the server.</summary>
    public readonly struct ClientId : IEquatable<ClientId>
    {
        /// <summary>The client with this number.</summary>
        public ClientId(ulong value) => Value = value;

        /// <summary>No client.</summary>
        public static ClientId None => default;

        /// <summary>Its number. A server counts from 1.</summary>
        public ulong Value { get; }

        /// <summary>Whether it stands for no client.</summary>
        public bool IsNone => Value == 0;

        /// <summary>Whether they are the same.</summary>
        public static bool operator ==(ClientId left, ClientId right) => left.Equals(right);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(ClientId left, ClientId right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(ClientId other) => Value == other.Value;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is ClientId other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Value.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => IsNone ? "no client" : $"client {Value}";
    }
}
