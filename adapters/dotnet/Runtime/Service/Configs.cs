#nullable enable

namespace Netcore
{
    public sealed partial class ServiceConfig
    {
        /// <summary>The source of all its secrets, so that a test can replay. By default it is the system's.</summary>
        public NetKey? Seed { get; set; }
    }

    public sealed partial class ServerConfig
    {
        /// <summary>The secret whose public half clients can pin. By default it is new at each start.</summary>
        public NetKey? Key { get; set; }

        /// <summary>If it is set, a client needs a ticket.</summary>
        public TicketPolicy? Tickets { get; set; }
    }

    public sealed partial class ClientConfig
    {
        /// <summary>If it is set, only the server with this public key is told anything.</summary>
        public NetKey? PinnedKey { get; set; }

        /// <summary>A sealed ticket from the game's back end.</summary>
        public byte[]? Ticket { get; set; }

        /// <summary>What the server's game reads before it admits the client, such as a name. Up to 16 KiB.</summary>
        public byte[]? JoinData { get; set; }
    }
}
