#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;

namespace Netcore
{
    /// <summary>
    /// A list in a message or a component: Rust's <c>Vec</c>, <c>&amp;[u8]</c> or <c>Records</c>. An array converts
    /// to one, by a copy that allocates nothing.
    /// </summary>
    /// <remarks>
    /// It is temporary. One that a handler gets or makes lasts until the handler returns, and any other until this
    /// thread next calls <see cref="NetworkService.Receive()"/>. Later use throws, so keep <see cref="ToArray"/>.
    /// </remarks>
    public readonly unsafe struct Slice<T> : IReadOnlyList<T> where T : unmanaged
    {
        private readonly Loan loan;

        /// <summary>A copy of these items.</summary>
        public Slice(Batch<T> items)
        {
            fixed (T* first = items.Items)
            {
                loan = Scratch.Current.Add((byte*)first, items.Count, sizeof(T));
            }
        }

        /// <summary>How many items it has.</summary>
        public int Count => (int)loan.Count;

        /// <summary>An item.</summary>
        public T this[int index]
        {
            get
            {
                if ((uint)index >= (uint)Count)
                {
                    throw new ArgumentOutOfRangeException(nameof(index));
                }
                fixed (byte* first = &Scratch.Current.Find(loan, sizeof(T)))
                {
                    return ((T*)first)[index];
                }
            }
        }

        /// <summary>A copy of an array.</summary>
        public static implicit operator Slice<T>(T[] items) => new Slice<T>(items);

        /// <summary>Copies all items to the start of an array.</summary>
        public void CopyTo(T[] destination)
        {
            if (Native.NotNull(destination, nameof(destination)).Length < Count)
            {
                throw new ArgumentException($"it has no room for {Count} items", nameof(destination));
            }
            long bytes = (long)Count * sizeof(T);
            fixed (void* from = &Scratch.Current.Find(loan, sizeof(T)), to = destination)
            {
                Buffer.MemoryCopy(from, to, bytes, bytes);
            }
        }

        /// <summary>A copy to keep. Slices and text within its items stay temporary.</summary>
        public T[] ToArray()
        {
            var items = new T[Count];
            CopyTo(items);
            return items;
        }

        /// <summary>Lets <c>foreach</c> run without allocating.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Goes through a slice.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            private readonly Slice<T> slice;
            private int index;

            internal Enumerator(Slice<T> slice) => (this.slice, index) = (slice, -1);

            /// <inheritdoc/>
            public readonly T Current => slice[index];

            readonly object IEnumerator.Current => Current;

            /// <inheritdoc/>
            public bool MoveNext() => ++index < slice.Count;

            /// <inheritdoc/>
            public void Reset() => index = -1;

            /// <inheritdoc/>
            public readonly void Dispose() { }
        }
    }
}
