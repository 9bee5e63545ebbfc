#nullable enable
using System;
using System.Collections.Generic;

namespace Netcore
{
    /// <summary>The game's handlers of messages, by id. One may be added or removed while they run.</summary>
    internal sealed unsafe class Handlers<TContext>
    {
        private readonly Dictionary<uint, Route> routes = new Dictionary<uint, Route>();

        public IDisposable Add<T>(WireType type, Action<T, TContext> handler) where T : unmanaged
        {
            Native.NotNull(handler, nameof(handler));
            if (!routes.TryGetValue(type.Id, out Route? route))
            {
                routes[type.Id] = route = new Route<T>(type);
            }
            return new Registration<T>((Route<T>)route, handler);
        }

        /// <summary>False if the message has no handler.</summary>
        public bool Run(uint id, void* value, TContext context) => routes.TryGetValue(id, out Route? route) && route.Run(value, context);

        private abstract class Route
        {
            public abstract bool Run(void* value, TContext context);
        }

        private sealed class Route<T> : Route where T : unmanaged
        {
            private readonly WireType type;

            public Route(WireType type) => this.type = type;

            public Action<T, TContext>? Handlers { get; set; }

            public override bool Run(void* value, TContext context)
            {
                if (Handlers is not { } handlers)
                {
                    return false;
                }
                using Scratch.Scope scope = Scratch.Current.Open();
                handlers(type.Read<T>(value), context);
                return true;
            }
        }

        private sealed class Registration<T> : IDisposable where T : unmanaged
        {
            private readonly Route<T> route;
            private Action<T, TContext>? handler;

            public Registration(Route<T> route, Action<T, TContext> handler)
            {
                (this.route, this.handler) = (route, handler);
                route.Handlers += handler;
            }

            public void Dispose()
            {
                route.Handlers -= handler;
                handler = null;
            }
        }
    }
}
