/**
 * Which files are a command's work, and which are only its caches and logs.
 *
 * Behaviour decides wherever it can. A file that each run reads and takes further is state, whatever it is called, and so is
 * one that does not come back when it is removed. But a cache behaves exactly as a settings file does, and a log as a
 * ledger. Only between those does the name decide.
 */
import { posix } from "node:path";
import picomatch from "picomatch";
import type { Routine } from "../../sim/pump";
import { EPOCH_MS, HOME_DIR, TEMP_DIR } from "../../types/machine";
import type { Snapshot } from "../driver";
import type { Source } from "../source";
import type { Comparison } from "./comparison";
import { isFile, isIdentical } from "./contents";
import type { Contents } from "./contents";
import { differsInCounts, growsAsLog, isStamp } from "./entries";
import { namesCache, namesHidden, namesLeftover, namesLog, namesRecord, namesReport } from "./names";
import { findOlderCopies } from "./older-copies";
import { RESTART_MS, later } from "./references";
import type { Reference, References } from "./references";
import { RunLogs } from "./run-logs";
import type { RunLog } from "./run-logs";
import { shapeOf } from "./varying-names";

/** The number of the run that shows what comes back. */
const PROBE_RUN = 39;

/** How surely a file is the command's work. A failed write may be passed over only where there is surer work. */
const Weight = { scratch: 0, record: 1, likeCacheOrLog: 2, work: 3 } as const;

/** A file before any run, after one, and after two. */
type Versions = [Contents, Contents, Contents];

export class Roles {
  /** The files that a first run writes or removes. */
  readonly written: string[] = [];
  private readonly isIgnored: (name: string) => boolean;
  private olderCopies: ReadonlySet<string> = new Set();
  private readonly stamps = new Set<string>();
  /** It writes something that neither its name nor its contents call a cache, a log or a record of runs. */
  private hasPlainWork = false;
  private recreated: ReadonlySet<string> | undefined;
  private readonly weights = new Map<string, number>();
  private heaviest: number | undefined;
  private runLogs: RunLogs | undefined;

  private constructor(
    private readonly source: Source,
    private readonly references: References,
    private readonly comparison: Comparison,
    private readonly runs: readonly [first: Reference, second: Reference],
    ignore: readonly string[],
  ) {
    const globs = ignore.map((glob) => glob.replace(/^\.\/|\/$/g, ""));
    const matches = picomatch(
      globs.flatMap((glob) => [glob, `${glob}/**`]),
      { dot: true },
    );
    this.isIgnored = (name) => matches(name) || matches(posix.basename(name));
  }

  static *learn(
    source: Source,
    references: References,
    comparison: Comparison,
    ignore: readonly string[] = [],
  ): Routine<Roles> {
    const [first, second] = [yield* references.after(1), yield* references.after(2)];
    const roles = new Roles(source, references, comparison, [first, second], ignore);
    for (const path of first.files.changed.filter((each) => !roles.ignores(each))) {
      const [before, after] = [yield* references.start.at(path), yield* first.files.at(path)];
      if ((isFile(before) || isFile(after)) && (first.use.writes(path) || !isIdentical(before, after)))
        roles.written.push(path);
      if (isStamp(after, EPOCH_MS)) roles.stamps.add(path);
    }
    roles.olderCopies = yield* findOlderCopies(references, (path) => roles.nameOf(path));
    roles.hasPlainWork = roles.written.some((path) => roles.isPlain(path));
    return roles;
  }

  /** Relative to the command's folder or the home folder, if it lies there. */
  nameOf(path: string): string {
    const { root } = this.source;
    if (path.startsWith(`${root}/`)) return path.slice(root.length + 1);
    if (path.startsWith(`${HOME_DIR}/`)) return `~${path.slice(HOME_DIR.length)}`;
    return this.source.host.exposes(path) ? posix.relative(root, path) : path;
  }

  /** The user has said that it is not to be judged. */
  ignores(path: string): boolean {
    return this.isIgnored(this.nameOf(path));
  }

  isAppendedTo(path: string): boolean {
    return this.runs.some(({ use }) => use.writes(path)) && !this.runs.some(({ use }) => use.replaces(path));
  }

  /** Every run writes it anew. */
  isRewritten(path: string): boolean {
    return this.runs[1].use.replaces(path);
  }

  isConsulted(path: string): boolean {
    return this.runs[1].use.consults(path);
  }

  /** A run saves it after each piece of its work, and the next goes on from there. */
  isProgress(path: string): boolean {
    return this.isConsulted(path) && this.runs[0].use.timesSaved(path) > 1;
  }

  /** Its name or its place says that it is a cache, a log, a temporary file, or an older copy of another. */
  isNamedScratch(path: string): boolean {
    const name = this.nameOf(path);
    return namesCache(name) || namesLog(name) || this.olderCopies.has(path);
  }

  /** It is not all that the command writes, and not a file that the user brought, unless its name makes light of it. */
  mayBeIncidental(path: string): boolean {
    const isOwn = !this.references.start.has(path) || this.isNamedScratch(path) || this.isRecord(path);
    return isOwn && this.written.some((other) => other !== path);
  }

  /** Runs add entries to it, by appending or, beside other work and under the name of a log, by writing it anew. */
  *isLog(path: string): Routine<boolean> {
    if (this.isAppendedTo(path)) return !(yield* this.comparison.nameVaries(path));
    const name = this.nameOf(path);
    if (!this.hasPlainWork || !this.isConsulted(path) || !(namesLog(name) || namesRecord(name))) return false;
    return growsAsLog(yield* this.versionsOf(path));
  }

  /** Each run writes one of its own, which tells what that run did. */
  *isReportOfRun(path: string): Routine<boolean> {
    const name = this.nameOf(path);
    if (!namesReport(name) && !namesRecord(name)) return false;
    return this.hasPlainWork && !this.isConsulted(path) && (yield* this.comparison.nameVaries(path));
  }

  /** Whether it behaves as the log of one run, whatever it is called. */
  *asRunLog(path: string): Routine<RunLog | undefined> {
    const work = (): string[] => this.written.filter((each) => this.isPlain(each));
    return (this.runLogs ??= yield* RunLogs.among(work(), this.references, this.comparison)).at(path);
  }

  /** It was there before, and undisturbed runs neither read nor write it, as with a log of errors. */
  isUnused(path: string): boolean {
    const isUsed = ({ use }: Reference): boolean => use.writes(path) || use.consults(path);
    return this.references.start.has(path) && !this.runs.some(isUsed);
  }

  /** One run appends all of it, and writes nothing else. So it is no log of other work, but the work itself. */
  isBuiltByAppending(path: string): boolean {
    const isSole = this.written.every((each) => each === path);
    return isSole && this.isAppendedTo(path) && this.isPlain(path) && !this.runs[1].use.writes(path);
  }

  /** A cache or a log by its name, and nothing that it does says otherwise. */
  *isScratch(path: string): Routine<boolean> {
    if (this.olderCopies.has(path)) return true;
    const name = this.nameOf(path);
    const isMade = this.runs.some(({ files }) => files.has(path));
    if (!isMade && this.hasPlainWork && namesLeftover(name) && !this.runs[0].use.consults(path)) return true;
    if (!this.isNamedScratch(path)) return false;
    if (this.isConsulted(path) && !(namesCache(name) && (yield* this.onlyRepeats(path)))) return false;
    if (this.isSpareCache(path) || (yield* this.comparison.nameVaries(path))) return true;
    return !isMade || (this.recreated ??= yield* this.probe()).has(shapeOf(path));
  }

  /** Whether a run that could not write it may exit with 0 all the same. */
  *isOptional(path: string): Routine<boolean> {
    if (this.isConsulted(path) && (yield* this.isScratch(path))) return true;
    if (this.heaviest === undefined) {
      let heaviest: number = Weight.scratch;
      for (const each of this.written)
        if (heaviest < Weight.work) heaviest = Math.max(heaviest, yield* this.weightOf(each));
      this.heaviest = heaviest;
    }
    return (yield* this.weightOf(path)) < this.heaviest;
  }

  private *weightOf(path: string): Routine<number> {
    if (!this.weights.has(path)) this.weights.set(path, yield* this.weigh(path));
    return this.weights.get(path) as number;
  }

  /** A run with nothing to do fills no cache. One that is new and hidden holds nothing that was moved, if nothing is removed. */
  private isSpareCache(path: string): boolean {
    const name = this.nameOf(path);
    if (!this.hasPlainWork || !namesCache(name) || !namesHidden(name) || this.references.start.has(path)) return false;
    return this.written.every((each) => this.runs[0].files.has(each));
  }

  private isInHome(path: string): boolean {
    return this.nameOf(path).startsWith("~/");
  }

  private isPlain(path: string): boolean {
    return !this.isNamedScratch(path) && !this.isRecord(path);
  }

  private isRecord(path: string): boolean {
    return this.stamps.has(path) || namesRecord(this.nameOf(path));
  }

  private *versionsOf(path: string): Routine<Versions> {
    const [first, second] = this.runs;
    return [yield* this.references.start.at(path), yield* first.files.at(path), yield* second.files.at(path)];
  }

  /** A second run takes it no further, but for counting its own hits. */
  private *onlyRepeats(path: string): Routine<boolean> {
    if (yield* this.comparison.isSteady(path)) return true;
    const [, first, second] = yield* this.versionsOf(path);
    return this.hasPlainWork && differsInCounts(first, second);
  }

  private *weigh(path: string): Routine<number> {
    const isConsulted = this.isConsulted(path);
    if ((yield* this.isScratch(path)) || (path.startsWith(`${TEMP_DIR}/`) && this.nameOf(path) === path))
      return Weight.scratch;
    if (this.isAppendedTo(path) && isConsulted) return Weight.work;
    const isFolder = (yield* this.runs[0].files.at(path)).kind === "folder";
    const isBookkeeping = this.isInHome(path) && !this.references.start.has(path);
    if (isBookkeeping && this.written.some((other) => !this.isInHome(other) && this.isPlain(other)))
      return Weight.record;
    if (isFolder || this.isRecord(path) || (yield* this.isReportOfRun(path))) return Weight.record;
    if (this.isAppendedTo(path)) return Weight.likeCacheOrLog;
    const isLikeCache =
      isConsulted &&
      (this.isNamedScratch(path) || ((yield* this.comparison.isSteady(path)) && (yield* this.isDerived(path))));
    return isLikeCache ? Weight.likeCacheOrLog : Weight.work;
  }

  /** It is new, or it is hidden and a run makes the same of it from nothing. */
  private *isDerived(path: string): Routine<boolean> {
    const { start } = this.references;
    if (!start.has(path)) return true;
    if (!namesHidden(this.nameOf(path))) return false;
    const { files } = yield* this.runWithout(start.snapshot, [path]);
    return yield* this.comparison.isAsAfterOneRun(path, yield* files.at(path));
  }

  private runWithout(from: Snapshot, paths: readonly string[]): Routine<Reference> {
    const disk = from.disk.clone(() => 0);
    const table = disk.openTable("/");
    for (const path of paths) table.execute({ name: "unlink", path });
    return this.references.runOn(later({ ...from, disk }, RESTART_MS), PROBE_RUN);
  }

  /** Removes all that is named as scratch from the disk of a first run. Gives the shapes of what a run then leaves. */
  private *probe(): Routine<Set<string>> {
    const [{ after, files }] = this.runs;
    const { files: left } = yield* this.runWithout(
      after,
      files.changed.filter((path) => this.isNamedScratch(path)),
    );
    return new Set(left.changed.filter((path) => left.has(path)).map((path) => shapeOf(path)));
  }
}
