/** Takes the `import` and `export` declarations out of a module's text, and lists what they said. */
import type * as Ast from "acorn";
import type { Edits } from "./edits";
import { isAnonymousFunction } from "./expressions";
import { DEFAULT_EXPORT, MODULE, RUNTIME } from "./names";
import type { Walker } from "./statements";

/** A name in another module. An undefined `name` is its whole namespace. */
export interface Imported {
  /** An index into `requests`. */
  request: number;
  name: string | undefined;
  offset: number;
}

export interface ModuleShape {
  requests: { specifier: string; offset: number }[];
  imports: (Imported & { local: string })[];
  /** For each exported name, an index into the readers that the module declares, or where it comes from. */
  exports: Map<string, number | Imported>;
  /** The requests of `export *`. */
  stars: number[];
}

const GAP = String.raw`(?:\s|/\*[^]*?\*/|//.*)*`;
const EXPORT_DEFAULT = new RegExp(`export${GAP}default`, "y");
const FUNCTION_HEAD = new RegExp(String.raw`(?:async${GAP})?function${GAP}\*?`, "y");

function nameOf(node: Ast.Identifier | Ast.Literal): string {
  return node.type === "Identifier" ? node.name : String(node.value);
}

function namesIn(node: Ast.Pattern | Ast.AssignmentProperty | null): string[] {
  switch (node?.type) {
    case "Identifier":
      return [node.name];
    case "ObjectPattern":
      return node.properties.flatMap(namesIn);
    case "ArrayPattern":
      return node.elements.flatMap(namesIn);
    case "Property":
      return namesIn(node.value);
    case "AssignmentPattern":
      return namesIn(node.left);
    case "RestElement":
      return namesIn(node.argument);
    default:
      return [];
  }
}

export class ModuleSyntax {
  readonly shape: ModuleShape = { requests: [], imports: [], exports: new Map(), stars: [] };
  private readonly localExports = new Map<string, string>();
  private namesDefault = false;

  constructor(
    private readonly edits: Edits,
    private readonly walker: Walker,
  ) {}

  visit(node: Ast.Statement | Ast.ModuleDeclaration): void {
    switch (node.type) {
      case "ImportDeclaration":
        return this.import(node);
      case "ExportNamedDeclaration":
        return this.exportNamed(node);
      case "ExportDefaultDeclaration":
        return this.exportDefault(node);
      case "ExportAllDeclaration": {
        const request = this.request(node, node.source);
        if (!node.exported) this.shape.stars.push(request);
        else this.shape.exports.set(nameOf(node.exported), { request, name: undefined, offset: node.start });
        return;
      }
      default:
        return this.walker.visit(node);
    }
  }

  /** Completes `shape`, and returns the code that hands over the module's exports and takes in its imports. */
  finish(): string {
    const { imports, exports } = this.shape;
    const importsByLocal = new Map(imports.map((entry) => [entry.local, entry]));
    const readers = new Map<string, number>();
    for (const [exported, local] of this.localExports) {
      if (!importsByLocal.has(local) && !readers.has(local)) readers.set(local, readers.size);
      exports.set(exported, importsByLocal.get(local) ?? readers.get(local)!);
    }
    const variables = imports.length > 0 ? `let ${imports.map(({ local }) => local).join()};` : "";
    const reads = [...readers.keys()].map((local) => `()=>${local}`).join();
    const binds = imports.map(({ local }, index) => `${local}=__pcReaders[${index}]`).join();
    const naming = this.namesDefault ? `${RUNTIME}.nameDefault(${DEFAULT_EXPORT});` : "";
    return `${variables}${naming}${MODULE}.declare([${reads}],__pcReaders=>{${binds}});`;
  }

  private request(declaration: Ast.Node, source: Ast.Literal): number {
    this.edits.replaceLines(declaration.start, declaration.end, ";");
    return this.shape.requests.push({ specifier: String(source.value), offset: source.start }) - 1;
  }

  private import(node: Ast.ImportDeclaration): void {
    const request = this.request(node, node.source);
    for (const entry of node.specifiers) {
      const whole = entry.type === "ImportDefaultSpecifier" ? "default" : undefined;
      const name = entry.type === "ImportSpecifier" ? nameOf(entry.imported) : whole;
      this.shape.imports.push({ request, name, offset: entry.start, local: entry.local.name });
    }
  }

  private exportNamed(node: Ast.ExportNamedDeclaration): void {
    const { declaration, source, specifiers } = node;
    if (declaration) {
      const ids = declaration.type === "VariableDeclaration" ? declaration.declarations : [declaration];
      for (const name of ids.flatMap(({ id }) => namesIn(id))) this.localExports.set(name, name);
      this.edits.replaceLines(node.start, declaration.start, ";");
      this.walker.visit(declaration);
    } else if (source) {
      const request = this.request(node, source);
      for (const { exported, local, start } of specifiers) {
        this.shape.exports.set(nameOf(exported), { request, name: nameOf(local), offset: start });
      }
    } else {
      for (const { exported, local } of specifiers) this.localExports.set(nameOf(exported), nameOf(local));
      this.edits.replaceLines(node.start, node.end, ";");
    }
  }

  private exportDefault(node: Ast.ExportDefaultDeclaration): void {
    const { declaration } = node;
    const keywordsEnd = this.endOf(EXPORT_DEFAULT, node.start);
    const isDeclaration = declaration.type === "FunctionDeclaration" || declaration.type === "ClassDeclaration";
    const id = isDeclaration ? declaration.id : undefined;
    this.localExports.set("default", id?.name ?? DEFAULT_EXPORT);
    if (id || declaration.type === "FunctionDeclaration") {
      this.edits.replaceLines(node.start, keywordsEnd, ";");
      // It stays a declaration, so that it is hoisted.
      if (!id) this.edits.insert(this.endOf(FUNCTION_HEAD, declaration.start), ` ${DEFAULT_EXPORT}`);
      this.namesDefault = !id;
      return this.walker.visit(declaration);
    }
    const needsName = isDeclaration || isAnonymousFunction(declaration);
    this.edits.replaceLines(node.start, keywordsEnd, `;const ${DEFAULT_EXPORT}=${needsName ? "{default:" : ""}`);
    this.walker.visit(declaration);
    if (needsName) this.edits.insert(this.edits.source[node.end - 1] === ";" ? node.end - 1 : node.end, "}.default;");
  }

  private endOf(pattern: RegExp, start: number): number {
    pattern.lastIndex = start;
    pattern.test(this.edits.source);
    return pattern.lastIndex;
  }
}
