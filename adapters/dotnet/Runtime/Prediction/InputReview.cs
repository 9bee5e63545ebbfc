#nullable enable
using System;

namespace Netcore
{
    /// <summary>One client's input for one tick, with every field in its range. It lasts for the validator's call.</summary>
    public sealed unsafe class InputReview
    {
        private readonly NetworkService service;
        private IntPtr review;

        internal InputReview(NetworkService service) => this.service = service;

        /// <summary>Who sent it.</summary>
        public ClientId Client { get; private set; }

        /// <summary>What it controls.</summary>
        public EntityId Entity { get; private set; }

        private IntPtr Current => review != IntPtr.Zero ? review : throw new InvalidOperationException("the review is over");

        /// <summary>One type of the input.</summary>
        public T Get<T>() where T : unmanaged
        {
            WireType type = service.Components.Of<T>();
            T input = default;
            Native.nc_review_get(Current, type.Id, &input, type.Size).Check();
            return type.Read<T>(&input);
        }

        /// <summary>Replaces one type of the input, for this tick.</summary>
        public void Set<T>(T input) where T : unmanaged
        {
            WireType type = service.Components.Of<T>();
            Native.nc_review_set(Current, type.Id, type.Export(&input), type.Size).Check();
        }

        internal bool Run(Func<InputReview, bool> validator, IntPtr native, ClientId client, EntityId entity)
        {
            (review, Client, Entity) = (native, client, entity);
            try
            {
                return validator(this);
            }
            finally
            {
                review = IntPtr.Zero;
            }
        }
    }
}
