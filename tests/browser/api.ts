// Prints a line for each thing that the built package offers, for the record in promises/.

import { readFileSync } from "node:fs";
import ts from "typescript";

const PACKAGE = "adapters/web";
const { exports: entries } = JSON.parse(readFileSync(`${PACKAGE}/package.json`, "utf8")) as {
  exports: Record<string, string>;
};
const typesOf = (file: string): string => `${PACKAGE}/${file.replace(/\.js$/, ".d.ts")}`;
const modules = Object.entries(entries).filter(([, file]) => file.endsWith(".js"));
const program = ts.createProgram(
  modules.map(([, file]) => typesOf(file)),
  { module: ts.ModuleKind.NodeNext, noLib: true, types: [] },
);
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

function show(node: ts.Node): string {
  return printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile()).replace(/\s+/g, " ");
}

/** Members and alternatives have lines of their own, so that one more is no break. */
function describe(node: ts.Declaration): string[] {
  if (ts.isTypeAliasDeclaration(node) && ts.isUnionTypeNode(node.type)) {
    return node.type.types.map((alternative) => `| ${show(alternative)}`);
  }
  if (!ts.isClassDeclaration(node) && !ts.isInterfaceDeclaration(node)) return [show(node)];
  const head = [...(node.typeParameters ?? []), ...(node.heritageClauses ?? [])].map(show);
  const members = [...node.members].map(show).filter((member) => !/^(private |#)/.test(member));
  const lines = [[ts.isClassDeclaration(node) ? "class" : "interface", ...head].join(" "), ...members];
  // An interface with optional members is one that a page fills in.
  if (ts.isInterfaceDeclaration(node) && node.members.some((member) => member.questionToken)) {
    lines.push(`requires ${String(node.members.filter((member) => !member.questionToken).length)} members`);
  }
  return lines;
}

function list(module: ts.Symbol, path: string): void {
  for (const exported of checker.getExportsOfModule(module)) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const name = `${path} ${exported.name}`;
    if (symbol.declarations === undefined) throw new Error(`${name} has no declaration`);
    for (const declaration of symbol.declarations) {
      if (ts.isSourceFile(declaration)) list(symbol, name);
      else for (const line of describe(declaration)) console.log(`${name}: ${line}`);
    }
  }
}

console.log(Object.keys(entries).join("\n"));
for (const [entry, file] of modules) {
  const source = program.getSourceFile(typesOf(file));
  const module = source && checker.getSymbolAtLocation(source);
  if (module === undefined) throw new Error(`${file} is not built`);
  list(module, entry);
}
