#nullable enable
using System;

namespace Netcore
{
    /// <summary>A matrix that multiplies column vectors.</summary>
    public unsafe struct Mat4
    {
        private fixed float parts[16];

        /// <summary>The part in a row and a column, each from 0 to 3.</summary>
        public float this[int row, int column]
        {
            readonly get => parts[IndexOf(row, column)];
            set => parts[IndexOf(row, column)] = value;
        }

        /// <summary>The matrix that applies the right one, then the left.</summary>
        public static Mat4 operator *(Mat4 left, Mat4 right)
        {
            Mat4 product = default;
            for (int index = 0; index < 64; index++)
            {
                (int row, int column, int step) = (index % 4, index / 4 % 4, index / 16);
                product[row, column] += left[row, step] * right[step, column];
            }
            return product;
        }

        private static int IndexOf(int row, int column) =>
            (uint)(row | column) < 4 ? 4 * column + row : throw new ArgumentOutOfRangeException((uint)row < 4 ? nameof(column) : nameof(row));
    }
}
