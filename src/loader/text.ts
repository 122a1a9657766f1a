import { TextCache } from "./compile/text-cache";

/** What V8 counts as the end of a line. */
export const LINE_BREAKS = /\r\n|[\n\r\u2028\u2029]/g;

/** Lines count from 1 and columns from 0. */
export interface Position {
  line: number;
  column: number;
}

export function withoutBom(text: string): string {
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

/** A story asks about the same files for every frame of every call's stack. */
const indexed = new TextCache<readonly number[]>();

const lineStartsOf = (text: string): readonly number[] =>
  indexed.get(text, () => [0, ...Array.from(text.matchAll(LINE_BREAKS), (end) => end.index + end[0].length)]);

export function positionAt(text: string, offset: number): Position {
  const starts = lineStartsOf(text);
  let line = 1;
  for (let high = starts.length; line < high;) {
    const middle = (line + high) >> 1;
    if (starts[middle]! <= offset) line = middle + 1;
    else high = middle;
  }
  return { line, column: offset - starts[line - 1]! };
}

export function offsetAt(text: string, { line, column }: Position): number {
  const starts = lineStartsOf(text);
  return (starts[line - 1] ?? starts.at(-1)!) + column;
}
