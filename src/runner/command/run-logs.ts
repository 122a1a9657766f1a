/**
 * Finds the files that may only tell what a run did, though their names do not say so. Each run writes one beside its other
 * work, and none reads it. A receipt or an export can do all that too, so most are in doubt, and get no verdict.
 */
import { wordsOf } from "../../oracle/text-pattern";
import type { Routine } from "../../sim/pump";
import type { Comparison } from "./comparison";
import { isIdentical } from "./contents";
import type { Contents } from "./contents";
import { entriesOf } from "./entries";
import type { References } from "./references";
import { shapeOf } from "./varying-names";

/** A time of day, or the seconds or milliseconds since 1970. */
const TIME = /\d\d:\d\d:\d\d|(?<!\d)1\d{9}(?:\d{3})?(?!\d)/;
/** One word in common with an input may be chance. */
const MIN_COPIED_WORDS = 2;

export interface RunLog {
  /** No output behaves so. */
  isSure: boolean;
  /** Each run gives it a new name, so the next does not write it again. */
  nameVaries: boolean;
}

const isReadable = ({ kind }: Contents): boolean => kind === "text" || kind === "json";

/** Those with a digit may be times, ids or counts. */
const plainWords = (contents: Contents): string[] =>
  wordsOf(contents.kind === "text" ? (contents.value as string) : contents.bytes.toString()).filter(
    (word) => !/\d/.test(word),
  );

export class RunLogs {
  /** By the path, or by its shape if that varies. */
  private readonly found = new Map<string, RunLog>();
  private inputWords: Set<string> | undefined;

  private constructor(
    private readonly references: References,
    private readonly comparison: Comparison,
  ) {}

  /** `work` are the written files that are not known to be caches or logs. */
  static *among(work: readonly string[], references: References, comparison: Comparison): Routine<RunLogs> {
    const logs = new RunLogs(references, comparison);
    const [all, found] = [new Set(work), new Map<string, RunLog>()];
    for (const path of work) {
      const log = yield* logs.examine(path, all);
      if (log) found.set(path, log);
    }
    // With no other work, they are the work.
    if (found.size < work.length)
      for (const [path, log] of found) logs.found.set(log.nameVaries ? shapeOf(path) : path, log);
    return logs;
  }

  at(path: string): RunLog | undefined {
    return this.found.get(path) ?? this.found.get(shapeOf(path));
  }

  private *examine(path: string, work: ReadonlySet<string>): Routine<RunLog | undefined> {
    const { references } = this;
    const [first, second] = [yield* references.after(1), yield* references.after(2)];
    const contents = yield* first.files.at(path);
    if (!isReadable(contents) || second.use.consults(path)) return undefined;
    const nameVaries = yield* this.comparison.nameVaries(path);
    const isNext = (other: string): boolean => (nameVaries ? shapeOf(other) === shapeOf(path) : other === path);
    if (!second.files.changed.some((other) => isNext(other) && second.use.writes(other))) return undefined;

    const lines = entriesOf(contents, true);
    const isTimed = lines.length > 0 && lines.every((line) => TIME.test(line)) && (yield* this.varies(path, contents));
    const isAround = first.use.writesAround(path, work);
    if (!(nameVaries || isTimed || isAround) || (yield* this.isCopied(contents))) return undefined;
    return { isSure: !first.use.replaces(path) || (isTimed && isAround), nameVaries };
  }

  private *varies(path: string, contents: Contents): Routine<boolean> {
    const [, control] = yield* this.references.samples({ runs: 1, spreadMs: 0 }, 2);
    return control !== undefined && !isIdentical(contents, yield* control.at(path));
  }

  /** Most of its words come from the files that the command reads, so it is an output. */
  private *isCopied(contents: Contents): Routine<boolean> {
    const known = (this.inputWords ??= yield* this.readInputs());
    const words = plainWords(contents);
    const copied = words.filter((word) => known.has(word)).length;
    return copied >= MIN_COPIED_WORDS && copied > words.length / 2;
  }

  private *readInputs(): Routine<Set<string>> {
    const words = new Set<string>();
    for (const path of (yield* this.references.after(1)).use.consulted) {
      const contents = yield* this.references.start.at(path);
      if (isReadable(contents)) for (const word of plainWords(contents)) words.add(word);
    }
    return words;
  }
}
