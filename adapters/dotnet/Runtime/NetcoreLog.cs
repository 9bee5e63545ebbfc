#nullable enable
using System;

namespace Netcore
{
    /// <summary>The native library's log, for the whole process.</summary>
    public static unsafe class NetcoreLog
    {
        private static readonly Entry<NcLogCallback> LineEntry = new Entry<NcLogCallback>(OnLine);
        private static volatile Action<LogLevel, string>? current;

        // An editor that reloads its scripts keeps the native library, which must not call the old ones.
        static NetcoreLog() => AppDomain.CurrentDomain.DomainUnload += static (_, _) => Listen(null);

        /// <summary>
        /// Sends lines of <paramref name="level"/> and above to a listener, or with null nowhere. It runs within the call
        /// that logs, so it must not call the library.
        /// </summary>
        public static void Listen(Action<LogLevel, string>? listener, LogLevel level = LogLevel.Info)
        {
            Native.Load();
            current = listener;
            Native.nc_set_log_callback(LineEntry.For(listener), null, level).Check();
        }

        [MonoPInvokeCallback(typeof(NcLogCallback))]
        private static void OnLine(void* user, LogLevel level, byte* line)
        {
            try
            {
                current?.Invoke(level, Utf8.Read(line));
            }
            catch (Exception exception)
            {
                Callback.Hold(exception);
            }
        }
    }
}
