/** Puts what is wrong with a command's files into words: the damaged file, beside what it should hold. */
import { posix } from "node:path";
import { showError } from "../../oracle/show";
import { standInRemedy } from "../../types/absence";
import type { Absence } from "../../types/absence";
import type { Failure } from "../../types/history";
import type { InconclusiveReason } from "../../types/outcome";
import { isCutShort, isWhole } from "./comparison";
import type { Difference } from "./comparison";
import type { Contents } from "./contents";
import type { Roles } from "./roles";
import { tellStatus } from "./run";
import type { Ran, Status } from "./run";
import { shapeOf } from "./varying-names";

const EXCERPT_CHARACTERS = 84;
const LEAD_CHARACTERS = 24;
const END_CHARACTERS = 24;
const MAX_NAMES_LISTED = 5;
const NUMBERS = ["no run", "one run", "two runs"];

/** How a failure names a file. */
type Name = (path: string) => string;

function textOf({ kind, value, bytes }: Contents): string {
  if (kind === "binary") return "";
  return (
    kind === "json" || kind === "rows" ? JSON.stringify(value) : kind === "link" ? bytes.toString() : String(value)
  )
    .replace(/\r?\n/g, "\\n")
    .replace(/\s+/g, " ");
}

function commonStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** A long text is shown from just before the place where it departs from the others, and at its end. */
function tell(contents: Contents, departsAt: number): string {
  const { kind, bytes } = contents;
  if (kind === "none" || kind === "folder") return kind === "none" ? "no file" : "a folder";
  if (bytes.length === 0) return "an empty file";
  const text = textOf(contents);
  const from = text.length <= EXCERPT_CHARACTERS ? 0 : Math.max(0, departsAt - LEAD_CHARACTERS);
  const rest = `${from > 0 ? "..." : ""}${text.slice(from)}`;
  const excerpt =
    rest.length <= EXCERPT_CHARACTERS
      ? rest
      : `${rest.slice(0, EXCERPT_CHARACTERS - END_CHARACTERS)} ... ${rest.slice(-END_CHARACTERS)}`;
  const what =
    kind === "rows" ? "a database" : kind === "link" ? "a link" : `${bytes.length.toLocaleString("en-US")} B`;
  return excerpt ? `${what}: ${excerpt}` : what;
}

function sideBySide({ contents, allowed }: Difference): Pick<Failure, "allowed" | "actual"> {
  const departsAt = Math.max(...allowed.map((each) => commonStart(textOf(each.contents), textOf(contents))));
  const byValue = new Map<string, Set<string>>();
  for (const { runs, contents: each } of allowed) {
    const value = tell(each, departsAt);
    byValue.set(value, (byValue.get(value) ?? new Set<string>()).add(NUMBERS[runs] ?? `${runs} runs`));
  }
  return {
    allowed: [...byValue].map(([value, runs]) => ({ value, when: `after ${[...runs].join(" or ")}` })),
    actual: tell(contents, departsAt),
  };
}

function conditionOf(difference: Difference): string {
  const { contents, allowed } = difference;
  if (contents.kind === "none") return "is missing";
  if (allowed.every((each) => each.contents.kind === "none")) return "is still there";
  if (contents.kind !== "folder" && contents.bytes.length === 0) return "is empty";
  return isCutShort(difference) ? "is cut short" : "is wrong";
}

function listed(names: readonly string[]): string {
  const more = names.length - MAX_NAMES_LISTED;
  return [...names.slice(0, MAX_NAMES_LISTED), ...(more > 0 ? [`${more} more`] : [])].join(", ");
}

const OCCASIONS = {
  again: { kind: "wrong-state", ending: ", even after the command is run again" },
  excused: { kind: "lost-write", ending: ", though the command exited with 0" },
  race: { kind: "wrong-state", ending: " after copies of the command ran at once" },
} as const;

/** The first of the `differences` is shown. `ran` is the run after the faults, if it ended as it should not. */
export function damaged(
  occasion: keyof typeof OCCASIONS,
  [first, ...others]: readonly [Difference, ...Difference[]],
  roles: Roles,
  ran?: Ran,
): Failure {
  const name: Name = (path) => roles.nameOf(path);
  const { kind, ending } = OCCASIONS[occasion];
  const notes = others.length > 0 ? [`Wrong too: ${listed(others.map(({ path }) => name(path)))}.`] : [];
  if (!ran && others.length === 0 && isWhole(first) && roles.mayBeIncidental(first.model))
    notes.push(`If ${name(first.model)} only records what runs did, or is only a cache, leave it out with --ignore.`);
  const headline = `${name(first.path)} ${conditionOf(first)}${ran ? `, and the next run ${tellStatus(ran.status)}` : ending}`;
  return { kind, signature: `file ${occasion}`, headline, ...sideBySide(first), stack: ran?.error?.stack, notes };
}

const tellEnding = ({ status, error, hang }: Ran): string =>
  `it ${tellStatus(status)}${error ? `: ${showError(error)}` : hang ? `: ${hang.actual}` : ""}`;

export const needsOneFileSystem = (ran: Ran): Failure => ({
  kind: "unexpected-exit",
  signature: "temp apart",
  headline: `the command ${tellStatus(ran.status)} where the temp folder is another file system, as it is on many machines`,
  allowed: [{ value: "it exits with 0" }],
  actual: tellEnding(ran),
  stack: ran.error?.stack,
  notes: [],
});

export function blocked(ran: Ran, statuses: readonly Status[], leftovers: readonly string[], waited: string): Failure {
  return {
    kind: "blocked",
    signature: "blocked",
    headline: `what the fault left behind keeps the command from running again, even ${waited} later`,
    allowed: [...new Set(statuses)].map((status) => ({ value: `it ${tellStatus(status)}` })),
    actual: tellEnding(ran),
    stack: ran.error?.stack,
    notes: leftovers.length > 0 ? [`Left behind: ${listed(leftovers)}. Clear or reuse it, or let it expire.`] : [],
  };
}

/** `difference` is a file that may be the cause. */
export function rejected(ran: Ran, line: string, difference: Difference | undefined, name: Name): Failure {
  const failure = { kind: "check-failed", signature: "check-failed", stack: ran.error?.stack } as const;
  const headline = `"${line}" rejects what the fault left`;
  if (!difference)
    return { ...failure, headline, allowed: [{ value: "it exits with 0" }], actual: tellEnding(ran), notes: [] };
  const cause = `${name(difference.path)} ${conditionOf(difference)}`;
  return { ...failure, headline: `${cause}, and ${headline}`, ...sideBySide(difference), notes: [] };
}

export const wantsProgram = ({ headline }: Failure, { kind, name }: Absence): InconclusiveReason => ({
  problem: `after a fault, ${headline}. But that run looks for the ${kind} "${posix.basename(name)}", which the simulated machine lacks, and might recover with it`,
  remedy:
    kind === "program"
      ? `${standInRemedy(posix.basename(name))} To get a spec, add --save FILE.`
      : "Test its recovery in a spec of its own.",
});

export function mayBeLog(
  occasion: keyof typeof OCCASIONS,
  [first]: readonly [Difference, ...Difference[]],
  roles: Roles,
): InconclusiveReason {
  const name = roles.nameOf(first.model);
  const glob = roles.isRewritten(first.model) ? name : shapeOf(name);
  return {
    problem: `${glob} ${conditionOf(first)}${OCCASIONS[occasion].ending}. No run reads it and the other files are right, so it may be only a log`,
    remedy: `If it is, leave it out with --ignore "${glob}". If it is an output, this is a bug.`,
  };
}

export const mayBeCache = (name: string): InconclusiveReason => ({
  problem: `a fault can cost ${name} what it held. By its name that is a cache, but the command writes nothing else`,
  remedy:
    "If it must be kept, test that with --check and leave it out with --ignore. If not, there is nothing to judge.",
});
