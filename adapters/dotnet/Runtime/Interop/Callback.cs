#nullable enable
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Netcore
{
    /// <summary>IL2CPP and Mono's AOT compiler know this by its name, and make a native entry for the method.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }

    /// <summary>A static method as a function pointer. Keep it in a static field.</summary>
    internal sealed class Entry<TDelegate> where TDelegate : Delegate
    {
        public Entry(TDelegate method) => (Method, Address) = (method, Marshal.GetFunctionPointerForDelegate(method));

        public TDelegate Method { get; }

        public IntPtr Address { get; }

        /// <summary>The address, or null if the game has nothing for it to call.</summary>
        public IntPtr For(Delegate? target) => target == null ? IntPtr.Zero : Address;
    }

    /// <summary>Lends an object to native code, as a callback's <c>user</c>.</summary>
    internal readonly unsafe struct Callback : IDisposable
    {
        [ThreadStatic]
        private static ExceptionDispatchInfo? pending;

        public Callback(object? target) => User = target == null ? null : (void*)GCHandle.ToIntPtr(GCHandle.Alloc(target));

        public void* User { get; }

        public static T Target<T>(void* user) => (T)GCHandle.FromIntPtr((IntPtr)user).Target!;

        public static void Release(void* user) => GCHandle.FromIntPtr((IntPtr)user).Free();

        /// <summary>Keeps the first exception until the native call has returned, since none may unwind through it.</summary>
        public static void Hold(Exception exception) => pending ??= ExceptionDispatchInfo.Capture(exception);

        /// <summary>The same, for a callback that must still give an answer.</summary>
        public static T Hold<T>(Exception exception, T answer)
        {
            Hold(exception);
            return answer;
        }

        public static void Rethrow()
        {
            if (pending is { } thrown)
            {
                pending = null;
                thrown.Throw();
            }
        }

        public void Dispose()
        {
            if (User != null)
            {
                Release(User);
            }
        }
    }
}
