/** Parses a shell line, and finds what in it only a real shell could run. */
import type { Script, SyntaxNode } from "unbash";

const MAX_CACHED_LINES = 1000;
const MAX_SHOWN_CHARACTERS = 40;

const PLAIN = new Set(
  `Statement AndOr CompoundList Subshell BraceGroup Redirected If Elif Command Negation Word Literal SingleQuoted
  DoubleQuoted Glob FileDescriptor`.split(/\s+/),
);
const PARAMETER = /^(?:[A-Za-z_]\w*|\d+|[@*#?$!])$/;

export interface Parsed {
  script: Script;
  /** The first piece that is not simulated, or that does not parse. */
  unsupported: string | undefined;
  /** Whether it has braces that bash would expand, and sh would not. */
  hasBraces: boolean;
  /** Whether its words run commands. */
  substitutes: boolean;
}

function isSupported(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Script":
      return !node.errors?.length;
    case "Pipeline":
      return !node.operators.includes("|&");
    case "Redirect":
      return !node.operator.startsWith("&");
    case "Assignment":
      return !node.append && !node.index && node.name !== "IFS";
    case "SimpleExpansion":
      return PARAMETER.test(node.text.slice(1));
    case "ParameterExpansion":
      return PARAMETER.test(node.parameter) && !node.prefix && !node.index;
    case "Default":
      return /[-+]$/.test(node.operator);
    default:
      return PLAIN.has(node.type) || node.type === "CommandExpansion" || node.type === "BraceExpansion";
  }
}

function analyze(line: string): Parsed {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- only programs that use a shell pay for it
  const script = (require("unbash") as typeof import("unbash")).parse(line);
  const parsed: Parsed = { script, unsupported: undefined, hasBraces: false, substitutes: false };
  // Its nodes are lazy, and show all of their children only to JSON.
  JSON.stringify(script, (_key, value: unknown) => {
    const node = value as SyntaxNode | undefined;
    if (node?.type === undefined) return value;
    if (!isSupported(node)) parsed.unsupported ??= line.slice(node.pos, node.end).slice(0, MAX_SHOWN_CHARACTERS);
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

export const quote = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
