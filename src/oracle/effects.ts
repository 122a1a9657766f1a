/** What one operation or fault does to one candidate. The order of operations is the linearizer's business. */
import type { Outcome } from "../spec/api";
import type { Settings } from "../types/settings";
import type { ExitCause, Operation, Result } from "../types/history";
import { Answers } from "./answers";
import { same } from "./compare";
import type { Branch, Expectation, Rules, State } from "./rules";
import { isListed } from "./show";
import { distinct, distinctAlternatives } from "./candidates";
import type { IndeterminateResult, CandidateState } from "./candidates";

export const UNKNOWN: Outcome<never> = { status: "unknown" };

/** What a candidate would have accepted in place of the result that came. */
export interface Mismatch {
  expected: Expectation;
  reasons: readonly string[];
}

export function outcomeOf(result: Result & { status: "returned" | "threw" }): Outcome<unknown> {
  if (result.status === "returned") return result;
  const { name, message, code } = result.error;
  return { status: "threw", error: code === undefined ? { name, message } : { name, message, code } };
}

const FORMER = "a failed command went the other way";

const topicOf = (reason: string): string => reason.replace(/ (happened|did not happen)$/, "");

/** A command that a restart settles the other way is no longer assumed to have gone the first. */
const because = (candidate: CandidateState, reason: string): CandidateState => ({
  ...candidate,
  reasons: [...candidate.reasons.filter((other) => topicOf(other) !== topicOf(reason)), reason],
});

export class Effects {
  private readonly keepsEarlier: boolean;
  private readonly rollback: number;
  private readonly commands = new Answers<readonly Branch[]>();
  private readonly exits = new Answers<readonly State[]>();

  constructor(
    private readonly rules: Rules,
    private readonly settings: Settings,
    /** A fault of this run may undo an optional command that has been seen to take effect. */
    private readonly mayUndo = false,
  ) {
    this.keepsEarlier = Object.values(settings.guarantees).includes("prefix");
    this.rollback = settings.survives.corruption?.rollback ?? 0;
  }

  /** To be called whenever an operation may have ended, or its end may have moved: the model is told both times. */
  forgetAnswers(): void {
    this.commands.forget();
    this.exits.forget();
  }

  /** The candidates after `operation` has taken effect. One that is still under way counts as one that was cut short. */
  apply(operation: Operation, candidate: CandidateState, mismatches?: Mismatch[]): CandidateState[] {
    const result = operation.end?.result;
    if (operation.call.kind === "exit") {
      const exit = result?.status === "exited" ? result : undefined;
      if (!this.rules.definition.onExit) return [candidate];
      return [...this.exit(operation, candidate, exit?.cause ?? "close"), ...(exit?.partial ? [candidate] : [])];
    }
    // One that has not happened is simply still under way.
    if (operation.optional) return this.indeterminateCommand(operation, candidate, "powerLoss").slice(1);
    if (result?.status !== "returned" && result?.status !== "threw") {
      return this.indeterminateCommand(
        operation,
        candidate,
        result?.status === "cut" && result.fault ? "restart" : "powerLoss",
      );
    }
    const outcome = outcomeOf(result);
    const candidates: CandidateState[] = [];
    for (const branch of this.branches(operation, candidate.state, outcome)) {
      if (branch.agrees) candidates.push(this.advance(operation, candidate, branch.state, outcome));
      else mismatches?.push({ expected: branch.expected, reasons: candidate.reasons });
    }
    if (result.status === "returned") return candidates;
    if (isListed(result.error, this.settings.refusals)) return [...candidates, candidate];
    const indeterminate = result.fault === "during" || (result.fault === "earlier" && candidates.length === 0);
    return indeterminate ? [...candidates, ...this.indeterminateCommand(operation, candidate, "restart")] : candidates;
  }

  /** A restart or a power loss may settle indeterminate commands the other way. A power loss settles them for good. */
  surface(candidate: CandidateState, event: IndeterminateResult["surfacesAt"]): CandidateState[] {
    if (candidate.alternatives.length === 0) return [candidate];
    const former: IndeterminateResult = {
      state: candidate.state,
      surfacesAt: "restart",
      reason: FORMER,
    };
    const surfaced = candidate.alternatives
      .filter((alternative) => event === "powerLoss" || alternative.surfacesAt === "restart")
      .map(({ state, reason }) => ({
        ...because(candidate, reason),
        state,
        alternatives: distinctAlternatives([...candidate.alternatives, former], state),
      }));
    return [candidate, ...surfaced].map((next) => (event === "powerLoss" ? { ...next, alternatives: [] } : next));
  }

  /**
   * Hosts may disagree for long after a fault, so what it has undone can show in any later result, and then be back in the
   * next. `unseen`: commands that nobody acknowledged may be undone. `lossy`: any may, newest first.
   */
  waver(candidate: CandidateState, unseen: boolean, lossy: boolean): CandidateState[] {
    const { state, alternatives } = candidate;
    const undone = (unseen ? alternatives : []).map((alternative) => ({
      ...because(candidate, alternative.reason),
      state: alternative.state,
      alternatives: distinctAlternatives(
        [...alternatives, { ...alternative, state, reason: FORMER }],
        alternative.state,
      ),
    }));
    const earlier = lossy ? distinct([...candidate.earlier, state]) : [];
    const lost = earlier.map((past) => ({ ...because(candidate, "later changes were lost"), state: past, earlier }));
    return [candidate, ...undone, ...lost];
  }

  /** The candidates in which the newest changes were lost, as `prefix` allows. */
  loseSuffix(candidate: CandidateState, cause: ExitCause, at: number): CandidateState[] {
    // Which changes came just before each earlier state is not kept, so a later rollback may go to any.
    const older = this.rollback > 0 ? [distinct([...candidate.earlier, ...candidate.recent.flat()])] : [];
    return this.revive(candidate.earlier, cause, at).map((state) => ({
      ...because(candidate, "later changes were lost"),
      state,
      recent: older,
    }));
  }

  /** The candidates after a file was damaged, which may have cost a few changes. */
  damage(candidate: CandidateState, at: number): CandidateState[] {
    const leave = (state: State): readonly State[] => this.revive([state], "corruption", at);
    const rolledBack = candidate.recent.flatMap((states, age) =>
      this.revive(states, "corruption", at).map((state) => ({
        ...because(candidate, age === 0 ? "one change was rolled back" : `${age + 1} changes were rolled back`),
        state,
      })),
    );
    return [...this.rewrite(candidate, leave), ...rolledBack];
  }

  private branches(operation: Operation, state: State, outcome: Outcome<unknown>): readonly Branch[] {
    return this.commands.to(operation, outcome.status, state, () => this.rules.branches(operation, state, outcome));
  }

  /** Old states as they are once every process is dead. */
  private revive(states: readonly State[], cause: ExitCause, at: number): readonly State[] {
    for (let process = 0; process < this.settings.processes; process++) {
      states = distinct(states.flatMap((state) => this.rules.afterExit({ process, beganAt: at }, state, cause)));
    }
    return states;
  }

  private exit(operation: Operation, candidate: CandidateState, cause: ExitCause): CandidateState[] {
    return this.rewrite(candidate, (state) =>
      this.exits.to(operation, cause, state, () => this.rules.afterExit(operation, state, cause)),
    );
  }

  private rewrite(candidate: CandidateState, leave: (state: State) => readonly State[]): CandidateState[] {
    const alternatives = candidate.alternatives.flatMap((alternative) =>
      leave(alternative.state).map((state) => ({ ...alternative, state })),
    );
    return leave(candidate.state).map((state) => ({
      ...candidate,
      state,
      alternatives: distinctAlternatives(alternatives, state),
    }));
  }

  /** A command that nobody acknowledged happened wholly or not at all, and `surfacesAt` may still change which. */
  private indeterminateCommand(
    operation: Operation,
    candidate: CandidateState,
    surfacesAt: IndeterminateResult["surfacesAt"],
  ): CandidateState[] {
    if (operation.call.kind !== "command") return [candidate];
    const done = this.branches(operation, candidate.state, UNKNOWN)
      .filter((branch) => branch.agrees)
      .map((branch) => this.advance(operation, candidate, branch.state, UNKNOWN));
    const alternativesOf = (other: CandidateState, reason: string): IndeterminateResult[] => [
      { state: other.state, surfacesAt, reason },
      ...other.alternatives.map((alternative) =>
        surfacesAt === "powerLoss" ? { ...alternative, surfacesAt } : alternative,
      ),
    ];
    const withAlternatives = (
      main: CandidateState,
      alternatives: IndeterminateResult[],
      reason: string,
    ): CandidateState => ({
      ...because(main, reason),
      alternatives: distinctAlternatives([...main.alternatives, ...alternatives], main.state),
    });
    const [did, didNot] = [`${operation.label} happened`, `${operation.label} did not happen`];
    const mayVanish = operation.optional
      ? this.mayUndo
      : surfacesAt === "restart" || this.settings.survives.powerLoss !== undefined;
    return [
      withAlternatives(
        candidate,
        surfacesAt === "restart" ? done.flatMap((other) => alternativesOf(other, did)) : [],
        didNot,
      ),
      ...done.map((main) => withAlternatives(main, mayVanish ? alternativesOf(candidate, didNot) : [], did)),
    ];
  }

  private advance(
    operation: Operation,
    candidate: CandidateState,
    state: State,
    outcome: Outcome<unknown>,
  ): CandidateState {
    const { alternatives, earlier, recent, ahead, reasons } = candidate;
    const next: CandidateState = { state, alternatives, earlier, recent, ahead, reasons };
    if (alternatives.length === 0 && !this.keepsEarlier && this.rollback === 0) return next;
    const changed = !same(state.value, candidate.state.value);
    const followed: IndeterminateResult[] = [];
    for (const { state: alternative, surfacesAt, reason } of alternatives) {
      for (const after of this.follow(operation, alternative, outcome, changed))
        followed.push({ state: after, surfacesAt, reason });
    }
    next.alternatives = distinctAlternatives(followed, state);
    if (operation.call.kind !== "command") return next;
    const before = [candidate.state, ...candidate.alternatives.map((alternative) => alternative.state)];
    if (this.keepsEarlier && (changed || before.length > 1)) next.earlier = [...candidate.earlier, ...before];
    if (changed) next.recent = [before, ...candidate.recent].slice(0, this.rollback);
    else if (before.length > 1 && this.rollback > 0) {
      next.recent = [distinct([...before, ...(candidate.recent[0] ?? [])]), ...candidate.recent.slice(1)];
    }
    return next;
  }

  /**
   * An alternative goes through the same commands, but their results were worked out in the real state, so they do not bind it.
   * A command that only looked leaves it as it is. One that changed the real state, and could not have run here, ends it.
   */
  private follow(operation: Operation, alternative: State, outcome: Outcome<unknown>, changed: boolean): State[] {
    const { call, process } = operation;
    const unmoved = changed ? [] : [alternative];
    if (call.kind === "command" && !this.rules.allows(call.name, alternative, call.args, process)) return unmoved;
    const statesOf = (branches: readonly Branch[]): State[] =>
      branches.filter(({ agrees }) => agrees).map(({ state }) => state);
    const explained = statesOf(this.branches(operation, alternative, outcome));
    if (explained.length > 0) return explained;
    if (call.kind !== "command") return [alternative];
    if (!changed) return unmoved;
    return statesOf(this.branches(operation, alternative, UNKNOWN).filter(({ expected }) => !("throws" in expected)));
  }
}
