using System.Security;
using System.Text.RegularExpressions;

namespace Generator;

/// <summary>C's names and comments, as C# has them.</summary>
internal static class Words
{
    public static string Pascal(string name)
    {
        name = Regex.Replace(name, "_m_s2$", "_metres_per_second_squared");
        name = Regex.Replace(name, "_m_s$", "_metres_per_second");
        name = Regex.Replace(name, "(degrees|per)_s$", match => match.Value == "per_s" ? "per_second" : "degrees_per_second");
        name = Regex.Replace(name, "_m$", "_metres");
        name = Regex.Replace(name, "_s$", "_seconds");
        return string.Concat(name.Split('_').Select(word => char.ToUpperInvariant(word[0]) + word[1..].ToLowerInvariant()))
            .Replace("Websocket", "WebSocket", StringComparison.Ordinal)
            .Replace("Webrtc", "WebRtc", StringComparison.Ordinal);
    }

    /// <summary>Sentences that name a part of the C interface are left out.</summary>
    public static string Summary(string doc, string name)
    {
        doc = Regex.Replace(doc, @"`NC_SERVER`", "the server");
        doc = Regex.Replace(doc, @"`([a-z][a-z0-9_]*)`", match =>
            match.Value.StartsWith("`nc_", StringComparison.Ordinal) ? match.Value : $"`{Pascal(match.Groups[1].Value)}`");
        doc = Regex.Replace(doc, @", (counting )?from `(nc|NC)_\w+`|, ending in a zero", "");
        var sentences = Regex.Split(doc, @"(?<=\.) (?=[A-Z`])").Where(sentence => !Regex.IsMatch(sentence, "`(nc_|NC_|Nc)|[Aa]ll zeros|Zero is"));
        string text = string.Join(' ', sentences);
        if (text.Length == 0)
        {
            text = $"The {Regex.Replace(name, "(?<=[a-z])(?=[A-Z])", " ").ToLowerInvariant()}.";
        }
        text = SecurityElement.Escape(text).Replace("&apos;", "'", StringComparison.Ordinal);
        return $"/// <summary>{Regex.Replace(text, "`([^`]*)`", "<c>$1</c>")}</summary>";
    }

    public static IEnumerable<string> Block(IEnumerable<string> head, IEnumerable<string> body) =>
        [.. head, "{", .. body.Select(line => line.Length == 0 ? "" : "    " + line), "}"];

    public static IEnumerable<string> Paragraphs(IEnumerable<IEnumerable<string>> parts) =>
        parts.SelectMany(part => part.Prepend("")).Skip(1);
}
