/**
 * Tries the mutants in rounds, each twice as long as the one before. What a round learns about killers is used from the
 * next round on, so the order in which workers finish changes nothing.
 */
import { BeyondLimits, EngineBug } from "../types/errors";
import type { MutantPool } from "./pool";
import { MAX_DOUBTFUL_RUNS } from "./jobs";
import type { TrialResult } from "./jobs";
import { Queue } from "./queue";
import type { Campaign, Killer, Test } from "./queue";
import type { Kill, Mutant, Verdict } from "./result";

const FIRST_ROUND_RUNS = 2;
/** A mutant that is set aside gets this many runs, in case the comment is wrong or covers too much. */
const MAX_RUNS_WHEN_EXCUSED = 126;

export interface Progress {
  killed: number;
  left: number;
}

export interface TrialOptions {
  tests: readonly Test[];
  pool: MutantPool;
  /** A real time, as from `Date.now()`. */
  deadline: number;
  onRound?: ((progress: Progress) => void) | undefined;
}

class Trial {
  killer: number | undefined;
  kill: Kill | undefined;
  private runs = 0;
  private readonly doubts: string[] = [];
  private abandoned = false;
  private readonly strayedIn = new Set<Campaign>();
  private readonly queue: Queue;
  private readonly dueRuns: number;

  constructor(
    readonly number: number,
    private readonly mutant: Mutant,
    private readonly options: TrialOptions,
  ) {
    this.queue = new Queue(number, options.tests);
    this.dueRuns = Math.min(this.queue.length, mutant.excuse === undefined ? Infinity : MAX_RUNS_WHEN_EXCUSED);
  }

  get over(): boolean {
    return this.decided || (this.runs >= this.dueRuns && this.strayedIn.size === 0);
  }

  private get decided(): boolean {
    return this.kill !== undefined || this.abandoned;
  }

  async play(count: number, killers: readonly Killer[]): Promise<void> {
    const { tests, pool } = this.options;
    try {
      if (this.runs >= this.dueRuns) return await this.faceOwnPlans();
      const taken = this.queue.take(Math.min(count, this.dueRuns - this.runs), killers);
      for (const campaign of new Set(taken.map((test) => tests[test]!.campaign))) {
        const own = taken.filter((test) => tests[test]!.campaign === campaign);
        if (!this.decided) await this.face(campaign, own);
      }
    } catch (error) {
      if (pool.interrupted) return;
      // One mutant that takes its worker down must not cost the verdicts on all the others.
      if (!(error instanceof BeyondLimits || error instanceof EngineBug)) throw error;
      this.doubts.push(error instanceof EngineBug ? `a bug in powercut: ${error.message}` : error.problem);
      this.abandoned = true;
    }
  }

  verdict(): Verdict {
    const { kill, runs, doubts, mutant } = this;
    const counts = { reachedBy: this.queue.length, runs };
    if (kill) return { status: "killed", ...counts, kill };
    if (mutant.excuse !== undefined) return { status: "equivalent", ...counts, reason: mutant.excuse };
    if (doubts.length > 0) return { status: "inconclusive", ...counts, reason: doubts[0] };
    return { status: this.dueRuns === 0 ? "uncovered" : this.over ? "survived" : "untried", ...counts };
  }

  private async face(campaign: Campaign, numbers: readonly number[]): Promise<void> {
    const { pool, deadline } = this.options;
    const tests = numbers.map((test) => this.options.tests[test]!);
    const plans = tests.map(({ plan, share }) => ({ plan, share }));
    const result = await pool.run("trial", campaign.file, {
      mutant: this.number,
      deadline,
      plans,
      aims: campaign.aims,
    });
    this.record(campaign, result, tests[result.runs - 1]?.by ?? 0);
    if (result.kill) this.killer = numbers[result.runs - 1];
    if (result.strays && this.mutant.excuse === undefined) this.strayedIn.add(campaign);
  }

  /** Faults are aimed at calls that have been seen, so a mutant that makes new ones needs plans of its own. */
  private async faceOwnPlans(): Promise<void> {
    const { pool, deadline } = this.options;
    for (const campaign of this.strayedIn) {
      const { file, brief, runs, share } = campaign;
      const result = await pool.run("campaign", file, { mutant: this.number, deadline, brief, runs, share });
      this.record(campaign, result, result.runs);
      if (this.decided || result.runs < runs) return;
      this.strayedIn.delete(campaign);
    }
  }

  private record({ name }: Campaign, { runs, kill, doubts }: TrialResult, by: Kill["by"]): void {
    this.runs += runs;
    this.doubts.push(...doubts);
    this.abandoned = this.doubts.length >= MAX_DOUBTFUL_RUNS;
    this.kill = kill && { spec: name, by, ...kill };
  }
}

/** `mutants` has each under the number that it was compiled in with. */
export async function tryMutants(mutants: readonly Mutant[], options: TrialOptions): Promise<Verdict[]> {
  const trials = mutants.map((mutant, number) => new Trial(number, mutant, options));
  let living = trials.filter(({ over }) => !over);
  const stopped = (): boolean => options.pool.interrupted || Date.now() >= options.deadline;
  let killers: Killer[] = [];
  for (let count = FIRST_ROUND_RUNS; living.length > 0 && !stopped(); count *= 2) {
    await options.pool.map(living, async (trial) => stopped() || trial.play(count, killers));
    living = living.filter(({ over }) => !over);
    killers = trials.flatMap(({ number, killer }) => (killer === undefined ? [] : [{ mutant: number, test: killer }]));
    options.onRound?.({ killed: trials.filter(({ kill }) => kill).length, left: living.length });
  }
  return trials.map((trial) => trial.verdict());
}
