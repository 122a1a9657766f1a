/** Breaks long lines, and loses no character but the spaces at which it breaks. */

const INDENT_COLUMNS = 2;
const MAX_INDENT_LEVELS = 6;
/** A line is at least this much of the width, so that a shallow break near its start does not win. */
const MIN_FILL = 0.35;
const TOKENS = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`|[[\]{}]|, /g;

/** Breaks at a space where there is one, and starts the further lines with `indent`. */
export function wrapWords(text: string, width: number, indent = ""): string[] {
  const lines: string[] = [];
  for (let rest = text; rest !== "";) {
    const space = rest.lastIndexOf(" ", width);
    const whole = /[\udc00-\udfff]/.test(rest.charAt(width)) ? width - 1 : width;
    const cut = rest.length <= width ? rest.length : space > 2 * indent.length ? space : whole;
    lines.push(rest.slice(0, cut).trimEnd());
    rest = rest.slice(cut).trim() && indent + rest.slice(cut).trim();
  }
  return lines;
}

/** The places after the commas of a printed value, outside its strings, and how deeply each is nested. */
function breaksIn(text: string): { at: number; depth: number }[] {
  const breaks: { at: number; depth: number }[] = [];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKENS)) {
    if (token === ", ") breaks.push({ at: index + token.length, depth: Math.max(0, depth) });
    else if (token === "[" || token === "{") depth += 1;
    else if (token === "]" || token === "}") depth -= 1;
  }
  return breaks;
}

/** Breaks a printed value between its outermost parts that fit, and indents each line by its nesting. */
export function wrapValue(text: string, width: number): string[] {
  const breaks = breaksIn(text);
  const lines: string[] = [];
  let [start, depth, indent] = [0, 0, ""];
  while (indent.length + text.length - start > width) {
    const room = width - indent.length;
    const later = breaks.filter(({ at }) => at > start);
    const fitting = later.filter(({ at }) => at - start <= room);
    const full = fitting.filter(({ at }) => at - start >= room * MIN_FILL);
    const shallowest = Math.min(...full.map((each) => each.depth));
    const closing = fitting.find((each) => each.depth < depth);
    const next = closing ?? full.findLast((each) => each.depth === shallowest) ?? later[0];
    if (!next) break;
    lines.push(indent + text.slice(start, next.at).trimEnd());
    ({ at: start, depth } = next);
    indent = " ".repeat(INDENT_COLUMNS * Math.min(depth, MAX_INDENT_LEVELS));
  }
  return [...lines, indent + text.slice(start)];
}
