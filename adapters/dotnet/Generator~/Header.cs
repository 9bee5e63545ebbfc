using System.Text.RegularExpressions;

namespace Generator;

/// <summary>A field or a parameter. A pointer's type ends in a star.</summary>
internal sealed record Member(string Doc, string Type, string Name, int Length = 0);

internal sealed record Constant(string Doc, string Name, string Value);

internal sealed record Enumeration(string Doc, string Name, List<Constant> Variants);

internal sealed record Structure(string Doc, string Name, List<Member> Fields);

internal sealed record Function(string Result, string Name, List<Member> Parameters);

/// <summary>What cbindgen's output declares.</summary>
internal sealed class Header
{
    private const string Doc = @"(?<doc>(?:^ *//.*\n)*)";

    public Header(string text)
    {
        Constants = [.. Find(text, Doc + @"^#define (?<name>NC_\w+) (?<value>-?\d\w*)$").Select(ToConstant)];
        Enums = [.. Find(text, Doc + @"^enum (?<name>\w+)[^{]*\{\n(?<body>(?s:.*?))^\};").Select(ToEnum)];
        Structs = [.. Find(text, Doc + @"^typedef struct (?<name>\w+) \{\n(?<body>(?s:.*?))^\}").Select(ToStruct)];
        Opaque = [.. Find(text, @"^typedef struct (\w+) \w+;").Select(match => match.Groups[1].Value)];
        Functions = [.. Find(text, @"^(?<result>[\w ]+[ *])(?<name>nc_\w+)\((?<body>[^)]*)\);").Select(ToFunction)];
        Callbacks.AddRange(Find(text, @"^typedef (?<result>\w+) \(\*(?<name>\w+)\)\((?<body>[^)]*)\);").Select(ToFunction));
    }

    public List<Constant> Constants { get; }

    public List<Enumeration> Enums { get; }

    public List<Structure> Structs { get; }

    public HashSet<string> Opaque { get; }

    public List<Function> Functions { get; }

    /// <summary>Those that are a struct's own members are named after both.</summary>
    public List<Function> Callbacks { get; } = [];

    private static MatchCollection Find(string text, string pattern) => Regex.Matches(text, pattern, RegexOptions.Multiline);

    private static string DocOf(Match match) => Regex.Replace(match.Groups["doc"].Value, @"(\s*//)+\s*", " ").Trim();

    private static string NameOf(Match match) => match.Groups["name"].Value;

    private static string BodyOf(Match match) => match.Groups["body"].Value;

    private static Constant ToConstant(Match match) => new(DocOf(match), NameOf(match), match.Groups["value"].Value);

    private static Enumeration ToEnum(Match match) =>
        new(DocOf(match), NameOf(match), [.. Find(BodyOf(match), Doc + @"^ +(?<name>\w+)(?: = (?<value>\d+))?,").Select(ToConstant)]);

    private static Function ToFunction(Match match)
    {
        var parameters = BodyOf(match).Split(',').Where(part => part != "void").Select(part => ToMember("", part));
        return new(Bare(match.Groups["result"].Value), NameOf(match), [.. parameters]);
    }

    private static Member ToMember(string doc, string declaration)
    {
        var match = Regex.Match(declaration.Trim(), @"^(.*[ *])(\w+)(?:\[(\d+)\])?$");
        if (!match.Success)
        {
            throw new FormatException($"cannot read `{declaration}`");
        }
        int length = int.TryParse(match.Groups[3].Value, out int given) ? given : 0;
        return new(doc, Bare(match.Groups[1].Value), match.Groups[2].Value, length);
    }

    private static string Bare(string type) => Regex.Replace(type, @"\b(const|struct|enum)\b|\s", "");

    private Structure ToStruct(Match whole)
    {
        Member ToField(Match field)
        {
            var pointer = Regex.Match(BodyOf(field), @"^(?<result>\w+) \(\*(?<name>\w+)\)\((?<body>[^)]*)\)");
            if (!pointer.Success)
            {
                return ToMember(DocOf(field), BodyOf(field));
            }
            Callbacks.Add(ToFunction(pointer) with { Name = NameOf(whole) + Words.Pascal(NameOf(pointer)) });
            return new(DocOf(field), Callbacks[^1].Name, NameOf(pointer));
        }
        return new(DocOf(whole), NameOf(whole), [.. Find(BodyOf(whole), Doc + @"^ +(?<body>\w[^;]*);").Select(ToField)]);
    }
}
