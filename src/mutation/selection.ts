/** Which of the loaded files are mutated. */
import path from "node:path";
import { isSpecPart } from "../runner/spec-parts";
import { UsageError } from "../types/errors";
import { isChosen } from "./patterns";
import type { Pattern } from "./patterns";

const SOURCE = /\.([cm]?[jt]s|[jt]sx)$/;
const MAX_FILES_LISTED = 8;

/** The text of each file to mutate, in the order of their names. `specs` includes their stand-ins for programs. */
export function chooseFiles(
  loaded: Iterable<string>,
  specs: ReadonlySet<string>,
  patterns: readonly Pattern[],
  read: (file: string) => string,
): Map<string, string> {
  const isOwn = (file: string): boolean => SOURCE.test(file) && !file.split(path.sep).includes("node_modules");
  const isSpec = (file: string): boolean => specs.has(file) || isSpecPart(file, read(file));
  const candidates = [...loaded].filter((file) => isOwn(file) && !isSpec(file)).sort();
  if (candidates.length === 0) {
    throw new UsageError(
      "there is nothing to mutate: the specs load only themselves, their parts and node_modules",
      "Put the code under test in a file of its own, which does not import powercut and is not in a folder named after a spec.",
    );
  }
  const unmatched = patterns.find(({ excludes, matches }) => !excludes && !candidates.some(matches));
  if (unmatched) {
    const names = candidates.slice(0, MAX_FILES_LISTED).map((file) => path.relative(process.cwd(), file));
    const more = candidates.length - names.length;
    throw new UsageError(
      `--mutate names "${unmatched.text}", which is none of the code that the specs load`,
      `Choose among ${names.join(", ")}${more > 0 ? ` and ${more} more` : ""}.`,
    );
  }
  return new Map(candidates.filter((file) => isChosen(patterns, file)).map((file) => [file, read(file)]));
}
