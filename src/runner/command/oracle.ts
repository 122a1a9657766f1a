/**
 * The promise of a command: interrupt it and run it again, and the files are as after one run or as after two. A run that
 * exits with 0 has done its work. All of this is judged on copies of the disk that the faults left.
 */
import type { FaultEffect } from "../../sim/events";
import type { Routine } from "../../sim/pump";
import type { Absence } from "../../types/absence";
import { showDuration } from "../../types/duration";
import type { Failure } from "../../types/history";
import type { InconclusiveReason } from "../../types/outcome";
import { keyOf } from "../absences";
import { isWhole } from "./comparison";
import type { Compared, Comparison, Difference } from "./comparison";
import { isFile, isIdentical, startsWith } from "./contents";
import type { Contents } from "./contents";
import { hasEntriesOf } from "./entries";
import { blocked, damaged, mayBeCache, mayBeLog, rejected, wantsProgram } from "./failures";
import type { Files } from "./files";
import { keepsItsPast } from "./logs";
import type { Launch } from "./project";
import { RESTART_MS, later } from "./references";
import type { Reference, References, Series } from "./references";
import type { Roles } from "./roles";
import type { Copy, Status } from "./run";

/** What a lock gets to expire in. */
const EXPIRY_MS = 25 * 60 * 60 * 1000;
/** A disk that is this much older than the start may hold times that no plain control run has. */
const LONG_RUN_MS = 30_000;
/** The numbers of the runs that follow the faults. No series is this long. */
const [CHECK_RUN, NEXT_RUN, THIRD_RUN] = [40, 41, 42];

/** What the faults left. */
export interface Aftermath {
  files: Files;
  copies: readonly Copy[];
  effects: ReadonlySet<FaultEffect>;
}

export interface Judgement {
  failure?: Failure | undefined;
  /** The run that showed the failure, for the story. */
  shownBy?: { launch: Launch; waitMs: number; number: number } | undefined;
  unchecked?: InconclusiveReason | undefined;
  leftovers: string[];
  /** Caches and logs that differed. */
  setAside: string[];
  /** Those that differed, but had kept their old entries. */
  grown: string[];
}

interface Attempt extends Compared {
  ran: Reference;
  endsWell: boolean;
}

const isSome = <T>(items: readonly T[]): items is readonly [T, ...T[]] => items.length > 0;

const blank = (): Judgement => ({ leftovers: [], setAside: [], grown: [] });

/** Times and ids differ in length, so a word counts as one character. */
const lengthInWords = ({ bytes }: Contents): number => bytes.toString("latin1").replace(/\w+/g, "w").length;

/** A line that was begun, and then written again, is there. */
const hasGrownEnough = ({ contents, allowed }: Difference): boolean =>
  allowed.every((each) => lengthInWords(contents) >= lengthInWords(each.contents));

const fitsInAnyOrder = ({ contents, allowed }: Difference): boolean =>
  allowed.some(({ samples }) => hasEntriesOf(samples, contents));

/** For the list in a pass, which names no folders. */
function setAside({ model, contents, allowed }: Difference, judgement: Judgement): void {
  if (isFile(contents) || allowed.some((each) => isFile(each.contents))) judgement.setAside.push(model);
}

function seriesOf(least: number, most: number, spreadMs: number): Series[] {
  const plain = Array.from({ length: most - least + 1 }, (_, more) => ({ runs: least + more, spreadMs }));
  return spreadMs === 0 ? plain : [...plain, ...plain.map((series) => ({ ...series, waits: true }))];
}

export class CommandOracle {
  constructor(
    private readonly references: References,
    private readonly comparison: Comparison,
    private readonly roles: Roles,
    private readonly launches: { command: Launch; check: Launch | undefined },
  ) {}

  *judge({ files, copies, effects }: Aftermath): Routine<Judgement> {
    const judgement = blank();
    const isCut = effects.has("crash") || effects.has("powerLoss") || effects.has("damage");
    const done = copies.filter(({ status, interrupted }) => status === 0 && !interrupted).length;
    const tookLong = files.snapshot.nowUs - this.references.start.snapshot.nowUs > LONG_RUN_MS * 1000;
    const spreadMs = tookLong || effects.has("pause") || effects.has("jump") ? EXPIRY_MS : 0;
    if (effects.size === 0 || (!isCut && done === copies.length))
      yield* this.requireWork(judgement, files, seriesOf(done, done, spreadMs), effects.has("error"));
    if (!judgement.failure && !effects.has("damage")) yield* this.requireCheck(judgement, files, copies.length);
    if (!judgement.failure && effects.size > 0)
      yield* this.requireRecovery(judgement, files, [Math.max(1, done), copies.length + 1], effects.has("damage"));
    return judgement;
  }

  private readonly name = (path: string): string => this.roles.nameOf(path);

  /** The files are as after the copies that succeeded. */
  private *requireWork(judgement: Judgement, files: Files, series: Series[], metError: boolean): Routine {
    let { differences } = yield* this.comparison.of(files, series, (difference) =>
      metError ? this.isLeftUndone(difference, files, judgement) : this.isHarmOfRace(difference, files, judgement),
    );
    // An output may tell of the copy that wrote it last.
    const isRace = !metError || (series.some(({ runs }) => runs > 1) && differences.every(isWhole));
    if (isRace)
      differences = yield* this.withoutRewritten(differences, files, series, (path) => !this.roles.isConsulted(path));
    const [certain, doubtful] = yield* this.byDoubt(differences, metError);
    const occasion = metError ? "excused" : "race";
    if (isSome(certain)) judgement.failure = damaged(occasion, certain, this.roles);
    else if (isSome(doubtful)) judgement.unchecked = mayBeLog(occasion, doubtful, this.roles);
  }

  /**
   * Sets apart the files that may be only the log of a run. One with a fixed name is written again by the next run, so only a
   * failed write of it is in doubt.
   */
  private *byDoubt(differences: Difference[], metError: boolean): Routine<[Difference[], Difference[]]> {
    const [certain, doubtful]: [Difference[], Difference[]] = [[], []];
    for (const difference of differences) {
      const log = yield* this.roles.asRunLog(difference.model);
      (log && (metError || log.nameVaries) ? doubtful : certain).push(difference);
    }
    return [certain, doubtful];
  }

  private *isLeftUndone(difference: Difference, files: Files, judgement: Judgement): Routine<boolean> {
    const { roles } = this;
    const { model } = difference;
    if (roles.ignores(model) || this.isReordered(difference)) return false;
    if (yield* this.isNoteOfTrouble(difference, judgement)) return false;
    if (!(roles.isAppendedTo(model) && hasGrownEnough(difference))) {
      if (!(yield* roles.isOptional(model)) && !(yield* roles.asRunLog(model))?.isSure) return true;
      setAside(difference, judgement);
    }
    return (yield* roles.isLog(model)) && !(yield* keepsItsPast(this.references, roles, model, files));
  }

  /** Only a run that meets a fault, or what one left, writes it. It may add to any text, and replace a log or a cache. */
  private *isNoteOfTrouble(difference: Difference, judgement: Judgement): Routine<boolean> {
    const { model, contents } = difference;
    if (!isFile(contents) || !this.roles.isUnused(model)) return false;
    const past = yield* this.references.start.at(model);
    if (past.kind === "text" && startsWith(contents.bytes, past.bytes)) judgement.grown.push(model);
    else if (this.roles.isNamedScratch(model)) setAside(difference, judgement);
    else return false;
    return true;
  }

  /** Copies may append in any order. But where each reads the file first, what they append depends on it. */
  private *isHarmOfRace(difference: Difference, files: Files, judgement: Judgement): Routine<boolean> {
    const { roles } = this;
    const { model } = difference;
    const isLedger = roles.isAppendedTo(model) && roles.isConsulted(model) && !roles.isNamedScratch(model);
    if (isLedger && !roles.ignores(model) && !fitsInAnyOrder(difference)) return true;
    return yield* this.matters(difference, files, judgement);
  }

  private *requireCheck(judgement: Judgement, files: Files, copies: number): Routine {
    const { check: launch } = this.launches;
    if (!launch) return;
    const run = (waitMs: number): Routine<Reference> =>
      this.references.runOn(later(files.snapshot, RESTART_MS + waitMs), CHECK_RUN, 0, launch);
    const ran = yield* run(0);
    if (ran.status === 0 || (yield* run(EXPIRY_MS)).status === 0) return;
    const { differences } = yield* this.compare(files, seriesOf(0, copies, 0), judgement);
    judgement.failure = rejected(ran, launch.title, differences[0], this.name);
    judgement.shownBy = { launch, waitMs: 0, number: CHECK_RUN };
  }

  /** After damage to a file, it is enough that the command notices. */
  private *requireRecovery(judgement: Judgement, files: Files, range: [number, number], mayRefuse: boolean): Routine {
    const statuses: Status[] = [];
    for (let runs = 1; runs <= range[1]; runs++) statuses.push((yield* this.references.after(runs)).status);
    const passes = ({ endsWell, differences }: Attempt): boolean => endsWell && differences.length === 0;
    const first = yield* this.attempt(files, range, 0, statuses, judgement);
    judgement.leftovers = first.leftovers;
    if (passes(first) || (mayRefuse && typeof first.ran.status === "number" && first.ran.status !== 0)) return;

    const late = yield* this.attempt(files, range, EXPIRY_MS, statuses, judgement);
    judgement.leftovers = late.leftovers;
    // A file with the date in its name is not mended by going on to the next day's.
    if (passes(late) && !first.differences.some(({ path }) => late.leftovers.includes(path))) return;
    const [shown, waitMs] = !first.endsWell && late.endsWell && !passes(late) ? [late, EXPIRY_MS] : [first, 0];
    const [certain, doubtful] = yield* this.byDoubt(shown.differences, false);
    if (shown.endsWell && certain.length === 0 && isSome(doubtful))
      return void (judgement.unchecked = mayBeLog("again", doubtful, this.roles));
    const failure = yield* this.explain({ ...shown, differences: [...certain, ...doubtful] }, statuses, range);
    const wanted = yield* this.wantedBy(shown);
    if (wanted) return void (judgement.unchecked = wantsProgram(failure, wanted));
    judgement.failure = failure;
    judgement.shownBy = {
      launch: { ...this.launches.command, title: "rerun of the command" },
      waitMs,
      number: NEXT_RUN,
    };
  }

  private *attempt(
    files: Files,
    [least, most]: [number, number],
    waitMs: number,
    statuses: readonly Status[],
    judgement: Judgement,
  ): Routine<Attempt> {
    const ran = yield* this.references.runOn(later(files.snapshot, RESTART_MS + waitMs), NEXT_RUN);
    const series = seriesOf(least, most, waitMs);
    const { differences, leftovers } = yield* this.compare(ran.files, series, judgement);
    const endsWell = statuses.includes(ran.status);
    const mayBeOutput = (path: string): boolean =>
      endsWell && (ran.use.replaces(path) || !this.roles.isConsulted(path));
    return {
      ran,
      endsWell,
      leftovers,
      differences: yield* this.withoutRewritten(differences, ran.files, series, mayBeOutput),
    };
  }

  /** A program that only a run after a fault looks for may be how it recovers. A mere answer brings no lost file back. */
  private *wantedBy({ ran, differences }: Attempt): Routine<Absence | undefined> {
    const usual = new Set((yield* this.references.after(2)).after.absences?.map(keyOf));
    const isLoss = differences.some((each) => this.references.start.has(each.path) && !isWhole(each));
    return ran.after.absences?.find((absence) => !usual.has(keyOf(absence)) && (absence.mayAct || !isLoss));
  }

  /** A file that is merely as it was is no damage: the command has refused to work. */
  private *explain(
    { ran, endsWell, differences, leftovers }: Attempt,
    statuses: Status[],
    [, most]: [number, number],
  ): Routine<Failure> {
    // A cache that makes the command fail is the cause, however little it would matter otherwise.
    const all = endsWell
      ? differences
      : (yield* this.comparison.of(ran.files, seriesOf(1, most, 0), this.isJudged.bind(this))).differences;
    const [harmed, untouched]: [Difference[], Difference[]] = [[], []];
    for (const difference of all) {
      const isAsBefore = isIdentical(difference.contents, yield* this.references.start.at(difference.path));
      (isAsBefore || (this.roles.isAppendedTo(difference.model) && !this.roles.isConsulted(difference.model))
        ? untouched
        : harmed
      ).push(difference);
    }
    const named = ({ model }: Difference): number => Number(this.roles.isNamedScratch(model));
    const shown = [...harmed.sort((a, b) => named(a) - named(b)), ...(endsWell ? untouched : [])];
    return isSome(shown)
      ? damaged("again", shown, this.roles, endsWell ? undefined : ran)
      : blocked(ran, statuses, leftovers.map(this.name), showDuration(EXPIRY_MS));
  }

  private *isJudged({ model }: Difference): Routine<boolean> {
    return !this.roles.ignores(model) && !(yield* this.comparison.nameVaries(model));
  }

  private compare(files: Files, series: readonly Series[], judgement: Judgement): Routine<Compared> {
    return this.comparison.of(files, series, (difference) => this.matters(difference, files, judgement));
  }

  private *matters(difference: Difference, files: Files, judgement: Judgement): Routine<boolean> {
    const { roles } = this;
    const { model } = difference;
    if (roles.ignores(model) || (yield* this.isNoteOfTrouble(difference, judgement))) return false;
    if (roles.isBuiltByAppending(model) && !hasGrownEnough(difference)) return true;
    if (yield* roles.isLog(model)) {
      judgement.grown.push(model);
      return !(yield* keepsItsPast(this.references, roles, model, files));
    }
    if (this.isReordered(difference)) return false;
    if (!(yield* roles.isScratch(model)) && !(yield* this.tellsOfItsRun(difference))) return true;
    setAside(difference, judgement);
    const isAllThereIs = roles.isConsulted(model) && roles.written.every((path) => roles.isNamedScratch(path));
    if (isAllThereIs && this.references.start.has(model)) judgement.unchecked = mayBeCache(this.name(model));
    return false;
  }

  /** A run that finishes another's work has less to tell. */
  private *tellsOfItsRun(difference: Difference): Routine<boolean> {
    if (isWhole(difference) && (yield* this.roles.isReportOfRun(difference.model))) return true;
    const log = yield* this.roles.asRunLog(difference.model);
    return log !== undefined && log.isSure && log.nameVaries;
  }

  /** Work that failed, or was taken back from a dead process, is done later. */
  private isReordered(difference: Difference): boolean {
    const { kind } = difference.contents;
    return (
      this.roles.isProgress(difference.model) && (kind === "json" || kind === "text") && fitsInAnyOrder(difference)
    );
  }

  /** An output may tell of the run that wrote it, as a report of what was done does. It is no damage if one more run sets it right. */
  private *withoutRewritten(
    differences: Difference[],
    files: Files,
    series: readonly Series[],
    mayBeOutput: (path: string) => boolean,
  ): Routine<Difference[]> {
    const isOutput = ({ model }: Difference): boolean => this.roles.isRewritten(model) && mayBeOutput(model);
    if (differences.length === 0 || !differences.every(isOutput)) return differences;
    const next = yield* this.references.runOn(later(files.snapshot, RESTART_MS), THIRD_RUN);
    const further = series.map((each) => ({ ...each, runs: each.runs + 1 }));
    const { differences: left } = yield* this.compare(next.files, further, blank());
    return left.length === 0 ? [] : differences;
  }
}
