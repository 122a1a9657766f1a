/** The files of the project that a file imports, parsed, so that a string can be followed into their functions. */
import fs from "node:fs";
import path from "node:path";
import type { NodePath } from "@babel/traverse";
import type { Node, Program } from "@babel/types";

/** The program that each `import` declaration leads to. */
export type Imports = ReadonlyMap<Node, NodePath>;

const SOURCE = /\.([cm]?[jt]s|[jt]sx)$/;

/** Only the plain cases. An import that is not found is not followed, which is always safe. */
function fileOf(specifier: string, importer: string): string | undefined {
  if (!specifier.startsWith(".")) return undefined;
  const base = path.resolve(path.dirname(importer), specifier);
  return [base, base.replace(/js$/, "ts"), `${base}.ts`, `${base}.js`].find(
    (file) => SOURCE.test(file) && fs.existsSync(file),
  );
}

export async function importsOf(
  file: string,
  { body }: Program,
  parse: (file: string) => Promise<NodePath>,
): Promise<Imports> {
  const imports = new Map<Node, NodePath>();
  for (const statement of body) {
    const target = statement.type === "ImportDeclaration" && fileOf(statement.source.value, file);
    const program = target && (await parse(target).catch(() => undefined));
    if (program) imports.set(statement, program);
  }
  return imports;
}
