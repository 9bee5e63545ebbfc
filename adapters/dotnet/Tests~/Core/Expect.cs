using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Netcore.Tests
{
    internal static class Expect
    {
        public static void That(bool holds, string what = "it does not hold", [CallerLineNumber] int line = 0)
        {
            if (!holds)
            {
                throw new FailureException($"line {line}: {what}");
            }
        }

        public static void Equal<T>(T expected, T actual, [CallerLineNumber] int line = 0) =>
            That(EqualityComparer<T>.Default.Equals(expected, actual), $"expected {expected}, got {actual}", line);

        public static void Near(float expected, float actual, float tolerance = 0.01f, [CallerLineNumber] int line = 0) =>
            That(Math.Abs(expected - actual) <= tolerance, $"expected about {expected}, got {actual}", line);

        public static void Near(Vec3 expected, Vec3 actual, float tolerance = 0.01f, [CallerLineNumber] int line = 0) =>
            That((expected - actual).Length <= tolerance, $"expected about {expected}, got {actual}", line);

        public static T Throws<T>(Action action, string words = "", [CallerLineNumber] int line = 0) where T : Exception
        {
            try
            {
                action();
            }
            catch (T thrown)
            {
                That(thrown.Message.Contains(words), $"expected \"{words}\" in \"{thrown.Message}\"", line);
                return thrown;
            }
            throw new FailureException($"line {line}: expected {typeof(T).Name}");
        }

        public static void Fails(Status status, Action action, [CallerLineNumber] int line = 0) =>
            Equal(status, Throws<NetcoreException>(action, "", line).Status, line);

        private sealed class FailureException : Exception
        {
            public FailureException(string message) : base(message) { }
        }
    }
}
