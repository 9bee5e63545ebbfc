#nullable enable
using System;

namespace Netcore
{
    /// <summary>An array that native code fills. It only grows, so a warm frame allocates nothing.</summary>
    internal sealed unsafe class Buffer<T> where T : unmanaged
    {
        private T[] items = Array.Empty<T>();

        /// <summary>A native function that lists things. Pass a static lambda.</summary>
        public delegate Status Lister<TSource>(TSource source, T* items, nuint capacity, nuint* count);

        /// <summary>Room for at least this many. What it held may be gone.</summary>
        public T[] Reserve(int count)
        {
            if (items.Length < count)
            {
                items = new T[Math.Max(count, items.Length * 2)];
            }
            return items;
        }

        public Batch<T> First(int count) => new Batch<T>(items, count);

        public Batch<T> Fill<TSource>(TSource source, Lister<TSource> list)
        {
            while (true)
            {
                nuint count = 0;
                Status status;
                fixed (T* first = items)
                {
                    status = list(source, first, (nuint)items.Length, &count);
                }
                if (status != Status.BufferTooSmall)
                {
                    status.Check();
                    return First((int)count);
                }
                Reserve(checked((int)count));
            }
        }
    }
}
