#nullable enable
using System;

namespace Netcore
{
    /// <summary>Who asks something about which entity.</summary>
    public readonly struct EntityRequest
    {
        internal EntityRequest(ClientId client, EntityId entity) => (Client, Entity) = (client, entity);

        /// <summary>The client.</summary>
        public ClientId Client { get; }

        /// <summary>The entity.</summary>
        public EntityId Entity { get; }
    }

    // These handlers run within NetworkService.Receive.
    public sealed unsafe partial class ReplicationServer
    {
        private readonly Handlers<EntityRequest> calls = new Handlers<EntityRequest>();
        private readonly Handlers<EntityRequest> proposals = new Handlers<EntityRequest>();
        private bool isTaken;

        /// <summary>An entity's owner has disconnected. The flag says whether the entity is despawned with it.</summary>
        public event Action<EntityRequest, bool>? OwnerLeft;

        /// <summary>Decides whether a pose that an owner proposes is set. Without one, none is.</summary>
        public Func<NetPose, EntityRequest, bool>? PoseValidator { get; set; }

        /// <summary>Handles a type of call from any client that sees the entity, until the result is disposed.</summary>
        public IDisposable OnCall<T>(Action<T, EntityRequest> handler) where T : unmanaged => calls.Add(Service.Messages.Of<T>(), handler);

        /// <summary>Decides whether a component that an owner proposes is set. Without one, none is.</summary>
        public IDisposable OnProposal<T>(Func<T, EntityRequest, bool> accepts) where T : unmanaged
        {
            Native.NotNull(accepts, nameof(accepts));
            return proposals.Add<T>(Service.Components.Of<T>(), (value, request) =>
            {
                if (accepts(value, request))
                {
                    Set(request.Entity, value);
                    isTaken = true;
                }
            });
        }

        /// <summary>Sends a message, reliably, to the clients that know an entity. They show it at this tick.</summary>
        public void Emit<T>(EntityId source, T message) where T : unmanaged
        {
            WireType type = Service.Messages.Of<T>();
            Native.nc_world_emit(Handle, source.Value, type.Id, type.Export(&message), type.Size).Check();
        }

        internal bool Poll()
        {
            NcWorldEvent next;
            Native.nc_world_poll(Handle, &next, (nuint)sizeof(NcWorldEvent)).Check();
            var request = new EntityRequest(next.Client, next.Entity);
            switch (next.Kind)
            {
                case NcWorldEventKind.Call: calls.Run(next.Id, next.Value, request); break;
                case NcWorldEventKind.PoseProposed or NcWorldEventKind.ComponentProposed: Decide(next, request); break;
                case NcWorldEventKind.OwnerLeftDespawned: OwnerLeft?.Invoke(request, true); break;
                case NcWorldEventKind.OwnerLeftReleased: OwnerLeft?.Invoke(request, false); break;
            }
            return next.Kind != NcWorldEventKind.None;
        }

        private void Decide(in NcWorldEvent proposal, EntityRequest request)
        {
            isTaken = false;
            try
            {
                if (proposal.Kind == NcWorldEventKind.ComponentProposed)
                {
                    proposals.Run(proposal.Id, proposal.Value, request);
                }
                else if (PoseValidator?.Invoke(proposal.Pose, request) == true)
                {
                    SetPose(request.Entity, proposal.Pose);
                    isTaken = true;
                }
            }
            finally
            {
                if (!isTaken && !Handle.IsClosed)
                {
                    // The handler may have kicked the client, who then needs no answer.
                    Native.nc_world_refuse(Handle).Found();
                }
            }
        }
    }
}
