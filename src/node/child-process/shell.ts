/** As much of a POSIX shell as one plain command needs: quotes, backslashes, variables and leading assignments. */

/** A line that only a real shell could run, and the piece of it that shows so. */
export interface ShellSyntax {
  unsupported: string;
}

export interface CommandLine {
  words: string[];
  assigned: Record<string, string>;
}

const VARIABLE = String.raw`\$(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*\})`;
/** Blanks, a quoted string, an escape, a variable, or any one character. */
const PIECE = new RegExp(String.raw`[ \t]+|'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|${VARIABLE}|[^]`, "g");
const QUOTED_PIECE = new RegExp(String.raw`\\[$\x60"\\\n]|${VARIABLE}|[^]`, "g");
const OPERATOR = /^[|&;<>()$`*?[\n'"\\]$/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;

const unescaped = (piece: string): string => (piece === "\\\n" ? "" : piece.slice(1));
const isVariable = (piece: string): boolean => piece.length > 1 && piece.startsWith("$");

export function parseCommandLine(line: string, env: Readonly<Record<string, string>>): CommandLine | ShellSyntax {
  const valueOf = (piece: string): string => {
    const name = piece.replace(/[${}]/g, "");
    return Object.hasOwn(env, name) ? (env[name] as string) : "";
  };
  const parsed: CommandLine = { words: [], assigned: {} };
  let word: string | undefined;
  let assigns = false;
  const endWord = (): void => {
    if (word === undefined) return;
    if (assigns) parsed.assigned[word.slice(0, word.indexOf("="))] = word.slice(word.indexOf("=") + 1);
    else parsed.words.push(word);
    word = undefined;
  };

  const text = line.trim();
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    if (word === undefined) assigns = parsed.words.length === 0 && ASSIGNMENT.test(text.slice(index));
    if (OPERATOR.test(piece) || (word === undefined && /^[#~]$/.test(piece))) return { unsupported: piece };
    if (/^[ \t]/.test(piece)) endWord();
    else if (piece.startsWith("'")) word = (word ?? "") + piece.slice(1, -1);
    else if (piece.startsWith('"')) {
      word ??= "";
      for (const [inner] of piece.slice(1, -1).matchAll(QUOTED_PIECE)) {
        if (inner === "$" || inner === "`") return { unsupported: inner };
        word += isVariable(inner) ? valueOf(inner) : inner.length > 1 ? unescaped(inner) : inner;
      }
    } else if (isVariable(piece)) {
      // A shell would split such a value into words, or match it against files.
      if (!assigns && /[\s*?[]/.test(valueOf(piece))) return { unsupported: piece };
      if (valueOf(piece) !== "") word = (word ?? "") + valueOf(piece);
    } else if (piece !== "\\\n") word = (word ?? "") + (piece.length > 1 ? unescaped(piece) : piece);
  }
  endWord();
  if (parsed.words[0] === "exec") parsed.words.shift();
  return parsed;
}
