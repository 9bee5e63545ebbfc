#nullable enable
using System;
using System.Runtime.ExceptionServices;

namespace Netcore
{
    /// <summary>A frame's events. If a handler throws, the rest are still raised, and then the first exception is thrown.</summary>
    internal sealed class EventQueue<T> where T : unmanaged
    {
        private readonly Buffer<T> buffer = new Buffer<T>();
        private readonly Action<T> raise;
        private bool isRaising;

        public EventQueue(Action<T> raise) => this.raise = raise;

        /// <summary>Call it before anything that replaces the native events.</summary>
        public void RequireIdle()
        {
            if (isRaising)
            {
                throw new InvalidOperationException("a handler cannot run the update that raised its event");
            }
        }

        public void Raise(ServiceHandle service, Buffer<T>.Lister<ServiceHandle> list)
        {
            if (service.IsClosed)
            {
                return;
            }
            Batch<T> events = buffer.Fill(service, list);
            Exception? first = null;
            isRaising = true;
            // Events point into the service, which a handler may dispose.
            for (int index = 0; index < events.Count && !service.IsClosed; index++)
            {
                try
                {
                    raise(events[index]);
                }
                catch (Exception exception)
                {
                    first ??= exception;
                }
            }
            isRaising = false;
            if (first != null)
            {
                ExceptionDispatchInfo.Capture(first).Throw();
            }
        }
    }
}
