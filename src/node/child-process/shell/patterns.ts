/** The shell's patterns, and POSIX's regular expressions, as JavaScript's. They match as in the C locale. */

const CLASSES: Record<string, string> = {
  alnum: "A-Za-z0-9",
  alpha: "A-Za-z",
  blank: " \\t",
  digit: "0-9",
  lower: "a-z",
  punct: "!-/:-@\\[-`{-~",
  space: " \\t-\\r",
  upper: "A-Z",
  xdigit: "0-9A-Fa-f",
};
const PATTERN_TOKEN = /\\[^]|\[!?\]?(?:\[:\w+:\]|\\[^]|[^\]])*\]|[^]/g;
const REGEX_TOKEN = /\\[^]|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|[^]/g;
/** Operators in an extended expression, and with a backslash in a basic one. */
const EXTENDED_OPERATORS = "(){}|+?";

export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Undefined if it does not compile. */
function compile(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

/** What stands between the brackets. Only in a pattern does a backslash quote. */
function bracket(inside: string, negated: boolean, isPattern: boolean): string {
  const members = inside.replace(
    isPattern ? /\[:(\w+):\]|\\[^]|[[\]^]/g : /\[:(\w+):\]|[\\[\]^]/g,
    (whole, name?: string) =>
      // A range that runs backwards does not compile, and so an unknown class is refused.
      name === undefined ? `\\${whole.at(-1)}` : (CLASSES[name] ?? "z-a"),
  );
  return `[${negated ? "^" : ""}${members}]`;
}

/** For `case` and `${NAME%pattern}`, where a slash or a dot is like any other character. */
export function fromPattern(pattern: string): RegExp | undefined {
  const source = pattern.replace(PATTERN_TOKEN, (token) => {
    if (token === "*" || token === "?") return token === "*" ? ".*" : ".";
    if (!/^\[.+\]$/s.test(token)) return literally(token.length === 2 && token[0] === "\\" ? token.slice(1) : token);
    return bracket(token.slice(token[1] === "!" ? 2 : 1, -1), token[1] === "!", true);
  });
  return compile(`^${source}$`, "s");
}

/** Undefined for one that JavaScript might read otherwise. */
export function fromRegex(regex: string, extended: boolean, flags: string): RegExp | undefined {
  const tokens = regex.match(REGEX_TOKEN) ?? [];
  const parts = tokens.map((token, at) => {
    const last = token.at(-1) as string;
    if (/^\[.+\]$/s.test(token)) return bracket(token.slice(token[1] === "^" ? 2 : 1, -1), token[1] === "^", false);
    if (EXTENDED_OPERATORS.includes(last)) return extended === (token === last) ? last : literally(last);
    if (token !== last) return /[\w<>`']/.test(last) && !/[1-9wWsSb]/.test(last) ? undefined : token;
    const begins = /^(?:|\\[(|])$/.test(tokens[at - 1] ?? "");
    const ends = /^(?:|\\[)|])$/.test(tokens[at + 1] ?? "");
    const isPlain = token === "^" ? !begins : token === "$" ? !ends : token === "*" && begins;
    return isPlain && !extended ? literally(token) : token;
  });
  // After these, JavaScript gives a question mark another meaning.
  const isLazy = parts.some((part, at) => part === "?" && /^[*+?}(]$/.test(parts[at - 1] ?? ""));
  return isLazy || parts.includes(undefined) ? undefined : compile(parts.join(""), `s${flags}`);
}
