#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Netcore
{
    /// <summary>Lets native code call a <see cref="CustomTransport"/>.</summary>
    internal sealed unsafe class TransportBridge
    {
        private static readonly Entry<NcTransportCallbacksReceive> ReceiveEntry = new(Receive);
        private static readonly Entry<NcTransportCallbacksSend> SendEntry = new(Send);
        private static readonly Entry<NcTransportCallbacksFlush> FlushEntry = new(Flush);
        private static readonly Entry<NcTransportCallbacksClose> CloseEntry = new(Close);
        private static readonly Entry<NcTransportCallbacksSendCapacityBytes> CapacityEntry = new(Capacity);
        private static readonly Entry<NcTransportCallbacksDestroy> DestroyEntry = new(Destroy);

        private readonly CustomTransport transport;
        private readonly byte[] datagram;

        private TransportBridge(CustomTransport transport) => (this.transport, datagram) = (transport, new byte[(ushort)transport.MaxDatagramBytes]);

        public static IntPtr Create(CustomTransport transport)
        {
            Native.Load();
            var callbacks = new NcTransportCallbacks
            {
                StructSize = (uint)sizeof(NcTransportCallbacks),
                MaxDatagramBytes = (uint)transport.MaxDatagramBytes,
                IsServer = transport.IsServer,
                IsReliable = transport.IsReliable,
                IsEncrypted = transport.IsEncrypted,
                Receive = ReceiveEntry.Address,
                Send = SendEntry.Address,
                Flush = FlushEntry.Address,
                Close = CloseEntry.Address,
                SendCapacityBytes = CapacityEntry.Address,
                Destroy = DestroyEntry.Address,
                User = new Callback(new TransportBridge(transport)).User,
            };
            IntPtr address;
            Status status = Native.nc_transport_from_callbacks(&callbacks, &address);
            if (status != Status.Ok)
            {
                Callback.Release(callbacks.User);
            }
            status.Check();
            return address;
        }

        private static CustomTransport Of(void* user) => Callback.Target<TransportBridge>(user).transport;

        [MonoPInvokeCallback(typeof(NcTransportCallbacksReceive))]
        private static int Receive(void* user, ulong nowNs, byte* buffer, nuint capacity, nuint* count, ulong* from)
        {
            try
            {
                byte[] datagram = Callback.Target<TransportBridge>(user).datagram;
                Arrival arrival = Of(user).Receive(datagram, out int length, out *from);
                if (arrival == Arrival.Datagram)
                {
                    // One that is too long is cut, and then fails the library's own checks.
                    *count = (nuint)Math.Min(length, (int)capacity);
                    Marshal.Copy(datagram, 0, (IntPtr)buffer, (int)*count);
                }
                return (int)arrival;
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, (int)Arrival.None);
            }
        }

        [MonoPInvokeCallback(typeof(NcTransportCallbacksSend))]
        private static void Send(void* user, ulong nowNs, ulong to, byte* bytes, nuint count)
        {
            try
            {
                byte[] datagram = Callback.Target<TransportBridge>(user).datagram;
                Marshal.Copy((IntPtr)bytes, datagram, 0, (int)count);
                Of(user).Send(to, datagram, (int)count);
            }
            catch (Exception exception)
            {
                Callback.Hold(exception);
            }
        }

        [MonoPInvokeCallback(typeof(NcTransportCallbacksFlush))]
        private static int Flush(void* user, ulong nowNs)
        {
            try
            {
                return Of(user).Flush() ? 0 : -1;
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, 0);
            }
        }

        [MonoPInvokeCallback(typeof(NcTransportCallbacksClose))]
        private static void Close(void* user, ulong peer)
        {
            try
            {
                Of(user).Close(peer);
            }
            catch (Exception exception)
            {
                Callback.Hold(exception);
            }
        }

        [MonoPInvokeCallback(typeof(NcTransportCallbacksSendCapacityBytes))]
        private static nuint Capacity(void* user, ulong peer)
        {
            try
            {
                return (nuint)Math.Max(0, Of(user).SendCapacityBytes(peer));
            }
            catch (Exception exception)
            {
                return (nuint)Callback.Hold(exception, 0);
            }
        }

        [MonoPInvokeCallback(typeof(NcTransportCallbacksDestroy))]
        private static void Destroy(void* user)
        {
            try
            {
                Of(user).Dispose();
            }
            catch (Exception exception)
            {
                Callback.Hold(exception);
            }
            Callback.Release(user);
        }
    }
}
