/** Replacements in the text of a file. */

/** Offsets in a file's text. */
export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

/** The text of `span`, with those of `edits` that lie inside it. */
export function edited(source: string, edits: readonly Edit[], span: Span = { start: 0, end: source.length }): string {
  let [text, from] = ["", span.start];
  for (const edit of edits) {
    if (edit.start < span.start || edit.end > span.end) continue;
    text += source.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  return text + source.slice(from, span.end);
}

export const extentOf = (edits: readonly Edit[]): Span => ({ start: edits[0]!.start, end: edits.at(-1)!.end });
