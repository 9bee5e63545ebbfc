#nullable enable
using System;
using System.Threading;

namespace Netcore
{
    /// <summary>Spreads the work of <see cref="ReplicationServer.SendInJobs"/> over the game's threads. Make one for each server.</summary>
    public sealed unsafe class SendJobs
    {
        private static readonly Entry<NcSpread> SpreadEntry = new Entry<NcSpread>(Spread);

        private readonly int maxJobs;
        private readonly Action<int, Action<int>> forEach;
        private readonly Action<int> run;
        private readonly object gate = new object();
        private IntPtr jobs;
        private int running;

        /// <param name="maxJobs">How many jobs there may be.</param>
        /// <param name="forEach">Runs an action for each index under a count, and waits: <c>(count, run) => Parallel.For(0, count, run)</c>.</param>
        public SendJobs(int maxJobs, Action<int, Action<int>> forEach) =>
            (this.maxJobs, this.forEach, run) = (maxJobs, Native.NotNull(forEach, nameof(forEach)), Run);

        internal void Send(ServiceHandle service)
        {
            using var callback = new Callback(this);
            Native.nc_world_send_in_jobs(service, checked((nuint)maxJobs), SpreadEntry.Address, callback.User).Check();
        }

        [MonoPInvokeCallback(typeof(NcSpread))]
        private static void Spread(void* user, IntPtr jobs, nuint count)
        {
            var self = Callback.Target<SendJobs>(user);
            try
            {
                self.jobs = jobs;
                self.forEach((int)count, self.run);
            }
            catch (Exception exception)
            {
                Callback.Hold(exception);
            }
            // The jobs are freed on return, so none may be running, even if the game did not wait.
            lock (self.gate)
            {
                self.jobs = IntPtr.Zero;
            }
            for (var wait = default(SpinWait); Volatile.Read(ref self.running) > 0;)
            {
                wait.SpinOnce();
            }
        }

        private void Run(int index)
        {
            IntPtr current;
            lock (gate)
            {
                current = jobs != IntPtr.Zero ? jobs : throw new InvalidOperationException("the send is over");
                Interlocked.Increment(ref running);
            }
            Status status = Native.nc_job_run(current, (nuint)index);
            Interlocked.Decrement(ref running);
            status.Check();
        }
    }
}
