/**
 * Judges a model's history as it unfolds. It keeps every candidate that explains the results so far, and fails when none is left.
 * An operation may take effect before one that ends sooner, so an ending waits until the results of all that it overlaps are in.
 */
import { hash } from "node:crypto";
import type { Guarantee } from "../spec/api";
import type { Settings } from "../types/settings";
import { ensure } from "../types/errors";
import type { Failure, Operation, Result } from "../types/history";
import { minus, plus } from "../types/lists";
import { Effects, UNKNOWN, outcomeOf } from "./effects";
import type { Mismatch } from "./effects";
import { mismatch } from "./failures";
import { complete, extend, reduce } from "./linearizer";
import type { Rules, State } from "./rules";
import { isListed } from "./show";
import { distinct, merge } from "./candidates";
import type { CandidateState } from "./candidates";

type Event =
  | { kind: "begin" | "end"; operation: Operation }
  /** The caller has given up on an optional operation. */
  | { kind: "givenUp"; operation: Operation }
  /** Any fault, where there are several hosts. */
  | { kind: "amongHosts"; guarantee: Guarantee; unsettles: boolean }
  | { kind: "error"; guarantee: Guarantee }
  | { kind: "powerLoss"; guarantee: Guarantee; at: number }
  | { kind: "corruption"; at: number };

/** Three indeterminate commands at once. */
const SATURATING_ALTERNATIVES = 7;
const MAX_ALTERNATIVES = 32;
/** The candidates that optional operations may leave: from the first number on no fault strikes, and at the second the plan is cut short. */
const SATURATING_CANDIDATES = 16;
const MAX_OPTIONAL_CANDIDATES = 64;
const MAX_OPTIONAL_OPERATIONS = 24;

export class ModelOracle {
  failure: Failure | undefined;
  /** Results that could have proved the model wrong. */
  compared = 0;
  /** Set by an `opens` guarantee: from then on only throws and hangs count. */
  blind = false;
  private readonly effects: Effects;
  private candidates: readonly CandidateState[];
  private pending: readonly Operation[] = [];
  private readonly unjudged: Event[] = [];
  /** Every state that has been possible, to tell lost data from invented data. */
  private readonly trail: State[];
  /** An I/O or network error under `prefix` lets restarts lose changes, up to and including the next power loss. */
  private lossy = false;
  /** Among hosts: a disk may have lost what was read from it but never acknowledged. */
  private unsettled = false;
  private optionals = 0;
  private restarted = false;
  private crashed = false;

  /** `mayUndo`: see `Effects`. */
  constructor(
    private readonly rules: Rules,
    private readonly settings: Settings,
    mayUndo = false,
  ) {
    const state = rules.initial();
    this.effects = new Effects(rules, settings, mayUndo);
    this.candidates = [{ state, alternatives: [], earlier: [], recent: [], ahead: [], reasons: [] }];
    this.trail = [state];
  }

  /** Each indeterminate command doubles the states to track, so once a few are, no fault should add another. */
  get saturated(): boolean {
    if (this.optionalCandidates >= SATURATING_CANDIDATES) return true;
    return !this.blind && this.candidates.some((candidate) => candidate.alternatives.length >= SATURATING_ALTERNATIVES);
  }

  /** Where the model has choices, the alternatives grow with each further command, until the next power loss. */
  get tooIndeterminate(): boolean {
    if (this.optionalCandidates >= MAX_OPTIONAL_CANDIDATES || this.optionals >= MAX_OPTIONAL_OPERATIONS) return true;
    return !this.blind && this.candidates.some((candidate) => candidate.alternatives.length >= MAX_ALTERNATIVES);
  }

  /** Whether a command that failed may have taken effect, or may still. */
  get hasOptional(): boolean {
    return this.optionals > 0 && !this.blind;
  }

  /** Each optional operation that is yet to be judged may double them. */
  private get optionalCandidates(): number {
    if (this.optionals === 0 || this.blind) return 0;
    return this.candidates.length * 2 ** this.unjudged.filter(({ kind }) => kind === "givenUp").length;
  }

  /** About how many characters the candidates take to write down. Judging a command costs in proportion. */
  get stateChars(): number {
    return this.candidates.length * (this.candidates[0]?.state.key.length ?? 0);
  }

  /** Two oracles with one key, and nothing under way, allow the same results. */
  get key(): string {
    const states = ({ state, alternatives, earlier }: CandidateState): string[] =>
      [state, ...alternatives.map((each) => each.state), ...earlier].map(({ key }) => key);
    return hash("sha1", JSON.stringify([this.blind, this.lossy, this.candidates.map(states)]), "base64");
  }

  /** One that goes on from here by itself. Nothing may be under way. */
  copy(): ModelOracle {
    ensure(this.pending.length + this.unjudged.length === 0, "an oracle is copied only between operations");
    return Object.assign(Object.create(ModelOracle.prototype) as ModelOracle, this, {
      compared: 0,
      unjudged: [],
      trail: [...this.trail],
    });
  }

  begin(operation: Operation): Operation {
    this.hear({ kind: "begin", operation });
    return operation;
  }

  end(operation: Operation, at: number, result: Result): void {
    operation.end = { at, result };
    this.hear({ kind: "end", operation });
  }

  /** The operation has failed or was cut short, and may take effect at any later time, or never. */
  giveUp(operation: Operation, at: number, result: Result): void {
    Object.assign(operation, { end: { at, result }, optional: true });
    this.optionals += 1;
    this.hear({ kind: "givenUp", operation });
  }

  /** From now on only throws and hangs count. Gives the states that the model may be in, or has been in if that is unknown. */
  stopJudging(): readonly State[] {
    const states = this.blind ? distinct(this.trail) : this.possibleStates();
    this.blind = true;
    return states;
  }

  hear(event: Event): void {
    this.unjudged.push(event);
    this.catchUp();
  }

  /** Returns to the first state, for a control run. Nothing may be under way. */
  forget(): void {
    this.candidates = this.candidates.slice(0, 1).map((candidate) => ({ ...candidate, state: this.rules.initial() }));
  }

  /** Judges what was waiting for a result that has since been set. */
  catchUp(): void {
    for (let next = this.unjudged[0]; next && !this.failure; next = this.unjudged[0]) {
      if ((next.kind === "end" || next.kind === "givenUp") && this.pending.some((operation) => !operation.end)) return;
      this.unjudged.shift();
      this.judge(next);
    }
  }

  /** The states that the model may be in now, whatever comes of the operations under way. Empty if it cannot know. */
  possibleStates(): readonly State[] {
    if (this.blind) return [];
    this.effects.forgetAnswers();
    let { candidates, pending } = this;
    for (const event of this.unjudged) {
      if (event.kind === "begin") pending = [...pending, event.operation];
      if ((event.kind === "error" || event.kind === "amongHosts") && event.guarantee !== "durable") return [];
      if (event.kind !== "end") continue;
      const { operation } = event;
      const { result } = operation.end ?? {};
      if (result?.status === "exited" && result.guarantee !== "durable") return [];
      candidates = complete(this.effects, this.wavering(candidates, pending), pending, operation, []);
      if (result?.status === "exited")
        candidates = candidates.flatMap((candidate) => this.effects.surface(candidate, "restart"));
      pending = pending.filter((other) => other !== operation);
    }
    candidates = this.wavering(candidates, pending);
    return distinct(
      (pending.length > 0 ? extend(this.effects, candidates, pending) : candidates).map((candidate) => candidate.state),
    );
  }

  private judge(event: Event): void {
    this.effects.forgetAnswers();
    if (event.kind === "begin") this.pending = plus(this.pending, event.operation);
    else if (event.kind === "end") this.judgeEnd(event.operation);
    else if (event.kind === "givenUp") {
      if (!this.blind) this.candidates = reduce(extend(this.effects, this.candidates, this.pending), this.pending);
    } else if (event.kind === "error" || event.kind === "amongHosts") {
      if (event.kind === "amongHosts")
        [this.unsettled, this.restarted, this.crashed] = [this.unsettled || event.unsettles, true, true];
      this.blind ||= event.guarantee === "opens";
      this.lossy ||= event.guarantee === "prefix";
    } else if (event.kind === "corruption") {
      this.restarted = this.crashed = true;
      this.widen((candidate) => this.effects.damage(candidate, event.at));
    } else if (event.kind === "powerLoss") {
      this.restart("powerLoss", event.guarantee, event.at);
      this.candidates = this.candidates.map((candidate) => ({ ...candidate, earlier: [] }));
      this.lossy = false;
    }
  }

  private judgeEnd(operation: Operation): void {
    const { pending } = this;
    this.pending = minus(pending, operation);
    if (!operation.end) return;
    const { at, result } = operation.end;
    if (this.blind) return this.judgeBlindly(operation, result);
    const mismatches: Mismatch[] = [];
    for (const { optional, end } of this.optionals > 0 ? pending : [])
      if (optional && end) end.at = Math.max(end.at, at);
    const candidates = complete(this.effects, this.wavering(this.candidates, pending), pending, operation, mismatches);
    const [first] = candidates;
    if (!first) {
      const others = [...pending, ...this.candidates.flatMap(({ ahead }) => ahead)];
      return this.fail(
        operation,
        mismatches,
        others.some((other) => other !== operation && !other.optional),
      );
    }
    this.candidates = candidates.length === 1 && first.reasons.length > 0 ? [{ ...first, reasons: [] }] : candidates;
    this.trail.push(first.state);
    if (this.tells(operation, result)) this.compared += 1;
    if (result.status === "exited" && result.cause !== "powerLoss") this.restart(result.cause, result.guarantee, at);
  }

  private wavering(candidates: readonly CandidateState[], pending: readonly Operation[]): readonly CandidateState[] {
    const { unsettled, lossy } = this;
    if (!(unsettled || lossy) || this.settings.hosts.length === 0) return candidates;
    return reduce(
      candidates.flatMap((candidate) => this.effects.waver(candidate, unsettled, lossy)),
      pending,
    );
  }

  private tells({ call }: Operation, result: Result): boolean {
    if (result.status === "threw") return !result.fault && !isListed(result.error, this.settings.refusals);
    if (result.status !== "returned") return false;
    return result.value !== undefined || call.kind !== "command" || this.rules.command(call.name).accept !== undefined;
  }

  private restart(cause: "close" | "kill" | "powerLoss" | "corruption", guarantee: Guarantee, at: number): void {
    this.restarted = true;
    this.crashed ||= cause !== "close";
    this.blind ||= guarantee === "opens";
    this.widen((candidate) => this.effects.surface(candidate, cause === "powerLoss" ? cause : "restart"));
    if (guarantee !== "prefix" && !this.lossy) return;
    // Candidates that differ only in their present share their past, which need be revived only once.
    const pasts = new Set<readonly State[]>();
    const revived = (candidate: CandidateState): boolean =>
      this.pending.length === 0 && pasts.size === pasts.add(candidate.earlier).size;
    this.widen((candidate) =>
      revived(candidate) ? [candidate] : [candidate, ...this.effects.loseSuffix(candidate, cause, at)],
    );
  }

  private widen(expand: (candidate: CandidateState) => CandidateState[]): void {
    if (this.blind) return;
    const { candidates, pending } = this;
    this.candidates = merge(
      candidates.length === 1 ? expand(candidates[0] as CandidateState) : candidates.flatMap(expand),
      pending,
    );
  }

  /** The state is anyone's guess, so a throw is a bug only if the model has it in no state that it has been in. */
  private judgeBlindly(operation: Operation, result: Result): void {
    const latest = this.trail.at(-1);
    if (!latest || operation.call.kind === "exit") return;
    if (result.status === "returned" && operation.call.kind === "command") {
      const branches = this.rules.branches(operation, latest, outcomeOf(result));
      this.trail.push(...branches.slice(0, 1).map((branch) => branch.state));
    }
    if (result.status !== "threw" || result.fault || isListed(result.error, this.settings.refusals)) return;
    if (!this.fitsTrail(operation, result)) this.fail(operation, [], false);
  }

  private fitsTrail(operation: Operation, result: Result): boolean {
    const outcome = result.status === "returned" || result.status === "threw" ? outcomeOf(result) : UNKNOWN;
    return distinct(this.trail).some((state) => this.rules.branches(operation, state, outcome).some((b) => b.agrees));
  }

  private fail(operation: Operation, mismatches: Mismatch[], overlapped: boolean): void {
    const result = operation.end?.result;
    const couldLose = operation.call.kind === "observe" ? this.restarted : this.crashed;
    const wasOnceRight = result?.status === "returned" && couldLose && this.fitsTrail(operation, result);
    this.failure = mismatch(operation, mismatches, { wasOnceRight, overlapped });
  }
}
