#nullable enable
using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Netcore
{
    public sealed unsafe partial class NetworkService
    {
        private readonly Buffer<byte> captured = new Buffer<byte>();

        private delegate Status TakeCaptured(ServiceHandle service, byte** bytes, nuint* count);

        /// <summary>Where the running replay stands.</summary>
        public ReplayInfo Replay
        {
            get
            {
                ReplayInfo info;
                Native.nc_replay_info(Handle, &info, (nuint)sizeof(ReplayInfo)).Check();
                return info;
            }
        }

        /// <summary>Starts recording. Call it after adding every system.</summary>
        public void StartCapture(CaptureConfig? config = null)
        {
            NcCaptureConfig raw = (config ?? new CaptureConfig()).Raw;
            Native.nc_capture_start(Handle, &raw).Check();
        }

        /// <summary>Appends what has been recorded, of which a rolling capture has nothing until it stops. Call it after <see cref="Flush()"/>.</summary>
        public void WriteCapture(Stream file) => WriteCaptured(file, Native.nc_capture_take);

        /// <summary>Writes a whole file of what a rolling capture holds, and rolls on.</summary>
        public void DumpCapture(Stream file) => WriteCaptured(file, Native.nc_capture_dump);

        /// <summary>Writes the rest, and stops recording.</summary>
        public void StopCapture(Stream file) => WriteCaptured(file, Native.nc_capture_stop);

        /// <summary>Starts a client that gets what one of a capture's connections got.</summary>
        public void StartReplay(byte[] capture, uint connection = 0)
        {
            fixed (byte* first = Native.NotNull(capture, nameof(capture)))
            {
                Native.nc_replay_start(Handle, first, (nuint)capture.Length, connection).Check();
            }
        }

        /// <summary>Stops a replay's time and messages, or lets them go on.</summary>
        public void PauseReplay(bool isPaused) => Native.nc_replay_set_paused(Handle, isPaused.ToByte()).Check();

        /// <summary>Sets a replay's speed, which is over 0 and at most 1,000.</summary>
        public void SetReplaySpeed(double speed) => Native.nc_replay_set_speed(Handle, speed).Check();

        /// <summary>Goes to a time of the capture. To the game this is a reconnection.</summary>
        public void SeekReplay(TimeSpan time) => Native.nc_replay_seek(Handle, time.ToNanoseconds()).Check();

        /// <summary>A capture that has overflowed still has its last bytes written before that is thrown.</summary>
        private void WriteCaptured(Stream file, TakeCaptured take)
        {
            Native.NotNull(file, nameof(file));
            byte* bytes = null;
            nuint count = 0;
            Status status = take(Handle, &bytes, &count);
            if (count > 0)
            {
                byte[] copy = captured.Reserve(checked((int)count));
                Marshal.Copy((IntPtr)bytes, copy, 0, (int)count);
                file.Write(copy, 0, (int)count);
            }
            status.Check();
        }
    }
}
