/**
 * The ordinary mutants, from Stryker's instrumenter. It only lists them: they are compiled in together with the
 * durability mutants, by `switching.ts`.
 */
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { NodePath } from "@babel/traverse";
import type { File, Node, SourceLocation } from "@babel/types";
import { UsageError } from "../../types/errors";
import { INSTALL_PEERS, INSTRUMENTER, findPeer } from "../peers";
import { replace } from "./change";
import type { Change } from "./change";
import { fitted } from "./fit";

type Range = Record<"start" | "end", { line: number; column: number }>;

interface Listed {
  mutatorName: string;
  replacement: string;
  /** Lines count from 0. */
  location: Range;
}

type Instrumenter = new (
  logger: object,
  createParser: () => () => Promise<object>,
  print: () => string,
) => { instrument(files: object[], options: object): Promise<{ mutants: Listed[] }> };

interface Parser {
  parse(text: string, options: object): File & { errors: unknown[] };
  parseExpression(text: string, options: object): Node;
}

export interface Listing {
  tree: File;
  program: NodePath;
  changes: Change[];
}

const nothing = (): undefined => undefined;
const SILENT = { debug: nothing, info: nothing, warn: nothing, isDebugEnabled: nothing };

/** Stryker's own parser reads the project's Babel settings, and refuses CommonJS that is not in strict mode. */
function parserOptions(file: string): object {
  const language = /\.[cm]?ts$/.test(file) ? ["typescript"] : file.endsWith(".tsx") ? ["typescript", "jsx"] : ["jsx"];
  return {
    sourceType: "unambiguous",
    allowReturnOutsideFunction: true,
    allowAwaitOutsideFunction: true,
    errorRecovery: true,
    attachComment: false,
    plugins: [...language, "decorators", "decoratorAutoAccessors", "explicitResourceManagement"],
  };
}

const keyOf = ({ start, end }: Range | SourceLocation, firstLine: number): string =>
  `${start.line - firstLine}:${start.column}-${end.line - firstLine}:${end.column}`;

export class Stryker {
  private readonly programs = new Map<string, NodePath>();

  private constructor(
    private readonly Instrumenter: Instrumenter,
    private readonly parser: Parser,
  ) {}

  /** Throws at once if the package is missing. The function that it gives loads it, which takes a moment. */
  static find(): () => Promise<Stryker> {
    const entry = findPeer(INSTRUMENTER);
    if (!entry) throw new UsageError(`mutate needs ${INSTRUMENTER}, which is not installed`, `Run: ${INSTALL_PEERS}`);
    return async () => {
      const { Instrumenter } = (await import(pathToFileURL(entry).href)) as { Instrumenter: Instrumenter };
      return new Stryker(Instrumenter, createRequire(entry)("@babel/parser") as Parser);
    };
  }

  countSyntaxErrors(file: string, source: string): number {
    try {
      return this.parser.parse(source, parserOptions(file)).errors.length;
    } catch {
      return Infinity;
    }
  }

  /** Each file is parsed for this once, however many others import it. */
  async programOf(file: string, source: string): Promise<NodePath> {
    const program = this.programs.get(file) ?? (await this.list(file, source)).program;
    this.programs.set(file, program);
    return program;
  }

  async list(file: string, source: string): Promise<Listing> {
    const options = parserOptions(file);
    const tree = this.parser.parse(source, options);
    const parsed = { originFileName: file, rawContent: source, format: "js", root: tree };
    let program!: NodePath;
    // An ignored mutant is listed but not placed, so the tree stays as it was.
    const ignorer = { shouldIgnore: (path: NodePath): string => ((program ??= path), "only listed") };
    const { mutants } = await new this.Instrumenter(
      SILENT,
      () => async () => parsed,
      () => "",
    ).instrument([{ name: file, content: source, mutate: true }], {
      plugins: null,
      excludedMutations: [],
      ignorers: [ignorer],
    });
    const innermost = new Map<string, NodePath>();
    program.traverse({ enter: (path) => void innermost.set(keyOf(path.node.loc!, 1), path) });
    const typeOf = (text: string): string | undefined => {
      try {
        return this.parser.parseExpression(text, options).type;
      } catch {
        return undefined;
      }
    };
    const changes = mutants.flatMap(({ mutatorName, replacement, location }) => {
      const path = innermost.get(keyOf(location, 0));
      if (!path || (mutatorName === "Regex" && !isPattern(replacement))) return [];
      return [replace(mutatorName, path, fitted(replacement, path, source, typeOf))];
    });
    return { tree, program, changes };
  }
}

/** One bad regular expression would stop its whole file from compiling, and the parser does not look inside them. */
function isPattern(literal: string): boolean {
  const [, pattern, flags] = /^\/(.*)\/(\w*)$/s.exec(literal) ?? [];
  try {
    return pattern === undefined || Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}
