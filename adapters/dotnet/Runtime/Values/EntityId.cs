#nullable enable
using System;

namespace Netcore
{
    /// <summary>An entity. The default is none.</summary>
    public readonly struct EntityId : IEquatable<EntityId>
    {
        /// <summary>The entity with this number.</summary>
        public EntityId(ulong value) => Value = value;

        /// <summary>No entity.</summary>
        public static EntityId None => default;

        /// <summary>Its number, which is never used again.</summary>
        public ulong Value { get; }

        /// <summary>Whether it stands for no entity.</summary>
        public bool IsNone => Value == 0;

        /// <summary>A small number that is unique among a single server's living entities, to index arrays with. In a mesh it is not.</summary>
        public int Index => (int)(Value & ((1 << Native.NC_ENTITY_INDEX_BITS) - 1));

        /// <summary>Whether they are the same.</summary>
        public static bool operator ==(EntityId left, EntityId right) => left.Equals(right);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(EntityId left, EntityId right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(EntityId other) => Value == other.Value;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is EntityId other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Value.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => IsNone ? "no entity" : $"entity {Value}";
    }
}
