/** The blocks of a file at their true source lines, for the coverage report. */
import type { BlockLayout } from "../../types/coverage";
import type { Block } from "../instrument/blocks";
import { LINE_BREAKS } from "../text";

/** A minified file is one long line. */
const MAX_QUOTED_CHARACTERS = 120;

interface CompiledFile {
  readonly source: string;
  readonly blocks: readonly Block[];
  lineOfOffset(offset: number): number;
  isGenerated(start: number, end: number): boolean;
}

export function layOut(unit: CompiledFile): BlockLayout[] {
  const { blocks } = unit;
  const lines = unit.source.split(LINE_BREAKS);
  const around = [0];
  return blocks.map(({ kind, start, end }, id) => {
    while (around.length > 1 && blocks[around.at(-1)!]!.end < end) around.pop();
    const parent = around.at(-1)!;
    around.push(id);
    const line = unit.lineOfOffset(start);
    const lastLine = Math.max(line, unit.lineOfOffset(Math.max(start, end - 1)));
    return {
      kind,
      line,
      lastLine,
      parent,
      ...(unit.isGenerated(start, end) && { generated: true }),
      text: (lines[line - 1] ?? "").trimStart().slice(0, MAX_QUOTED_CHARACTERS).trimEnd(),
    };
  });
}
