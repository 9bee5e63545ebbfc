using System;
using System.Linq;
using System.Reflection;

namespace Netcore.Tests
{
    /// <summary>Runs each public method of the classes named <c>*Tests</c>, or those whose names hold the argument.</summary>
    internal static class Program
    {
        /// <summary>A path that tests/interop/dotnet.sh gives.</summary>
        public static string Setting(string name) =>
            Environment.GetEnvironmentVariable(name) ?? throw new InvalidOperationException($"{name} is not set");

        private static int Main(string[] arguments)
        {
            if (arguments.FirstOrDefault() == "--poses")
            {
                PoseBenchmark.Run();
                return 0;
            }
            if (arguments.FirstOrDefault() == "--api")
            {
                PublicApi.Print();
                return 0;
            }
            int passed = 0, failed = 0;
            foreach (Type type in typeof(Program).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal)))
            {
                foreach (MethodInfo test in type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                {
                    string name = $"{type.Name}.{test.Name}";
                    if (!name.Contains(arguments.FirstOrDefault() ?? ""))
                    {
                        continue;
                    }
                    try
                    {
                        ((Action)test.CreateDelegate(typeof(Action)))();
                        passed++;
                    }
                    catch (Exception exception)
                    {
                        Console.WriteLine($"FAILED {name}: {exception}");
                        failed++;
                    }
                }
            }
            Console.WriteLine($"{passed} passed, {failed} failed");
            return failed == 0 && passed > 0 ? 0 : 1;
        }
    }
}
