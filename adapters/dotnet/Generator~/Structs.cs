using System.Text.RegularExpressions;
using static Generator.Words;

namespace Generator;

/// <summary>Writes the structs. Each is blittable, so a flag is a byte behind a property.</summary>
internal sealed class Structs(Header header, Types types)
{
    private const string MessagePrefix = "NC_MESSAGE_", ComponentPrefix = "NC_COMPONENT_";

    public IEnumerable<string> Plain() => Paragraphs(
        header.Structs.Where(given => !Surface.ByHand.Contains(given.Name) && !IsPayload(given)).Select(given =>
        {
            var id = header.Constants.Find(constant =>
                constant.Name.StartsWith(ComponentPrefix, StringComparison.Ordinal) && StructOf(constant) == given);
            return Struct(given, NameOf(given), IsConfig(given) ? "internal" : Declarations.Access(given.Name), id);
        }));

    /// <summary>A struct for each of the city's messages, also where C has one for several.</summary>
    public IEnumerable<string> Payloads() => Paragraphs(Messages().Select(id =>
    {
        var given = StructOf(id) ?? new Structure("", "", []);
        string doc = $"{id.Doc.Split(':')[0]}. {given.Doc}".Trim();
        return Struct(given with { Doc = doc }, PayloadName(id), "public", id);
    }));

    /// <summary>A class for each struct that has defaults, so that <c>new</c> gives them.</summary>
    public IEnumerable<string> Configs() => Paragraphs(header.Structs.Where(IsConfig).Select(given =>
    {
        string name = Surface.Name(given.Name);
        string[] constructor =
        [
            $"{given.Name} raw;",
            "Native.Load();",
            $"Native.{types.DefaultsOf(given.Name)!.Name}(&raw, (nuint)sizeof({given.Name})).Check();",
            "Raw = raw;",
        ];
        var properties = given.Fields.Where(field => !IsHidden(field) && !IsLength(given, field)).Select(field => new[]
        {
            Summary(field.Doc, Pascal(field.Name)),
            $"public {TypeOf(given, field)} {Pascal(field.Name)} {{ get => Raw.{Pascal(field.Name)}; set => Raw.{Pascal(field.Name)} = value; }}",
        });
        return Block(
            [Summary(given.Doc, name), $"public sealed unsafe partial class {name}"],
            Paragraphs([[$"internal {given.Name} Raw;"], Block(["/// <summary>Starts from the defaults.</summary>", $"public {name}()"], constructor), .. properties]));
    }));

    /// <summary>A C program that prints each C# struct's name, and the size and offsets that it must have.</summary>
    public IEnumerable<string> Probe()
    {
        var named = header.Structs.Where(given => !IsPayload(given)).Select(given => (Name: NameOf(given), Given: (Structure?)given))
            .Concat(Messages().Select(id => (Name: PayloadName(id), Given: StructOf(id))));
        var lines = named.Where(pair => pair.Given != null).Select(pair =>
        {
            var given = pair.Given!;
            string[] numbers = [$"sizeof({given.Name})", .. Members(given).Select(field => $"offsetof({given.Name}, {field.Name})")];
            return $"printf(\"{pair.Name}{string.Concat(numbers.Select(_ => " %zu"))}\\n\", {string.Join(", ", numbers)});";
        });
        return Block(["#include <netcore.h>", "#include <stdio.h>", "int main(void)"], lines);
    }

    private static string PayloadName(Constant id) => Pascal(id.Name[MessagePrefix.Length..]);

    /// <summary>Users see pointers, gears and dates through what is written by hand, and C#'s engines all have y up.</summary>
    private static bool IsHidden(Member field) => field.Type.EndsWith('*') || field.Name is "struct_size" or "parity" or "up" or "gear_count" or "gear_ratios" or "unix_time_at_origin_ns";

    private static bool IsLength(Structure whole, Member field) =>
        field.Type == "size_t" && whole.Fields.ElementAtOrDefault(whole.Fields.IndexOf(field) - 1)?.Type.EndsWith('*') == true;

    private IEnumerable<Constant> Messages() =>
        header.Constants.Where(constant => constant.Name.StartsWith(MessagePrefix, StringComparison.Ordinal));

    private Structure? StructOf(Constant id) => header.Structs.Find(given => given.Name == Regex.Match(id.Doc, @"`(Nc\w+)`").Groups[1].Value);

    private bool IsPayload(Structure given) => Messages().Any(id => StructOf(id)?.Name == given.Name) && (Surface.IsPublic(given.Name) || !IsUsed(given));

    private bool IsUsed(Structure given) =>
        header.Structs.SelectMany(other => other.Fields).Concat(header.Functions.SelectMany(function => function.Parameters))
            .Any(member => member.Type.TrimEnd('*') == given.Name);

    private bool IsConfig(Structure given) => Surface.IsPublic(given.Name) && types.DefaultsOf(given.Name) != null;

    private string NameOf(Structure given) => types.Of(given.Name);

    /// <summary>A payload's pointer and count are one slice.</summary>
    private IEnumerable<Member> Members(Structure given) => given.Fields.Where(field => !(IsPayload(given) && IsLength(given, field)));

    private string TypeOf(Structure whole, Member field) =>
        IsPayload(whole) && field.Type.EndsWith('*') ? $"Slice<{types.Of(field.Type[..^1])}>" : Types.Richer(whole, field) ?? types.Of(field.Type);

    private IEnumerable<string> Struct(Structure given, string name, string access, Constant? id)
    {
        List<string> head = [Summary(given.Doc, name)];
        if (id != null)
        {
            head.Add($"[Library(Native.{id.Name})]");
        }
        head.Add($"{access} unsafe partial struct {name}");
        return Block(head, Members(given).SelectMany(field => Field(given, field)));
    }

    private string[] Field(Structure whole, Member field)
    {
        string name = Pascal(field.Name), type = TypeOf(whole, field), summary = Summary(field.Doc, name), store = "_" + field.Name;
        if (type == "bool")
        {
            return [$"private byte {store};", summary, $"public bool {name} {{ readonly get => {store} != 0; set => {store} = value.ToByte(); }}"];
        }
        if (field.Type == "char" && field.Length > 0)
        {
            string getter = $"get {{ fixed (byte* text = {store}) {{ return Utf8.Read(text); }} }}";
            return [$"private fixed byte {store}[{field.Length}];", summary, $"public string {name} {{ {getter} }}"];
        }
        if (field.Length > 0 && Types.Richer(whole, field) == null)
        {
            return [$"internal fixed {type} {name}[{field.Length}];"];
        }
        bool isHidden = IsHidden(field) && !IsPayload(whole) || IsLength(whole, field);
        return isHidden ? [$"internal {type} {name};"] : [summary, $"public {type} {name};"];
    }
}
