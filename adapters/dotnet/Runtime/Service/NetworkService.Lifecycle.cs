#nullable enable

namespace Netcore
{
    public sealed unsafe partial class NetworkService
    {
        private delegate Status Starter(NcServerConfig* server, NcClientConfig* client);

        /// <summary>Starts accepting clients. Like the next three, it uses the transport up.</summary>
        public void StartServer(Transport transport, ServerConfig? config = null) =>
            Start(config, null, (server, _) => Native.nc_start_server(Handle, HandleOf(transport), server));

        /// <summary>Starts connecting. <see cref="Connected"/> or <see cref="ConnectFailed"/> follows.</summary>
        public void StartClient(Transport transport, ClientConfig? config = null) =>
            Start(null, config, (_, client) => Native.nc_start_client(Handle, HandleOf(transport), client));

        /// <summary>Starts a server, and a client of its own that joins within a few frames.</summary>
        public void StartHost(Transport transport, ServerConfig? serverConfig = null, ClientConfig? clientConfig = null) =>
            Start(serverConfig, clientConfig, (server, client) => Native.nc_start_host(Handle, HandleOf(transport), server, client));

        /// <summary>Lets a running server accept clients on one more transport.</summary>
        public void AddTransport(Transport transport) => Native.nc_add_transport(Handle, HandleOf(transport)).Check();

        /// <summary>Says goodbye. Keep the frames going until the state is <see cref="ServiceState.Stopped"/>.</summary>
        public void Stop(string text = "")
        {
            fixed (byte* utf8 = Utf8.Write(text))
            {
                Native.nc_stop(Handle, utf8).Check();
            }
        }

        /// <summary>Stops now. What is queued is dropped, and the goodbye may be lost.</summary>
        public void Abort() => Native.nc_abort(Handle).Check();

        /// <summary>Tells every peer that this side may fall silent. Flush once before blocking.</summary>
        public void SetLoading(bool isLoading) => Native.nc_set_loading(Handle, isLoading.ToByte()).Check();

        /// <summary>Lets in a client that asked to join.</summary>
        public void Accept(ClientId client) => Native.nc_accept(Handle, client.Value).Check();

        /// <summary>Turns away a client that asked to join.</summary>
        public void Reject(ClientId client, string text = "")
        {
            fixed (byte* utf8 = Utf8.Write(text))
            {
                Native.nc_reject(Handle, client.Value, utf8).Check();
            }
        }

        /// <summary>Disconnects a client. It still gets the reliable messages sent so far, then the text.</summary>
        public void Kick(ClientId client, string text = "")
        {
            fixed (byte* utf8 = Utf8.Write(text))
            {
                Native.nc_kick(Handle, client.Value, utf8).Check();
            }
        }

        /// <summary>Changes which tickets the running server takes. With null it needs none. Clients stay.</summary>
        public void SetTickets(TicketPolicy? policy)
        {
            fixed (TicketKey* keys = policy?.Keys)
            {
                NcTicketPolicy raw = policy?.ToRaw(keys) ?? default;
                Native.nc_set_tickets(Handle, policy == null ? null : &raw).Check();
            }
        }

        private static TransportHandle HandleOf(Transport transport) => Native.NotNull(transport, nameof(transport)).Handle;

        private static void Start(ServerConfig? server, ClientConfig? client, Starter start)
        {
            (server, client) = (server ?? new ServerConfig(), client ?? new ClientConfig());
            (NcServerConfig rawServer, NcClientConfig rawClient) = (server.Raw, client.Raw);
            (NetKey key, NetKey pinned) = (server.Key ?? default, client.PinnedKey ?? default);
            fixed (TicketKey* keys = server.Tickets?.Keys)
            fixed (byte* ticket = client.Ticket, joinData = client.JoinData)
            {
                NcTicketPolicy tickets = server.Tickets?.ToRaw(keys) ?? default;
                rawServer.Key = server.Key.HasValue ? &key : null;
                rawServer.Tickets = server.Tickets == null ? null : &tickets;
                rawClient.PinnedKey = client.PinnedKey.HasValue ? &pinned : null;
                rawClient.Ticket = ticket;
                rawClient.TicketBytes = (nuint)(client.Ticket?.Length ?? 0);
                rawClient.JoinData = joinData;
                rawClient.JoinDataBytes = (nuint)(client.JoinData?.Length ?? 0);
                start(&rawServer, &rawClient).Check();
            }
        }
    }
}
