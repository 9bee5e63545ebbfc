#nullable enable
using System;

namespace Netcore
{
    /// <summary>One of the server's steps. Ticks wrap round, so they have no order but <see cref="IsAfter"/>.</summary>
    public readonly struct Tick : IEquatable<Tick>
    {
        /// <summary>The tick with this number.</summary>
        public Tick(uint value) => Value = value;

        /// <summary>Its number.</summary>
        public uint Value { get; }

        /// <summary>A later tick, or with a negative number an earlier one.</summary>
        public static Tick operator +(Tick tick, int ticks) => new Tick(unchecked(tick.Value + (uint)ticks));

        /// <summary>How many ticks the first is after the second, by the shorter way round.</summary>
        public static int operator -(Tick tick, Tick other) => unchecked((int)(tick.Value - other.Value));

        /// <summary>Whether it is the later one, by the shorter way round.</summary>
        public bool IsAfter(Tick other) => this - other > 0;

        /// <summary>Whether they are the same.</summary>
        public static bool operator ==(Tick left, Tick right) => left.Equals(right);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Tick left, Tick right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Tick other) => Value == other.Value;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Tick other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Value.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => $"tick {Value}";
    }

    public partial struct TickTime
    {
        /// <summary>A moment within a tick, with a fraction from 0 up to 1.</summary>
        public TickTime(Tick tick, double fraction = 0) : this() => (Tick, Fraction, IsSet) = (tick, fraction, true);
    }
}
