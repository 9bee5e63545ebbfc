using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace Netcore.Tests
{
    /// <summary>Reads the golden vectors, which have no escapes. netstandard2.0 has no reader of its own.</summary>
    internal sealed class Json
    {
        private Json(Queue<string> tokens)
        {
            Text = tokens.Dequeue().Trim('"');
            while (Text is "{" or "[" && tokens.Peek() is not ("}" or "]"))
            {
                string key = Text == "{" ? tokens.Dequeue().Trim('"') : "";
                Items.Add(new Json(tokens) { Key = key });
            }
            if (Text is "{" or "[")
            {
                tokens.Dequeue();
            }
        }

        public string Key { get; private set; } = "";

        public string Text { get; }

        public List<Json> Items { get; } = new List<Json>();

        public double Number => double.Parse(Text, CultureInfo.InvariantCulture);

        public Json this[string key] => Items.Single(item => item.Key == key);

        public static Json Parse(string text) =>
            new Json(new Queue<string>(Regex.Matches(text, "\"[^\"]*\"|[][{}]|[-+.\\w]+").Cast<Match>().Select(token => token.Value)));
    }
}
