/** Parses a shell line, and finds what in it only a real shell could run. */
import type { HereDoc, Script, SyntaxNode } from "unbash";
import { BINARY, OPERAND, UNARY } from "./arithmetic";

const MAX_CACHED_LINES = 1000;
const MAX_SHOWN_CHARACTERS = 40;

const PLAIN = new Set(
  `Statement AndOr CompoundList Subshell BraceGroup Redirected If Elif Command Negation Word Literal SingleQuoted
  DoubleQuoted Glob FileDescriptor For While Case HereDocDelimiter HereDocBody Remove ArithmeticGroup`.split(/\s+/),
);
const PARAMETER = /^(?:[A-Za-z_]\w*|\d+|[@*#?$!])$/;
/** A real shell sets these itself, so here they would be empty unnoticed. */
const NOT_SET = /^(?:BASH\w*|RANDOM|SECONDS|E?UID|PPID|LINENO|OSTYPE|PIPESTATUS)$/;

const isParameter = (name: string): boolean => PARAMETER.test(name) && !NOT_SET.test(name);

export interface Parsed {
  script: Script;
  /** The first piece that is not simulated, or that does not parse. */
  unsupported: string | undefined;
  /** Whether it has braces that bash would expand, and sh would not. */
  hasBraces: boolean;
  /** Whether its words run commands. */
  substitutes: boolean;
  hereDocs: HereDoc[];
}

function isSupported(node: SyntaxNode, line: string): boolean {
  switch (node.type) {
    case "Script":
      return !node.errors?.length;
    case "Pipeline":
      return !node.operators.includes("|&");
    case "Redirect":
      return !node.operator.startsWith("&");
    case "Assignment":
      return !node.append && !node.index && (node.name !== "IFS" || line.startsWith("IFS= read ", node.pos));
    case "SimpleExpansion":
      return isParameter(node.text.slice(1));
    case "ParameterExpansion":
      return isParameter(node.parameter) && !node.prefix && !node.index;
    case "CaseItem":
      return (node.terminator ?? ";;") === ";;";
    case "HereDoc":
      return node.closing !== undefined;
    case "ArithmeticExpansion":
      return node.expression !== undefined;
    case "ArithmeticUnary":
      return Object.hasOwn(UNARY, node.operator);
    case "ArithmeticBinary":
      return Object.hasOwn(BINARY, node.operator);
    case "ArithmeticWord":
      return OPERAND.test(node.value) && !NOT_SET.test(node.value.replace(/[${}]/g, ""));
    case "Default":
      return /[-+]$/.test(node.operator);
    default:
      return PLAIN.has(node.type) || node.type === "CommandExpansion" || node.type === "BraceExpansion";
  }
}

function analyze(line: string): Parsed {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- only programs that use a shell pay for it
  const script = (require("unbash") as typeof import("unbash")).parse(line);
  const parsed: Parsed = { script, unsupported: undefined, hasBraces: false, substitutes: false, hereDocs: [] };
  // Its nodes are lazy, and show all of their children only to JSON.
  JSON.stringify(script, (_key, value: unknown) => {
    const node = value as SyntaxNode | undefined;
    if (node?.type === undefined) return value;
    if (!isSupported(node, line)) parsed.unsupported ??= line.slice(node.pos, node.end).slice(0, MAX_SHOWN_CHARACTERS);
    if (node.type === "HereDoc") parsed.hereDocs.push(node);
    parsed.hasBraces ||= node.type === "BraceExpansion";
    parsed.substitutes ||= node.type === "CommandExpansion";
    return value;
  });
  return parsed;
}

const cache = new Map<string, Parsed>();

export function parseLine(line: string): Parsed {
  if (cache.size >= MAX_CACHED_LINES) cache.clear();
  if (!cache.has(line)) cache.set(line, analyze(line));
  return cache.get(line) as Parsed;
}

/** The text of a part of `line`. The bodies of its here-documents may come after it, and are added. */
export function textOf(line: string, { pos, end }: { pos: number; end: number }): string {
  const later = parseLine(line).hereDocs.filter((doc) => doc.pos >= pos && doc.end <= end && doc.body.pos >= end);
  return [line.slice(pos, end), ...new Set(later.map(({ body, closing }) => line.slice(body.pos, closing?.end)))].join(
    "\n",
  );
}

export const quote = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
