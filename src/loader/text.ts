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

export function positionAt(text: string, offset: number): Position {
  const lines = text.slice(0, offset).split(LINE_BREAKS);
  return { line: lines.length, column: lines[lines.length - 1]!.length };
}

export function offsetAt(text: string, { line, column }: Position): number {
  let start = 0;
  let current = 1;
  for (const lineBreak of text.matchAll(LINE_BREAKS)) {
    if (current++ === line) break;
    start = lineBreak.index + lineBreak[0].length;
  }
  return start + column;
}
