#nullable enable
using System;

namespace Netcore
{
    /// <summary>A call that the library refused. What was valid of a batch has been done.</summary>
    public sealed class NetcoreException : Exception
    {
        internal NetcoreException(Status status, string message) : base(message) => Status = status;

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }
    }
}
