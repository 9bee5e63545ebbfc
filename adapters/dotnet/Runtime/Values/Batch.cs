#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.ComponentModel;

namespace Netcore
{
    /// <summary>
    /// The first items of an array, which converts to one by itself. A batch that the library returns is
    /// overwritten by the next call of the same method.
    /// </summary>
    public readonly struct Batch<T> : IReadOnlyList<T> where T : unmanaged
    {
        private readonly T[]? items;

        /// <summary>The first <paramref name="count"/> items. They are not copied.</summary>
        public Batch(T[] items, int count)
        {
            this.items = Native.NotNull(items, nameof(items));
            Count = (uint)count <= (uint)items.Length ? count : throw new ArgumentOutOfRangeException(nameof(count));
        }

        /// <summary>How many there are.</summary>
        public int Count { get; }

        /// <summary>The array that it is the start of, for code that copies or makes a span.</summary>
        public T[] Items => items ?? Array.Empty<T>();

        /// <summary>An item, which may be changed in place.</summary>
        public ref T this[int index]
        {
            get
            {
                if ((uint)index >= (uint)Count)
                {
                    ThrowOutOfRange(index);
                }
                return ref items![index];
            }
        }

        T IReadOnlyList<T>.this[int index] => this[index];

        /// <summary>A whole array.</summary>
        public static implicit operator Batch<T>(T[] items) => new Batch<T>(items, items?.Length ?? 0);

        /// <summary>Lets <c>foreach</c> run without allocating.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator()
        {
            for (int index = 0; index < Count; index++)
            {
                yield return this[index];
            }
        }

        IEnumerator IEnumerable.GetEnumerator() => ((IEnumerable<T>)this).GetEnumerator();

        internal nuint Length => (nuint)Count;

        private static void ThrowOutOfRange(int index) => throw new ArgumentOutOfRangeException(nameof(index));

        /// <summary>Goes through a batch by reference.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        public struct Enumerator
        {
            private readonly T[] items;
            private readonly int count;
            private int index;

            internal Enumerator(Batch<T> batch) => (items, count, index) = (batch.Items, batch.Count, -1);

            /// <summary>The present item.</summary>
            public readonly ref T Current => ref items[index];

            /// <summary>Goes on to the next.</summary>
            public bool MoveNext() => ++index < count;
        }
    }
}
