#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Netcore
{
    internal static unsafe partial class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "netcore_ffi";
#endif

        private static bool isLoaded;

        /// <summary>Makes sure that the library is one that these declarations fit.</summary>
        public static void Load()
        {
            if (isLoaded)
            {
                return;
            }
            if (IntPtr.Size != sizeof(ulong))
            {
                throw new PlatformNotSupportedException("netcore's C# layer needs a 64-bit process");
            }
            uint version = nc_abi_version();
            if (version != NC_ABI_VERSION)
            {
                throw new NetcoreException(Status.Unsupported, $"netcore_ffi has ABI version {version}, not {NC_ABI_VERSION}");
            }
            isLoaded = true;
        }

        /// <summary>Throws what a callback of this call threw, or else the call's own error.</summary>
        public static void Check(this Status status)
        {
            Callback.Rethrow();
            if (status != Status.Ok)
            {
                throw new NetcoreException(status, Utf8.Read(nc_last_error()));
            }
        }

        /// <summary>As <see cref="Check"/>, but false if nothing was found.</summary>
        public static bool Found(this Status status)
        {
            (status == Status.NotFound ? Status.Ok : status).Check();
            return status == Status.Ok;
        }

        /// <summary>Whether an update has made new events, as it does even if a part of it failed.</summary>
        public static bool HasRun(this Status status) => !(status is Status.Busy or Status.InvalidState or Status.Panic);

        public static byte ToByte(this bool flag) => flag ? (byte)1 : (byte)0;

        public static ulong ToNanoseconds(this TimeSpan time) =>
            time.Ticks >= 0 ? checked((ulong)time.Ticks * 100) : throw new ArgumentOutOfRangeException(nameof(time), "a time cannot be negative");

        public static ulong ToUnixNanoseconds(this DateTimeOffset date) => (date - DateTimeOffset.FromUnixTimeSeconds(0)).ToNanoseconds();

        public static TimeSpan ToTime(ulong nanoseconds) => new TimeSpan((long)(nanoseconds / 100));

        /// <summary>An array that goes with a batch of this many.</summary>
        public static T[] Covering<T>(T[] items, int count, string name) =>
            NotNull(items, name).Length >= count ? items : throw new ArgumentException($"it has {items.Length} items, and {count} are needed", name);

        public static byte[] Copy(byte* bytes, nuint count)
        {
            var copy = new byte[(int)count];
            if (count > 0)
            {
                Marshal.Copy((IntPtr)bytes, copy, 0, copy.Length);
            }
            return copy;
        }

        public static T NotNull<T>(T? value, string name) where T : class => value ?? throw new ArgumentNullException(name);
    }
}
