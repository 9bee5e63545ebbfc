#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;

namespace Netcore
{
    /// <summary>Items in a thread's <see cref="Scratch"/>. It has the size of the pointer and count that it stands for.</summary>
    internal struct Loan
    {
        public int Scope;
        public int Offset;
        public long Count;
    }

    /// <summary>
    /// A thread's memory for slices and text. Users hold loans and never pointers, so one that is kept too long
    /// throws, and cannot read freed memory.
    /// </summary>
    internal sealed unsafe class Scratch
    {
        private const int MaxBytes = 1 << 29, Alignment = 8;

        [ThreadStatic]
        private static Scratch? current;
        private static int lastScope;

        private readonly List<(int Id, int Start)> scopes = new List<(int, int)> { (NewScope(), 0) };
        private byte[] bytes = new byte[4096];
        private int used;

        public static Scratch Current => current ??= new Scratch();

        /// <summary>Ends the loans made outside any handler, unless one is running.</summary>
        public void Recycle()
        {
            if (scopes.Count == 1)
            {
                (scopes[0], used) = ((NewScope(), 0), 0);
            }
        }

        /// <summary>Loans made from now on end when the result is disposed.</summary>
        public Scope Open()
        {
            scopes.Add((NewScope(), used));
            return new Scope(this);
        }

        /// <summary>Makes room for items, and copies them unless <paramref name="items"/> is null.</summary>
        public Loan Add(byte* items, long count, int itemBytes)
        {
            if (count == 0)
            {
                return default;
            }
            long size = count * itemBytes, end = (used + size + Alignment - 1) & -Alignment;
            if (end > MaxBytes)
            {
                throw new NetcoreException(Status.Full, "this thread has made 512 MiB of slices since it last called Receive");
            }
            if (end > bytes.Length)
            {
                Array.Resize(ref bytes, (int)Math.Min(MaxBytes, Math.Max(end, 2L * bytes.Length)));
            }
            if (items != null)
            {
                fixed (byte* room = &bytes[used])
                {
                    Buffer.MemoryCopy(items, room, size, size);
                }
            }
            var loan = new Loan { Scope = scopes[scopes.Count - 1].Id, Offset = used, Count = count };
            used = (int)end;
            return loan;
        }

        /// <summary>The first byte of a loan. It moves when more is added.</summary>
        public ref byte Find(Loan loan, int itemBytes)
        {
            if (loan.Count == 0)
            {
                return ref bytes[0];
            }
            for (int depth = scopes.Count - 1; depth >= 0; depth--)
            {
                if (scopes[depth].Id == loan.Scope && loan.Offset + loan.Count * itemBytes <= used)
                {
                    return ref bytes[loan.Offset];
                }
            }
            throw new InvalidOperationException(
                "this slice or text has expired, or is another thread's: keep ToArray() or ToString() instead");
        }

        private static int NewScope() => Interlocked.Increment(ref lastScope);

        public readonly struct Scope : IDisposable
        {
            private readonly Scratch scratch;

            public Scope(Scratch scratch) => this.scratch = scratch;

            public void Dispose()
            {
                int last = scratch.scopes.Count - 1;
                scratch.used = scratch.scopes[last].Start;
                scratch.scopes.RemoveAt(last);
            }
        }
    }
}
