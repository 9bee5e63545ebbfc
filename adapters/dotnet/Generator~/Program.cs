// Turns netcore.h into the files of Runtime/Generated, and into a C program that prints each struct's layout.

using Generator;

if (args is not [string headerPath, string outputFolder, string probePath])
{
    Console.Error.WriteLine("usage: Generator netcore.h OUTPUT_FOLDER layouts.c");
    return 2;
}

var header = new Header(File.ReadAllText(headerPath));
var types = new Types(header);
var structs = new Structs(header, types);
var files = new Dictionary<string, IEnumerable<string>>
{
    ["Native"] = Declarations.Functions(header, types),
    ["Enums"] = Declarations.Enums(header),
    ["Structs"] = structs.Plain(),
    ["Configs"] = structs.Configs(),
    ["Payloads"] = structs.Payloads(),
};
Directory.CreateDirectory(outputFolder);
foreach (var (name, lines) in files)
{
    File.WriteAllText(Path.Combine(outputFolder, $"{name}.g.cs"), Declarations.File(lines));
}
File.WriteAllLines(probePath, structs.Probe());
return 0;
