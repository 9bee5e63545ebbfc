using System.Text.RegularExpressions;

namespace Generator;

/// <summary>The C# type for each C type.</summary>
internal sealed class Types(Header header)
{
    private static readonly Dictionary<string, string> Primitives = new()
    {
        ["void"] = "void",
        ["char"] = "byte",
        ["uint8_t"] = "byte",
        ["uint16_t"] = "ushort",
        ["uint32_t"] = "uint",
        ["uint64_t"] = "ulong",
        ["int8_t"] = "sbyte",
        ["int16_t"] = "short",
        ["int32_t"] = "int",
        ["int64_t"] = "long",
        ["size_t"] = "nuint",
        ["float"] = "float",
        ["double"] = "double",
    };

    public string Of(string cType)
    {
        string bare = cType.TrimEnd('*'), stars = cType[bare.Length..];
        if (header.Opaque.Contains(bare))
        {
            return "IntPtr" + stars[1..];
        }
        if (header.Callbacks.Exists(callback => callback.Name == bare))
        {
            return "IntPtr";
        }
        return (Primitives.GetValueOrDefault(bare) ?? (DefaultsOf(bare) == null ? Surface.Name(bare) : bare)) + stars;
    }

    /// <summary>The function that fills a struct with its defaults. Such a struct's public name is a class's.</summary>
    public Function? DefaultsOf(string cName) => header.Functions.Find(function =>
        function.Name.EndsWith("_default", StringComparison.Ordinal) && function.Parameters[0].Type == cName + "*");

    /// <summary>A safe handle keeps its object alive for the call, and refuses one that is disposed.</summary>
    public string OfParameter(Function function, Member parameter) =>
        !function.Name.EndsWith("_destroy", StringComparison.Ordinal) && Surface.Handles.TryGetValue(parameter.Type[..^1], out string? handle)
            ? handle
            : Of(parameter.Type);

    /// <summary>A type with the same layout that says more, if there is one. A flag's is <c>bool</c>.</summary>
    public static string? Richer(Structure whole, Member field)
    {
        bool Named(string pattern) => Regex.IsMatch(field.Name, $"^({pattern})$");
        bool Says(string pattern) => Regex.IsMatch(field.Doc, pattern);
        return Surface.FieldTypes.GetValueOrDefault($"{whole.Name}.{field.Name}") ?? (field.Type, field.Length) switch
        {
            ("float", 3) => "Vec3",
            ("float", 4) => "Quat",
            ("float", 16) => "Mat4",
            ("uint16_t", 3) => "Half3",
            ("uint64_t", 0) when Named("(server_)?entity|parent|controlled|attacker|ignored") => "EntityId",
            ("uint64_t", 0) when Named("owner|client|peer") => "ClientId",
            ("uint32_t", 0) when Named("(first_|last_received_)?tick") => "Tick",
            ("uint32_t", 0) when Says("nc_pack_rotations") => "PackedRotation",
            ("uint8_t", 0) when Says("`NC_VEHICLE_`") => "VehicleStateFlags",
            ("uint8_t", 0) when Says("nc_pack_yaws") => "PackedYaw",
            ("uint8_t", 0) when Named(@"(is|has)_\w+|jump") || Says("(^|: )[Ww]hether") => "bool",
            _ => null,
        };
    }
}
