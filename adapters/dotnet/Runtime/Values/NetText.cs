#nullable enable
using System.Text;

namespace Netcore
{
    /// <summary>
    /// A string in a message or a component, as UTF-8. A <see cref="string"/> converts to one without allocating. It is as
    /// temporary as a <see cref="Slice{T}"/>, so keep <see cref="ToString"/>.
    /// </summary>
    public readonly unsafe struct NetText
    {
        private readonly Loan loan;

        /// <summary>A copy of the text. Null is empty.</summary>
        public NetText(string? text)
        {
            loan = default;
            if (string.IsNullOrEmpty(text))
            {
                return;
            }
            loan = Scratch.Current.Add(null, Encoding.UTF8.GetByteCount(text), 1);
            fixed (char* characters = text)
            fixed (byte* bytes = &Scratch.Current.Find(loan, 1))
            {
                Encoding.UTF8.GetBytes(characters, text!.Length, bytes, ByteCount);
            }
        }

        /// <summary>Its length in bytes, which is what a limit counts.</summary>
        public int ByteCount => (int)loan.Count;

        /// <summary>A copy of a string.</summary>
        public static implicit operator NetText(string? text) => new NetText(text);

        /// <summary>Decodes it without allocating, and returns the number of characters: at most <see cref="ByteCount"/>.</summary>
        public int CopyTo(char[] destination)
        {
            Native.NotNull(destination, nameof(destination));
            fixed (char* characters = destination)
            fixed (byte* bytes = &Scratch.Current.Find(loan, 1))
            {
                return ByteCount == 0 ? 0 : Encoding.UTF8.GetChars(bytes, ByteCount, characters, destination.Length);
            }
        }

        /// <summary>A string to keep.</summary>
        public override string ToString()
        {
            fixed (byte* bytes = &Scratch.Current.Find(loan, 1))
            {
                return Encoding.UTF8.GetString(bytes, ByteCount);
            }
        }
    }
}
