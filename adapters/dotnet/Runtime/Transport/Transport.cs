#nullable enable
using System;

namespace Netcore
{
    /// <summary>
    /// Carries datagrams. A service that starts on it takes what it carries them with, so it may be disposed at once, or
    /// kept to steer a simulated link.
    /// </summary>
    public sealed unsafe class Transport : IDisposable
    {
        internal Transport(IntPtr address) => Handle = new TransportHandle(address);

        /// <summary>The port that clients connect to, or 0 if it does not listen on one.</summary>
        public int Port
        {
            get
            {
                ushort port;
                Native.nc_transport_port(Handle, &port).Check();
                return port;
            }
        }

        /// <summary>What a simulated link has done, as of the latest flush.</summary>
        public (LinkCounters Outgoing, LinkCounters Incoming) Counters
        {
            get
            {
                LinkCounters outgoing, incoming;
                Native.nc_transport_counters(Handle, &outgoing, &incoming, (nuint)sizeof(LinkCounters)).Check();
                return (outgoing, incoming);
            }
        }

        internal TransportHandle Handle { get; }

        /// <summary>A server's, on an address such as "0.0.0.0:7777". Port 0 lets the system pick.</summary>
        public static Transport Listen(string address, SocketKind kind = SocketKind.Udp, SocketConfig? config = null) =>
            Open(address, kind, config, isServer: true);

        /// <summary>A client's, to an address such as "localhost:7777". Resolving a name may block.</summary>
        public static Transport Connect(string address, SocketKind kind = SocketKind.Udp, SocketConfig? config = null) =>
            Open(address, kind, config, isServer: false);

        /// <summary>One of the game's own, which is disposed when the library has finished with it.</summary>
        public static Transport From(CustomTransport transport) => new Transport(TransportBridge.Create(Native.NotNull(transport, nameof(transport))));

        /// <summary>Puts a bad link before it, both ways, and returns it. Do so before starting. A seed replays exactly.</summary>
        public Transport Simulate(LinkConditions link, ulong seed = 0)
        {
            link.StructSize = (uint)sizeof(LinkConditions);
            Native.nc_transport_simulate(Handle, &link, seed).Check();
            return this;
        }

        /// <summary>Changes a simulated link, at any time.</summary>
        public void SetConditions(LinkConditions outgoing, LinkConditions incoming)
        {
            outgoing.StructSize = incoming.StructSize = (uint)sizeof(LinkConditions);
            Native.nc_transport_set_conditions(Handle, &outgoing, &incoming).Check();
        }

        /// <summary>Frees it. A service that was started on it is not disturbed.</summary>
        public void Dispose()
        {
            Handle.Dispose();
            Callback.Rethrow();
        }

        private static Transport Open(string address, SocketKind kind, SocketConfig? config, bool isServer)
        {
            config ??= new SocketConfig();
            NcSocketConfig raw = config.Raw;
            IntPtr made;
            fixed (byte* text = Utf8.Write(address), certificates = Utf8.Write(config.CertificatesPem), key = Utf8.Write(config.KeyPem))
            fixed (byte* publicAddress = Utf8.Write(config.PublicAddress))
            {
                raw.CertificatesPem = certificates;
                raw.KeyPem = key;
                raw.PublicAddress = publicAddress;
                (isServer ? Native.nc_transport_listen(kind, text, &raw, &made) : Native.nc_transport_connect(kind, text, &raw, &made)).Check();
            }
            return new Transport(made);
        }
    }

    public sealed partial class SocketConfig
    {
        /// <summary>If it is set, a WebSocket server speaks TLS with this chain, and a client trusts only these.</summary>
        public string? CertificatesPem { get; set; }

        /// <summary>The server's key for that chain.</summary>
        public string? KeyPem { get; set; }

        /// <summary>Where clients reach a WebRTC server that is behind NAT.</summary>
        public string? PublicAddress { get; set; }
    }
}
