#nullable enable
using System.Linq;

namespace Netcore
{
    /// <summary>Simulates the entities in the regions that are leased to it, with read-only ghosts of what is near.</summary>
    public sealed unsafe class MeshWorker : MeshNode
    {
        private readonly Buffer<EntityId> entities = new Buffer<EntityId>();
        private readonly Buffer<byte> bytes = new Buffer<byte>();

        internal MeshWorker(NetworkService service) : base(service) => Prediction = new PredictionServer(service);

        /// <summary>Steps its entities with the input of every gateway's clients.</summary>
        public PredictionServer Prediction { get; }

        /// <summary>The entities of which it is the authority.</summary>
        public Batch<EntityId> OwnEntities() =>
            entities.Fill(Service.Handle, static (handle, items, capacity, count) => Native.nc_worker_entities(handle, (ulong*)items, capacity, count));

        /// <summary>Keeps a value for each entity under the game's number. They go, byte for byte, with handovers and into checkpoints.</summary>
        public void SetPrivate<T>(uint chunk, Batch<EntityId> owners, T[] values) where T : unmanaged
        {
            fixed (EntityId* ids = owners.Items)
            fixed (T* first = Native.Covering(values, owners.Count, nameof(values)))
            {
                Native.nc_worker_set_private(Service.Handle, chunk, (ulong*)ids, owners.Length, first, (nuint)sizeof(T)).Check();
            }
        }

        /// <summary>The same for one entity.</summary>
        public void SetPrivate<T>(uint chunk, EntityId entity, T value) where T : unmanaged =>
            Native.nc_worker_set_private(Service.Handle, chunk, (ulong*)&entity, 1, &value, (nuint)sizeof(T)).Check();

        /// <summary>Reads what this worker or an earlier authority has kept. What is missing reads as zeros.</summary>
        public void GetPrivate<T>(uint chunk, Batch<EntityId> owners, T[] values) where T : unmanaged
        {
            fixed (EntityId* ids = owners.Items)
            fixed (T* first = Native.Covering(values, owners.Count, nameof(values)))
            {
                Native.nc_worker_get_private(Service.Handle, chunk, (ulong*)ids, owners.Length, first, (nuint)sizeof(T), null).Check();
            }
        }

        /// <summary>The same for one entity, and whether it has the chunk.</summary>
        public bool TryGetPrivate<T>(uint chunk, EntityId entity, out T value) where T : unmanaged
        {
            (T read, uint size) = (default, 0);
            Native.nc_worker_get_private(Service.Handle, chunk, (ulong*)&entity, 1, &read, (nuint)sizeof(T), &size).Check();
            value = read;
            return size != 0;
        }

        /// <summary>Marks an entity as a bot's, or not.</summary>
        public void SetBot(EntityId entity, bool isBot) => Native.nc_worker_set_bot(Service.Handle, (ulong*)&entity, 1, isBot.ToByte()).Check();

        /// <summary>Sends a message, with this tick, to a client of any gateway.</summary>
        public void SendToClient<T>(ClientId client, T message) where T : unmanaged =>
            Send(client.Value != 0 ? client.Value : throw new System.ArgumentException("it names no client", nameof(client)), message);

        /// <summary>The same for every client of every gateway.</summary>
        public void BroadcastToClients<T>(T message) where T : unmanaged => Send(0, message);

        /// <summary>What a client gave as its join data, which nobody vouches for.</summary>
        public byte[] JoinData(ClientId client) =>
            bytes.Fill((Service.Handle, client), static (of, items, capacity, count) => Native.nc_worker_join_data(of.Handle, of.client.Value, items, capacity, count)).ToArray();

        /// <summary>The account in a client's ticket, or 0 if its gateway demands none.</summary>
        public ulong Account(ClientId client)
        {
            ulong account;
            Native.nc_worker_account(Service.Handle, client.Value, &account).Check();
            return account;
        }

        /// <summary>Says how busy it is, in a measure that all workers share. Without it, its load is the number of its entities.</summary>
        public void SetLoad(float load) => Native.nc_worker_set_load(Service.Handle, load).Check();

        /// <summary>Gives up its regions and entities. Keep the frames going until its state is <see cref="NodeState.Left"/>.</summary>
        public void Drain() => Native.nc_worker_drain(Service.Handle).Check();

        private void Send<T>(ulong client, T message) where T : unmanaged
        {
            WireType type = Service.Messages.Of<T>();
            Native.nc_worker_send(Service.Handle, client, type.Id, type.Export(&message), type.Size).Check();
        }
    }
}
