/** Expands a shell's words: `~`, parameters and commands, then splits what was not quoted, and matches it against files. */
import type { ArithmeticExpression, CommandArgument, HereDoc, ParameterExpansionPart, Word, WordPart } from "unbash";
import { calculate } from "./arithmetic";
import { matchFiles } from "./glob";
import { fromPattern } from "./patterns";
import { SHELL_ERROR_STATUS, ShellExit, type ShellState, variableOf } from "./state";

export interface Surroundings {
  readonly state: ShellState;
  /** The names in a folder. Nothing, if it is none. */
  list(folder: string): string[] | undefined;
  /** Runs a line, and gives what it printed. */
  capture(line: string): string;
}

/** `literal` text is never split, and `quoted` text is no pattern either. A `break` stands between the words of `$@`. */
interface Piece {
  kind: "quoted" | "literal" | "expanded" | "break";
  text: string;
}

/** Outside quotes, a backslash quotes one character. */
function unescape(text: string): Piece[] {
  const parts = text.replaceAll("\\\n", "").split(/\\([^])/);
  return parts.flatMap((part, at): Piece[] => (part ? [{ kind: at % 2 ? "quoted" : "literal", text: part }] : []));
}

function parameterOf(state: ShellState, name: string): string | undefined {
  if (/^\d/.test(name)) return state.args[Number(name)];
  if (name === "@" || name === "*") return state.args.slice(1).join(" ");
  const special = { "#": state.args.length - 1, "?": state.status, $: state.pid, "!": state.backgroundPid };
  return Object.hasOwn(special, name) ? special[name as keyof typeof special]?.toString() : variableOf(state, name);
}

/** `${NAME#pattern}` and its kin. */
function trim(value: string, operator: string, pattern: RegExp): string {
  const cuts = Array.from({ length: value.length + 1 }, (_, at) => at);
  if (operator === "##" || operator === "%") cuts.reverse();
  return operator.startsWith("#")
    ? value.slice(cuts.find((at) => pattern.test(value.slice(0, at))))
    : value.slice(
        0,
        cuts.find((at) => pattern.test(value.slice(at))),
      );
}

function parameter(
  shell: Surroundings,
  name: string,
  quoted: boolean,
  operation?: ParameterExpansionPart["operation"],
): Piece[] {
  const { state } = shell;
  const value = parameterOf(state, name);
  const kind = quoted ? "quoted" : "expanded";
  if (operation?.type === "Default") {
    const isSet = operation.operator.startsWith(":") ? Boolean(value) : value !== undefined;
    if (isSet === operation.operator.endsWith("+")) {
      const pieces = piecesOf(shell, operation.operand, quoted);
      return [
        { kind, text: "" },
        ...pieces.map((piece): Piece => (piece.kind === "literal" ? { ...piece, kind } : piece)),
      ];
    }
  } else if (value === undefined && state.options.nounset) {
    throw new ShellExit(SHELL_ERROR_STATUS, `${name}: parameter not set`);
  }
  if (operation?.type === "Remove")
    return [{ kind, text: trim(value ?? "", operation.operator, expandPattern(shell, operation.operand)) }];
  if (name !== "@") return [{ kind, text: value ?? "" }];
  const args = state.args.slice(1).map((text): Piece => ({ kind, text }));
  return args.flatMap((arg, at): Piece[] => (at === 0 ? [arg] : [{ kind: "break", text: " " }, arg]));
}

function expandPart(shell: Surroundings, part: WordPart, quoted: boolean): Piece[] {
  switch (part.type) {
    case "SingleQuoted":
      return [{ kind: "quoted", text: quoted ? part.text : part.value }];
    case "DoubleQuoted":
      return part.parts.flatMap((inner) => expandPart(shell, inner, true));
    case "SimpleExpansion":
      return parameter(shell, part.text.slice(1), quoted);
    case "ParameterExpansion":
      return parameter(shell, part.parameter, quoted, part.operation);
    case "CommandExpansion": {
      const line = part.text.startsWith("`") ? (part.script?.source ?? part.text.slice(1, -1)) : part.text.slice(2, -1);
      return [{ kind: quoted ? "quoted" : "expanded", text: shell.capture(line).replace(/\n+$/, "") }];
    }
    case "ArithmeticExpansion": {
      const value = calculate(part.expression as ArithmeticExpression, (name) => textOf(parameter(shell, name, true)));
      return [{ kind: "quoted", text: String(value) }];
    }
    case "Literal":
      return quoted ? [{ kind: "quoted", text: part.value }] : unescape(part.text);
    case "BraceExpansion":
      if (!part.parts) return unescape(part.text);
      return [...unescape("{"), ...part.parts.flatMap((inner) => expandPart(shell, inner, quoted)), ...unescape("}")];
    default:
      return unescape(part.text);
  }
}

function piecesOf(shell: Surroundings, word: Word, quoted = false): Piece[] {
  const pieces = word.parts?.flatMap((part) => expandPart(shell, part, quoted)) ?? unescape(word.text);
  const home = quoted || !/^~(?:\/|$)/.test(word.text) ? undefined : variableOf(shell.state, "HOME");
  if (home === undefined) return pieces;
  return [
    { kind: "quoted", text: home },
    { kind: "literal", text: (pieces[0] as Piece).text.slice(1) },
    ...pieces.slice(1),
  ];
}

/** For an assignment or a redirection, which are neither split nor matched. */
export function expandWhole(shell: Surroundings, word: Word): string {
  return textOf(piecesOf(shell, word));
}

const patternOf = (pieces: readonly Piece[]): string =>
  pieces.map(({ kind, text }) => (kind === "quoted" ? text.replace(/[*?[\]\\]/g, "\\$&") : text)).join("");

export function expandPattern(shell: Surroundings, word: Word): RegExp {
  // One that makes no sense matches nothing.
  return fromPattern(patternOf(piecesOf(shell, word))) ?? /(?!)/;
}

export function expandHereDoc(shell: Surroundings, { operator, delimiter, body }: HereDoc): string {
  const parts = body.parts ?? [{ type: "Literal", pos: body.pos, text: body.text } as const];
  const expand = (part: (typeof parts)[number]): string => {
    if (part.type !== "Literal") return textOf(expandPart(shell, part, true));
    const text = delimiter?.quoted ? part.text : part.text.replace(/\\([$`\\])|\\\n/g, "$1");
    return operator === "<<" ? text : text.replace(part.pos === body.pos ? /(^|\n)\t+/g : /(\n)\t+/g, "$1");
  };
  return parts.map(expand).join("");
}

const textOf = (pieces: readonly Piece[]): string => pieces.map(({ text }) => text).join("");

function splitFields(pieces: readonly Piece[]): Piece[][] {
  const fields: Piece[][] = [[]];
  for (const { kind, text } of pieces) {
    const parts = kind === "expanded" || kind === "break" ? text.split(/[ \t\n]+/) : [text];
    for (const [at, part] of parts.entries()) {
      if (at > 0) fields.push([]);
      if (part !== "" || kind === "quoted") fields.at(-1)?.push({ kind, text: part });
    }
  }
  return fields.filter((field) => field.length > 0);
}

export function expandWords(shell: Surroundings, words: readonly CommandArgument[]): string[] {
  return words.flatMap((word) => {
    if (word.type === "Assignment") return `${word.name}=${expandWhole(shell, word.value as Word)}`;
    return splitFields(piecesOf(shell, word)).flatMap((field) => {
      const isPattern = field.some(({ kind, text }) => kind !== "quoted" && /[*?]|\[.+\]/.test(text));
      const files = isPattern ? matchFiles(patternOf(field), (folder) => shell.list(folder)) : [];
      return files.length > 0 ? files : textOf(field);
    });
  });
}
