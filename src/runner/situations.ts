/** Watches one run for the situations that its spec says must sometimes occur. */
import { types } from "node:util";
import { snapshot } from "../oracle/copy";
import type { Consult } from "../oracle/rules";
import { describeThrown, show, showError } from "../oracle/show";
import { UsageError } from "../types/errors";

type Test = (loadedSpec: unknown, facts: never) => unknown;

export class Situations {
  /** Whether each has occurred. */
  readonly occurred: Map<string, boolean>;
  private awaited: [string, Test][];

  constructor(
    tests: Readonly<Record<string, Test>>,
    private readonly consult: Consult,
  ) {
    this.awaited = Object.entries(tests);
    this.occurred = new Map(this.awaited.map(([name]) => [name, false]));
  }

  get allOccurred(): boolean {
    return this.awaited.length === 0;
  }

  /** One counts only if it holds for all `candidates`, since any of them may be the true state. */
  look(candidates: readonly unknown[], facts: object): void {
    if (candidates.length === 0) return;
    const [copies, own] = [candidates.map(snapshot), snapshot(facts) as never];
    this.awaited = this.awaited.filter(([name, test]) => {
      const holds = copies.every((copy) => this.ask(name, () => test(copy, own)));
      if (holds) this.occurred.set(name, true);
      return !holds;
    });
  }

  private ask(name: string, test: () => unknown): boolean {
    const answer = this.consult("a test in sometimes", test);
    if ("value" in answer && typeof answer.value === "boolean") return answer.value;
    if ("value" in answer && types.isPromise(answer.value)) answer.value.catch(() => undefined);
    const did =
      "value" in answer ? `returned ${show(answer.value)}` : `threw ${showError(describeThrown(answer.thrown))}`;
    throw new UsageError(`sometimes[${show(name)}] ${did}`, "Return true or false, without a promise.");
  }
}
