/** Changes to a source text, collected during one walk of its syntax tree and applied together. */
import { LINE_BREAKS } from "../text";

/** Replaces a range of the source. `text` may be decided later; while it is undefined, nothing changes. */
export interface Edit {
  readonly start: number;
  readonly end: number;
  text: string | undefined;
}

/** Changes to a source text. Those at one offset apply in the order in which they were made, so wrappers nest. */
export class Edits {
  private readonly list: Edit[] = [];

  constructor(readonly source: string) {}

  insert(offset: number, text?: string): Edit {
    return this.replace(offset, offset, text);
  }

  replace(start: number, end: number, text?: string): Edit {
    const edit = { start, end, text };
    this.list.push(edit);
    return edit;
  }

  /** Replaces a range that may span lines, and keeps its line breaks. */
  replaceLines(start: number, end: number, text: string): void {
    const lineBreaks = this.source.slice(start, end).match(LINE_BREAKS)?.length ?? 0;
    this.replace(start, end, text + "\n".repeat(lineBreaks));
  }

  apply(): string {
    let result = "";
    let copied = 0;
    for (const { start, end, text } of this.list.sort((a, b) => a.start - b.start)) {
      if (text === undefined) continue;
      result += this.source.slice(copied, start) + text;
      copied = end;
    }
    return result + this.source.slice(copied);
  }

  /** The offset in the source from which an offset in the result of `apply` came. */
  sourceOffset(offset: number): number {
    let growth = 0;
    for (const { start, end, text } of this.list) {
      if (text === undefined) continue;
      if (offset < start + growth) break;
      if (offset < start + growth + text.length) return start;
      growth += text.length - (end - start);
    }
    return offset - growth;
  }
}
