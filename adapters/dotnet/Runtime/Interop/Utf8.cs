#nullable enable
using System;
using System.Text;

namespace Netcore
{
    /// <summary>Strings that end in a zero.</summary>
    internal static unsafe class Utf8
    {
        public static string Read(byte* text)
        {
            int length = 0;
            while (text != null && text[length] != 0)
            {
                length++;
            }
            return length == 0 ? "" : Encoding.UTF8.GetString(text, length);
        }

        public static byte[]? Write(string? text) =>
            text == null ? null
            : text.IndexOf('\0') < 0 ? Encoding.UTF8.GetBytes(text + "\0")
            : throw new ArgumentException("the text holds a zero character", nameof(text));
    }
}
