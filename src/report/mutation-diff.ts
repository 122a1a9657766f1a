/** A mutant as a change to its file. */
import { structuredPatch } from "diff";
import type { StructuredPatchHunk } from "diff";
import { edited, extentOf } from "../mutation/edits";
import type { Mutant } from "../mutation/result";
import { fit, shortPath } from "./text";

const CONTEXT_LINES = 3;
const MAX_CHANGE_CHARACTERS = 80;

/** Only the lines near the change are compared, so the cost does not grow with the file. */
function hunksOf({ edits, location }: Mutant, source: string, context: number): StructuredPatchHunk[] {
  let { start, end } = extentOf(edits);
  const skipped = Math.max(0, location.start.line - 1 - context);
  for (let line = location.start.line; line > skipped; line--) start = source.lastIndexOf("\n", start - 1);
  for (let line = 0; line <= context; line++) end = source.indexOf("\n", end) + 1 || source.length;
  const span = { start: skipped === 0 ? 0 : start + 1, end };
  const { hunks } = structuredPatch("", "", edited(source, [], span), edited(source, edits, span), "", "", { context });
  return hunks.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + skipped }));
}

/** Without the lines around. */
export const changedLines = (mutant: Mutant, source: string): string[] =>
  hunksOf(mutant, source, 0).flatMap(({ lines }) => lines.filter((line) => !line.startsWith("\\")));

/** A unified diff, which `--patch` and `git apply` take. */
export function patchOf(mutant: Mutant, source: string): string {
  const name = shortPath(mutant.file);
  const hunks = hunksOf(mutant, source, CONTEXT_LINES).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return [`--- a/${name}`, `+++ b/${name}`, ...hunks, ""].join("\n");
}

export const replacementOf = ({ edits }: Mutant, source: string): string => edited(source, edits, extentOf(edits));

/** In one line. */
export function changeOf(mutant: Mutant, source: string): string {
  const { start, end } = extentOf(mutant.edits);
  const config = (code: string): string => fit(code.replace(/\s+/g, " ").trim(), MAX_CHANGE_CHARACTERS) || "nothing";
  return `${config(source.slice(start, end))} -> ${config(replacementOf(mutant, source))}`;
}
