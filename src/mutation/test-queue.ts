/** The plans that each mutant still has to be run with, the likeliest killers first. */
import type { CampaignConfig } from "../search/planner";
import { hasBit } from "./jobs";
import type { PackedPlan, Reach } from "./jobs";
import type { Kill } from "./result";

/** One spec's campaign on the unmutated code. */
export interface Campaign {
  name: string;
  file: string;
  config: CampaignConfig;
  runs: number;
  /** The calls that its steps make, and the share of its limits that is enough for any of its plans. */
  knownCalls: Set<string>;
  share: number;
}

/** A plan that the unmutated code passes. */
export interface Test extends Reach, Pick<Kill, "by"> {
  campaign: Campaign;
  plan: PackedPlan;
}

/** The test that killed a mutant. Mutants are numbered in the order of the source. */
export interface Killer {
  mutant: number;
  test: number;
}

/** Saved counterexamples, then the tests that killed its neighbours, then the rest in order. None comes twice. */
export class TestQueue {
  readonly length: number;
  /** Every test before this one has been given out. */
  private cursor = 0;
  private readonly early = new Set<number>();

  /** `tests` begin with the saved ones. */
  constructor(
    private readonly mutant: number,
    private readonly tests: readonly Test[],
  ) {
    this.length = tests.reduce((sum, { mutants }) => sum + Number(hasBit(mutants, mutant)), 0);
  }

  take(count: number, killers: readonly Killer[]): number[] {
    const { mutant, tests, early } = this;
    const taken: number[] = [];
    const isDue = (test: number): boolean =>
      test >= this.cursor && !early.has(test) && hasBit(tests[test]!.mutants, mutant);
    const advanceTo = (end: number): void => {
      for (; this.cursor < end && taken.length < count; this.cursor++) if (isDue(this.cursor)) taken.push(this.cursor);
    };
    advanceTo(tests.findLastIndex(({ by }) => typeof by === "string") + 1);
    const distance = (killer: Killer): number => Math.abs(killer.mutant - mutant);
    for (const { test } of killers.filter((killer) => isDue(killer.test)).sort((a, b) => distance(a) - distance(b))) {
      if (taken.length === count) break;
      if (isDue(test)) taken.push(test);
      early.add(test);
    }
    advanceTo(tests.length);
    return taken;
  }
}
