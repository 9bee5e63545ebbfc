#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Netcore
{
    /// <summary>Where a struct has slices. It swaps their loans for the pointers that native code uses, and back.</summary>
    internal sealed unsafe class Loans
    {
        [ThreadStatic]
        private static Staging? staging;

        private readonly int size;
        private readonly (int Offset, Loans Item)[] slices;

        public Loans(int size, (int Offset, Loans Item)[] slices) => (this.size, this.slices) = (size, slices);

        public bool IsEmpty => slices.Length == 0;

        /// <summary>The structs as native code reads them. A copy lasts until this thread's next export.</summary>
        public void* Export(void* structs, int count)
        {
            if (IsEmpty || count == 0)
            {
                return structs;
            }
            staging ??= new Staging();
            byte* free = staging.Reserve(Measure((byte*)structs, count));
            return Copy((byte*)structs, count, ref free);
        }

        /// <summary>Gives structs that native code wrote their own copies of what they point to.</summary>
        public void Import(void* structs, long count)
        {
            foreach ((int offset, Loans item) in slices)
            {
                for (long index = 0; index < count; index++)
                {
                    var slice = (NcSlice*)((byte*)structs + index * size + offset);
                    *(Loan*)slice = item.ImportItems((byte*)slice->Items, (long)slice->Count);
                }
            }
        }

        private static long Aligned(long bytes) => (bytes + 7) & -8;

        private Loan ImportItems(byte* items, long count)
        {
            Loan loan = Scratch.Current.Add(items, count, size);
            foreach ((int offset, Loans item) in slices)
            {
                for (long index = 0; index < count; index++)
                {
                    long at = index * size + offset;
                    var slice = (NcSlice*)(items + at);
                    Loan inner = item.ImportItems((byte*)slice->Items, (long)slice->Count);
                    fixed (byte* copy = &Scratch.Current.Find(loan, size))
                    {
                        *(Loan*)(copy + at) = inner;
                    }
                }
            }
            return loan;
        }

        private long Measure(byte* structs, long count)
        {
            long bytes = Aligned(count * size);
            foreach ((int offset, Loans item) in slices)
            {
                for (long index = 0; index < count; index++)
                {
                    Loan loan = *(Loan*)(structs + index * size + offset);
                    fixed (byte* items = &Scratch.Current.Find(loan, item.size))
                    {
                        bytes += item.Measure(items, loan.Count);
                    }
                }
            }
            return bytes;
        }

        private byte* Copy(byte* structs, long count, ref byte* free)
        {
            byte* copy = free;
            free += Aligned(count * size);
            Buffer.MemoryCopy(structs, copy, count * size, count * size);
            foreach ((int offset, Loans item) in slices)
            {
                for (long index = 0; index < count; index++)
                {
                    var loan = (Loan*)(copy + index * size + offset);
                    fixed (byte* items = &Scratch.Current.Find(*loan, item.size))
                    {
                        ((NcSlice*)loan)->Items = item.Copy(items, loan->Count, ref free);
                    }
                }
            }
            return copy;
        }

        private sealed class Staging
        {
            private IntPtr memory;
            private long capacity;

            ~Staging() => Marshal.FreeHGlobal(memory);

            public byte* Reserve(long bytes)
            {
                if (bytes > capacity)
                {
                    IntPtr larger = Marshal.AllocHGlobal((IntPtr)(2 * bytes));
                    Marshal.FreeHGlobal(memory);
                    (memory, capacity) = (larger, 2 * bytes);
                }
                return (byte*)memory;
            }
        }
    }
}
