#nullable enable
using System;
using System.Text;

namespace Netcore
{
    /// <summary>Where a server sends a client on to.</summary>
    public sealed class Redirection
    {
        /// <summary>One to this address, which only the games read.</summary>
        public Redirection(string address) => Address = Native.NotNull(address, nameof(address));

        /// <summary>The next server's address.</summary>
        public string Address { get; }

        /// <summary>A sealed ticket to show there.</summary>
        public byte[]? Ticket { get; set; }

        /// <summary>Its public key, to pin.</summary>
        public NetKey? PinnedKey { get; set; }
    }

    public sealed unsafe partial class NetworkService
    {
        /// <summary>On a server: a client is away, and keeps its place for the grace period.</summary>
        public event Action<ClientId>? ClientSuspended;

        /// <summary>On a server: a suspended client is back.</summary>
        public event Action<ClientId>? ClientResumed;

        /// <summary>On a server: a client has another address or transport.</summary>
        public event Action<ClientId>? ClientMoved;

        /// <summary>On a client: it has lost the server, and is trying to get back.</summary>
        public event Action? Suspended;

        /// <summary>On a client: it is back, with its id and all that it had.</summary>
        public event Action? Resumed;

        /// <summary>Where the server has sent this client, if it has. The game connects there itself.</summary>
        public Redirection? Redirection
        {
            get
            {
                NcRedirection to;
                return !Native.nc_redirection(Handle, &to, (nuint)sizeof(NcRedirection)).Found() ? null
                    : new Redirection(Encoding.UTF8.GetString(Native.Copy(to.Address, to.AddressBytes)))
                    {
                        Ticket = Native.Copy(to.Ticket, to.TicketBytes),
                        PinnedKey = to.HasPinnedKey ? to.PinnedKey : (NetKey?)null,
                    };
            }
        }

        /// <summary>Carries a client's session on over a new transport to the same server, and uses that up.</summary>
        public void ResumeOver(Transport transport) => Native.nc_resume_over(Handle, HandleOf(transport)).Check();

        /// <summary>Whether a client, or by default the server, is away and may yet resume.</summary>
        public bool IsSuspended(ClientId peer = default)
        {
            byte isSuspended;
            Native.nc_is_suspended(Handle, peer.Value, &isSuspended).Check();
            return isSuspended != 0;
        }

        /// <summary>Opens or closes a server to newcomers. Opening it calls a drain off.</summary>
        public void SetAdmitting(bool isAdmitting) => Native.nc_set_admitting(Handle, isAdmitting.ToByte()).Check();

        /// <summary>Closes a server to newcomers, and stops it when its last client has gone, or at the latest after a time.</summary>
        public void Drain(TimeSpan within, string text = "")
        {
            fixed (byte* utf8 = Utf8.Write(text))
            {
                Native.nc_drain(Handle, utf8, (uint)Math.Min(within.ToNanoseconds() / 1_000_000, uint.MaxValue)).Check();
            }
        }

        /// <summary>Sends a client on to another server, after the reliable messages sent so far.</summary>
        public void Redirect(ClientId client, Redirection to)
        {
            NetKey key = Native.NotNull(to, nameof(to)).PinnedKey ?? default;
            fixed (byte* address = Utf8.Write(to.Address), ticket = to.Ticket)
            {
                Native.nc_redirect(Handle, client.Value, address, ticket, (nuint)(to.Ticket?.Length ?? 0), to.PinnedKey.HasValue ? &key : null).Check();
            }
        }

        /// <summary>Sets the game's own part of a server's status: up to 320 bytes, which anyone can read.</summary>
        public void SetStatusData(byte[] data)
        {
            fixed (byte* first = Native.NotNull(data, nameof(data)))
            {
                Native.nc_set_status_data(Handle, first, (nuint)data.Length).Check();
            }
        }
    }
}
