/**
 * Judges a model's history as it unfolds. It keeps every world that explains the results so far, and fails when none is left.
 * An operation may take effect before one that ends sooner, so an ending waits until the results of all that it overlaps are in.
 */
import type { Guarantee } from "../spec/api";
import type { Settings } from "../types/settings";
import type { Failure, Operation, Result } from "../types/history";
import { minus, plus } from "../types/lists";
import { Effects, UNKNOWN, outcomeOf } from "./effects";
import type { Objection } from "./effects";
import { mismatch } from "./failures";
import { complete, extend } from "./linearizer";
import type { Rules, State } from "./rules";
import { isListed } from "./show";
import { distinct, merge } from "./world";
import type { World } from "./world";

type Event =
  | { kind: "begin" | "end"; operation: Operation }
  | { kind: "error"; guarantee: Guarantee }
  | { kind: "powerLoss"; guarantee: Guarantee; at: number }
  | { kind: "corruption"; at: number };

/** Three commands in doubt at once. */
const SATURATING_SHADOWS = 7;
const OVERGROWN_SHADOWS = 32;

export class ModelOracle {
  failure: Failure | undefined;
  /** Results that could have proved the model wrong. */
  compared = 0;
  /** Set by an `opens` guarantee: from then on only throws and hangs count. */
  blind = false;
  private readonly effects: Effects;
  private worlds: readonly World[];
  private pending: readonly Operation[] = [];
  private readonly unjudged: Event[] = [];
  /** Every state that has been possible, to tell lost data from invented data. */
  private readonly trail: State[];
  /** An I/O or network error under `prefix` lets restarts lose changes, up to and including the next power loss. */
  private lossy = false;
  private restarted = false;
  private crashed = false;

  constructor(
    private readonly rules: Rules,
    private readonly settings: Settings,
  ) {
    const state = rules.initial();
    this.effects = new Effects(rules, settings);
    this.worlds = [{ state, shadows: [], earlier: [], recent: [], ahead: [], reasons: [] }];
    this.trail = [state];
  }

  /** Each command in doubt doubles the states to track, so once a few are, no fault should add another. */
  get saturated(): boolean {
    return !this.blind && this.worlds.some((world) => world.shadows.length >= SATURATING_SHADOWS);
  }

  /** Where the model has choices, what is in doubt grows with each further command, until the next power loss. */
  get overgrown(): boolean {
    return !this.blind && this.worlds.some((world) => world.shadows.length >= OVERGROWN_SHADOWS);
  }

  begin(operation: Operation): Operation {
    this.hear({ kind: "begin", operation });
    return operation;
  }

  end(operation: Operation, at: number, result: Result): void {
    operation.end = { at, result };
    this.hear({ kind: "end", operation });
  }

  hear(event: Event): void {
    this.unjudged.push(event);
    this.catchUp();
  }

  /** Returns to the first state, for a control run. Nothing may be under way. */
  forget(): void {
    this.worlds = this.worlds.slice(0, 1).map((world) => ({ ...world, state: this.rules.initial() }));
  }

  /** Judges what was waiting for a result that has since been set. */
  catchUp(): void {
    for (let next = this.unjudged[0]; next && !this.failure; next = this.unjudged[0]) {
      if (next.kind === "end" && this.pending.some((operation) => !operation.end)) return;
      this.unjudged.shift();
      this.judge(next);
    }
  }

  /** The states that the model may be in now, whatever comes of the operations under way. Empty if it cannot know. */
  possibleStates(): readonly State[] {
    if (this.blind) return [];
    let { worlds, pending } = this;
    for (const event of this.unjudged) {
      if (event.kind === "begin") pending = [...pending, event.operation];
      if (event.kind === "error" && event.guarantee !== "durable") return [];
      if (event.kind !== "end") continue;
      const { operation } = event;
      const { result } = operation.end ?? {};
      if (result?.status === "exited" && result.guarantee !== "durable") return [];
      worlds = complete(this.effects, worlds, pending, operation, []);
      if (result?.status === "exited") worlds = worlds.flatMap((world) => this.effects.surface(world, "restart"));
      pending = pending.filter((other) => other !== operation);
    }
    return distinct((pending.length > 0 ? extend(this.effects, worlds, pending) : worlds).map((world) => world.state));
  }

  private judge(event: Event): void {
    if (event.kind === "begin") this.pending = plus(this.pending, event.operation);
    else if (event.kind === "end") this.judgeEnd(event.operation);
    else if (event.kind === "error") {
      this.blind ||= event.guarantee === "opens";
      this.lossy ||= event.guarantee === "prefix";
    } else if (event.kind === "corruption") {
      this.restarted = this.crashed = true;
      this.widen((world) => this.effects.damage(world, event.at));
    } else if (event.kind === "powerLoss") {
      this.restart("powerLoss", event.guarantee, event.at);
      this.worlds = this.worlds.map((world) => ({ ...world, earlier: [] }));
      this.lossy = false;
    }
  }

  private judgeEnd(operation: Operation): void {
    const { pending } = this;
    this.pending = minus(pending, operation);
    if (!operation.end) return;
    const { at, result } = operation.end;
    if (this.blind) return this.judgeBlindly(operation, result);
    const objections: Objection[] = [];
    const worlds = complete(this.effects, this.worlds, pending, operation, objections);
    const [first] = worlds;
    if (!first)
      return this.fail(operation, objections, pending.length > 1 || this.worlds.some((w) => w.ahead.length > 0));
    this.worlds = worlds.length === 1 && first.reasons.length > 0 ? [{ ...first, reasons: [] }] : worlds;
    this.trail.push(first.state);
    if (this.tells(operation, result)) this.compared += 1;
    if (result.status === "exited" && result.cause !== "powerLoss") this.restart(result.cause, result.guarantee, at);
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
    this.widen((world) => this.effects.surface(world, cause === "powerLoss" ? cause : "restart"));
    if (guarantee !== "prefix" && !this.lossy) return;
    // Worlds that differ only in their present share their past, which need be revived only once.
    const pasts = new Set<readonly State[]>();
    const revived = (world: World): boolean =>
      this.pending.length === 0 && pasts.size === pasts.add(world.earlier).size;
    this.widen((world) => (revived(world) ? [world] : [world, ...this.effects.loseSuffix(world, cause, at)]));
  }

  private widen(alternatives: (world: World) => World[]): void {
    if (this.blind) return;
    const { worlds, pending } = this;
    this.worlds = merge(worlds.length === 1 ? alternatives(worlds[0] as World) : worlds.flatMap(alternatives), pending);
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

  private fail(operation: Operation, objections: Objection[], overlapped: boolean): void {
    const result = operation.end?.result;
    const couldLose = operation.call.kind === "observe" ? this.restarted : this.crashed;
    const wasOnceRight = result?.status === "returned" && couldLose && this.fitsTrail(operation, result);
    this.failure = mismatch(operation, objections, { wasOnceRight, overlapped });
  }
}
