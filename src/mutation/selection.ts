/** Which of the loaded files are mutated, and which of their lines. */
import fs from "node:fs";
import path from "node:path";
import { isSpecPart } from "../runner/spec-parts";
import { UsageError } from "../types/errors";

const SOURCE = /\.([cm]?[jt]s|[jt]sx)$/;
const MAX_FILES_LISTED = 8;
const WILDCARDS: Readonly<Record<string, string>> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** One entry of `--mutate`. */
export interface Pattern {
  text: string;
  excludes: boolean;
  files: RegExp;
  firstLine: number;
  lastLine: number;
}

export function parsePatterns(list: string): Pattern[] {
  return list.split(/,(?![^{]*\})/).map((entry) => {
    const text = entry.trim();
    const [, not, glob = "", first, last = first] = /^(!?)(.*?)(?::(\d+)(?:-(\d+))?)?$/s.exec(text) ?? [];
    if (glob === "" || Number(last) < Number(first))
      throw new UsageError(
        `--mutate has the entry "${text}"`,
        "Give files, folders or globs, as in src/kv.ts:10-40,lib/**,!lib/log.ts.",
      );
    const exists = fs.existsSync(glob);
    const literal = (part: string): string => part.replace(/[^\w/]/g, "\\$&");
    const translate = (part: string): string =>
      part.replace(/\*\*\/?|\{[^{}]*\}|[^\w/]/g, (token) =>
        token.length > 1 && token.startsWith("{")
          ? `(?:${token.slice(1, -1).split(",").map(translate).join("|")})`
          : (WILDCARDS[token] ?? literal(token)),
      );
    const full = exists ? fs.realpathSync(glob) : path.resolve(glob);
    const base = exists ? full : full.startsWith(process.cwd()) ? process.cwd() : "";
    const files = new RegExp(`^${literal(slashed(base))}${translate(slashed(full.slice(base.length)))}(?:/|$)`);
    return { text, excludes: not === "!", files, firstLine: Number(first ?? 1), lastLine: Number(last ?? Infinity) };
  });
}

const slashed = (file: string): string => file.split(path.sep).join("/");

/** The last pattern that matches the line decides. Without a `line`: whether any line of the file may be chosen. */
export function isChosen(patterns: readonly Pattern[], file: string, line?: number): boolean {
  const last = patterns.findLast(({ files, excludes, firstLine, lastLine }) => {
    const inRange = line === undefined ? !excludes || lastLine === Infinity : line >= firstLine && line <= lastLine;
    return inRange && files.test(slashed(file));
  });
  return last ? !last.excludes : patterns.every(({ excludes }) => excludes);
}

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
  const idle = patterns.find(
    ({ excludes, files }) => !excludes && !candidates.some((file) => files.test(slashed(file))),
  );
  if (idle) {
    const names = candidates.slice(0, MAX_FILES_LISTED).map((file) => path.relative(process.cwd(), file));
    const more = candidates.length - names.length;
    throw new UsageError(
      `--mutate names "${idle.text}", which is none of the code that the specs load`,
      `Choose among ${names.join(", ")}${more > 0 ? ` and ${more} more` : ""}.`,
    );
  }
  return new Map(candidates.filter((file) => isChosen(patterns, file)).map((file) => [file, read(file)]));
}
