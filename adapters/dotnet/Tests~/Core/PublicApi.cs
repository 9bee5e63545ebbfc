using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace Netcore.Tests
{
    /// <summary>Prints a line for each public or protected member of the library, for the record in promises/.</summary>
    internal static class PublicApi
    {
        private const BindingFlags Own =
            BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

        public static void Print()
        {
            foreach (Type type in typeof(NetworkService).Assembly.GetExportedTypes().OrderBy(Name, StringComparer.Ordinal))
            {
                foreach (string line in Describe(type))
                {
                    Console.WriteLine($"{Name(type)}: {line}");
                }
            }
        }

        private static IEnumerable<string> Describe(Type type)
        {
            yield return type.IsInterface ? "interface" : $"extends {Name(type.BaseType!)}{(type.IsSealed ? ", sealed" : "")}";
            if (type.IsAbstract && !type.IsSealed)
            {
                yield return $"requires {type.GetMethods(Own).Count(method => method.IsAbstract)} members";
            }
            foreach (Type face in type.GetInterfaces().Where(face => face.IsVisible && !face.IsAssignableFrom(type.BaseType)))
            {
                yield return $"implements {Name(face)}";
            }
            foreach (FieldInfo field in type.GetFields(Own).Where(field => (field.IsPublic || field.IsFamily) && !field.IsSpecialName))
            {
                string value = field.IsLiteral ? $" = {Constant(field.GetRawConstantValue())}" : "";
                yield return $"{(field.IsStatic ? "static " : "")}{(field.IsInitOnly ? "readonly " : "")}{Name(field.FieldType)} {field.Name}{value}";
            }
            // Properties and events are listed as their accessors.
            foreach (MethodBase method in type.GetMembers(Own).OfType<MethodBase>().Where(method => method.IsPublic || method.IsFamily))
            {
                yield return Describe(method);
            }
        }

        private static string Describe(MethodBase method)
        {
            string modifiers = (method.IsFamily ? "protected " : "") + (method.IsStatic ? "static " : "") + (method.IsVirtual && !method.IsFinal ? "virtual " : "");
            string result = method is MethodInfo function ? Name(function.ReturnType) + " " : "";
            string generics = method.IsGenericMethod ? $"<{string.Join(", ", method.GetGenericArguments().Select(Constrained))}>" : "";
            return $"{modifiers}{result}{method.Name}{generics}({string.Join(", ", method.GetParameters().Select(Describe))})";
        }

        private static string Describe(ParameterInfo parameter) =>
            $"{(parameter.IsOut ? "out " : "")}{Name(parameter.ParameterType)} {parameter.Name}"
            + (parameter.IsOptional ? $" = {Constant(parameter.RawDefaultValue)}" : "");

        private static string Constrained(Type generic) =>
            string.Join(" : ", generic.GetGenericParameterConstraints().Select(Name).Prepend(generic.Name));

        private static string Constant(object? value) =>
            value is string text ? $"\"{text}\"" : Convert.ToString(value ?? "default", CultureInfo.InvariantCulture)!;

        private static string Name(Type type) => type.ToString().Replace("Netcore.", "").Replace("System.", "");
    }
}
