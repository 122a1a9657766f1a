/** The mutants of one file. */
import { createHash } from "node:crypto";
import path from "node:path";
import { durabilityChanges } from "../durability";
import { edited, extentOf } from "../edits";
import type { Edit } from "../edits";
import type { Mutant } from "../result";
import { spanOf } from "./change";
import type { Change } from "./change";
import { directiveFor, directivesIn } from "./disable-comments";
import { importsOf } from "./imports";
import type { Imports } from "./imports";
import { categoryOf } from "./message-text";
import { bodyOfCase, siteOf } from "./sites";
import type { SwitchSite } from "./sites";
import type { Stryker } from "./stryker";
import { withSwitches } from "./switching";

const ID_CHARACTERS = 10;

export interface PlacedMutant extends Mutant {
  sites: readonly SwitchSite[];
}

type Draft = Pick<PlacedMutant, "mutator" | "category" | "edits" | "sites">;

function draftOf(change: Change, source: string, imports: Imports): Draft[] {
  const { mutator, parts } = change;
  const sites = parts.flatMap((part) => siteOf(part.path, source) ?? []);
  const edits = parts.map(({ path: { node }, text }): Edit =>
    node.type === "SwitchCase" ? { ...bodyOfCase(node.consequent), text: "" } : { ...spanOf(node), text },
  );
  const changes = edits.some(({ start, end, text }) => source.slice(start, end) !== text);
  return changes && sites.length === parts.length
    ? [{ mutator, category: categoryOf(change, imports), edits, sites }]
    : [];
}

/** Of two that make the same text, the first. */
function distinct(drafts: readonly Draft[]): Draft[] {
  const seen = new Set<string>();
  return drafts.filter(({ edits }) => seen.size < seen.add(JSON.stringify(edits)).size);
}

/** Each is parsed alone only if all together have a syntax error, since that is slow and seldom needed. */
function wellFormed(drafts: Draft[], file: string, source: string, stryker: Stryker): Draft[] {
  const errors = stryker.countSyntaxErrors(file, source);
  const parses = (some: Draft[]): boolean => {
    const numbered = some.map((draft, number) => ({ ...draft, number }));
    return stryker.countSyntaxErrors(file, withSwitches(source, numbered)) <= errors;
  };
  return parses(drafts) ? drafts : drafts.filter((draft) => parses([draft]));
}

/** From an offset to its line and column, both from 1. A large file has tens of thousands of mutants. */
function locator(source: string): (offset: number) => { line: number; column: number } {
  const starts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - starts[low]! + 1 };
  };
}

export async function mutantsOf(
  file: string,
  read: (file: string) => string,
  stryker: Stryker,
): Promise<{ mutants: PlacedMutant[]; notes: string[] }> {
  const source = read(file);
  const { tree, program, changes } = await stryker.list(file, source);
  const imports = await importsOf(file, tree.program, async (other) => stryker.programOf(other, read(other)));
  const all = [...durabilityChanges(program, source), ...changes].flatMap((change) => draftOf(change, source, imports));
  const drafts = wellFormed(distinct(all), file, source, stryker).sort((a, b) => a.edits[0]!.start - b.edits[0]!.start);
  const name = path.relative(process.cwd(), file);
  const lines = source.split("\n");
  const directives = directivesIn(source, tree.comments ?? []);
  const unused = new Set(directives.filter(({ disables }) => disables));
  const occurrences = new Map<string, number>();
  const placeOf = locator(source);

  const mutants = drafts.map((draft): PlacedMutant => {
    const { mutator, edits } = draft;
    const extent = extentOf(edits);
    const location = { start: placeOf(extent.start), end: placeOf(extent.end) };
    const { line } = location.start;
    const original = source.slice(extent.start, extent.end);
    const identity = JSON.stringify([name, mutator, lines[line - 1]?.trim(), original, edited(source, edits, extent)]);
    const occurrence = occurrences.get(identity) ?? 0;
    occurrences.set(identity, occurrence + 1);
    const id = createHash("sha256").update(`${identity}${occurrence}`).digest("hex").slice(0, ID_CHARACTERS);
    const directive = directiveFor(directives, mutator, line);
    if (directive?.reason) unused.delete(directive);
    return { ...draft, id, file, location, equivalentBecause: (directive?.disables && directive.reason) || undefined };
  });
  const notes = [...unused].map(
    ({ line, reason }) =>
      `${name}:${line}: this comment sets nothing aside. ` +
      (reason ? "No mutant of that name starts where it applies." : 'End it with ": " and the reason.'),
  );
  return { mutants, notes };
}
