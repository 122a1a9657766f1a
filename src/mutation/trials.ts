/**
 * Tries the mutants in rounds, each twice as long as the one before. What a round learns about killers is used from the
 * next round on, so the order in which workers finish changes nothing.
 */
import { BeyondLimits, EngineBug } from "../types/errors";
import type { MutantPool } from "./pool";
import { MAX_INCONCLUSIVE_RUNS } from "./jobs";
import type { TrialResult } from "./jobs";
import { TestQueue } from "./test-queue";
import type { Campaign, Killer, Test } from "./test-queue";
import type { Kill, Mutant, Verdict } from "./result";

const FIRST_ROUND_RUNS = 2;
/** A mutant that is set aside gets this many runs, in case the comment is wrong or covers too much. */
const MAX_RUNS_WHEN_SET_ASIDE = 126;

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
  private readonly inconclusive: string[] = [];
  private abandoned = false;
  private readonly needOwnPlans = new Set<Campaign>();
  private readonly queue: TestQueue;
  private readonly dueRuns: number;

  constructor(
    readonly number: number,
    private readonly mutant: Mutant,
    private readonly options: TrialOptions,
  ) {
    this.queue = new TestQueue(number, options.tests);
    this.dueRuns = Math.min(
      this.queue.length,
      mutant.equivalentBecause === undefined ? Infinity : MAX_RUNS_WHEN_SET_ASIDE,
    );
  }

  get over(): boolean {
    return this.decided || (this.runs >= this.dueRuns && this.needOwnPlans.size === 0);
  }

  private get decided(): boolean {
    return this.kill !== undefined || this.abandoned;
  }

  async runRound(count: number, killers: readonly Killer[]): Promise<void> {
    const { tests, pool } = this.options;
    try {
      if (this.runs >= this.dueRuns) return await this.runOwnPlans();
      const taken = this.queue.take(Math.min(count, this.dueRuns - this.runs), killers);
      for (const campaign of new Set(taken.map((test) => tests[test]!.campaign))) {
        const own = taken.filter((test) => tests[test]!.campaign === campaign);
        if (!this.decided) await this.runTests(campaign, own);
      }
    } catch (error) {
      if (pool.interrupted) return;
      // One mutant that takes its worker down must not cost the verdicts on all the others.
      if (!(error instanceof BeyondLimits || error instanceof EngineBug)) throw error;
      this.inconclusive.push(error instanceof EngineBug ? `a bug in powercut: ${error.message}` : error.problem);
      this.abandoned = true;
    }
  }

  verdict(): Verdict {
    const { kill, runs, inconclusive, mutant } = this;
    const counts = { reachedBy: this.queue.length, runs };
    if (kill) return { status: "killed", ...counts, kill };
    if (mutant.equivalentBecause !== undefined)
      return { status: "equivalent", ...counts, reason: mutant.equivalentBecause };
    if (inconclusive.length > 0) return { status: "inconclusive", ...counts, reason: inconclusive[0] };
    return { status: this.dueRuns === 0 ? "uncovered" : this.over ? "survived" : "untried", ...counts };
  }

  private async runTests(campaign: Campaign, numbers: readonly number[]): Promise<void> {
    const { pool, deadline } = this.options;
    const tests = numbers.map((test) => this.options.tests[test]!);
    const plans = tests.map(({ plan, share }) => ({ plan, share }));
    const result = await pool.run("trial", campaign.file, {
      mutant: this.number,
      deadline,
      plans,
      knownCalls: campaign.knownCalls,
    });
    this.record(campaign, result, tests[result.runs - 1]?.by ?? 0);
    if (result.kill) this.killer = numbers[result.runs - 1];
    if (result.madeNewCall && this.mutant.equivalentBecause === undefined) this.needOwnPlans.add(campaign);
  }

  /** Faults are injected at calls that have been seen, so a mutant that makes new ones needs plans of its own. */
  private async runOwnPlans(): Promise<void> {
    const { pool, deadline } = this.options;
    for (const campaign of this.needOwnPlans) {
      const { file, config, runs, share } = campaign;
      const result = await pool.run("campaign", file, { mutant: this.number, deadline, config, runs, share });
      this.record(campaign, result, result.runs);
      if (this.decided || result.runs < runs) return;
      this.needOwnPlans.delete(campaign);
    }
  }

  private record({ name }: Campaign, { runs, kill, inconclusive }: TrialResult, by: Kill["by"]): void {
    this.runs += runs;
    this.inconclusive.push(...inconclusive);
    this.abandoned = this.inconclusive.length >= MAX_INCONCLUSIVE_RUNS;
    this.kill = kill && { spec: name, by, ...kill };
  }
}

/** `mutants` has each under the number that it was compiled in with. */
export async function tryMutants(mutants: readonly Mutant[], options: TrialOptions): Promise<Verdict[]> {
  const trials = mutants.map((mutant, number) => new Trial(number, mutant, options));
  let undecided = trials.filter(({ over }) => !over);
  const stopped = (): boolean => options.pool.interrupted || Date.now() >= options.deadline;
  let killers: Killer[] = [];
  for (let count = FIRST_ROUND_RUNS; undecided.length > 0 && !stopped(); count *= 2) {
    await options.pool.map(undecided, async (trial) => stopped() || trial.runRound(count, killers));
    undecided = undecided.filter(({ over }) => !over);
    killers = trials.flatMap(({ number, killer }) => (killer === undefined ? [] : [{ mutant: number, test: killer }]));
    options.onRound?.({ killed: trials.filter(({ kill }) => kill).length, left: undecided.length });
  }
  return trials.map((trial) => trial.verdict());
}
