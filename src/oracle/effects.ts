/** What one operation or fault does to one world. The order of operations is the linearizer's business. */
import type { Outcome } from "../spec/api";
import type { Settings } from "../types/settings";
import type { ExitCause, Operation, Result } from "../types/history";
import { same } from "./compare";
import type { Branch, Expectation, Rules, State } from "./rules";
import { isListed } from "./show";
import { distinct, distinctShadows } from "./world";
import type { Shadow, World } from "./world";

export const UNKNOWN: Outcome<never> = { status: "unknown" };

/** What a world would have accepted in place of the result that came. */
export interface Objection {
  expected: Expectation;
  reasons: readonly string[];
}

export function outcomeOf(result: Result & { status: "returned" | "threw" }): Outcome<unknown> {
  if (result.status === "returned") return result;
  const { stack, ...error } = result.error;
  return { status: "threw", error };
}

const topicOf = (reason: string): string => reason.replace(/ (happened|did not happen)$/, "");

/** A command that a restart settles the other way is no longer assumed to have gone the first. */
const because = (world: World, reason: string): World => ({
  ...world,
  reasons: [...world.reasons.filter((other) => topicOf(other) !== topicOf(reason)), reason],
});

export class Effects {
  private readonly keepsEarlier: boolean;
  private readonly rollback: number;

  constructor(
    private readonly rules: Rules,
    private readonly settings: Settings,
  ) {
    this.keepsEarlier = Object.values(settings.guarantees).includes("prefix");
    this.rollback = settings.survives.corruption?.rollback ?? 0;
  }

  /** The worlds after `operation` has taken effect. One that is still under way counts as one that was cut short. */
  apply(operation: Operation, world: World, objections?: Objection[]): World[] {
    const result = operation.end?.result;
    if (operation.call.kind === "exit") {
      const exit = result?.status === "exited" ? result : undefined;
      if (!this.rules.definition.onExit) return [world];
      return [...this.exit(operation, world, exit?.cause ?? "close"), ...(exit?.partial ? [world] : [])];
    }
    if (result?.status !== "returned" && result?.status !== "threw") {
      return this.doubt(operation, world, result?.status === "cut" && result.fault ? "restart" : "powerLoss");
    }
    const outcome = outcomeOf(result);
    const worlds: World[] = [];
    for (const branch of this.rules.branches(operation, world.state, outcome)) {
      if (branch.agrees) worlds.push(this.advance(operation, world, branch.state, outcome));
      else objections?.push({ expected: branch.expected, reasons: world.reasons });
    }
    if (result.status === "returned") return worlds;
    if (isListed(result.error, this.settings.refusals)) return [...worlds, world];
    const doubtful = result.fault === "during" || (result.fault === "earlier" && worlds.length === 0);
    return doubtful ? [...worlds, ...this.doubt(operation, world, "restart")] : worlds;
  }

  /** A restart or a power loss may settle doubtful commands the other way. A power loss settles them for good. */
  surface(world: World, event: Shadow["surfacesAt"]): World[] {
    if (world.shadows.length === 0) return [world];
    const former: Shadow = { state: world.state, surfacesAt: "restart", reason: "a failed command went the other way" };
    const surfaced = world.shadows
      .filter((shadow) => event === "powerLoss" || shadow.surfacesAt === "restart")
      .map(({ state, reason }) => ({
        ...because(world, reason),
        state,
        shadows: distinctShadows([...world.shadows, former], state),
      }));
    return [world, ...surfaced].map((next) => (event === "powerLoss" ? { ...next, shadows: [] } : next));
  }

  /** The worlds in which the newest changes were lost, as `prefix` allows. */
  loseSuffix(world: World, cause: ExitCause, at: number): World[] {
    // Which changes came just before each earlier state is not kept, so a later rollback may go to any.
    const older = this.rollback > 0 ? [distinct([...world.earlier, ...world.recent.flat()])] : [];
    return this.revive(world.earlier, cause, at).map((state) => ({
      ...because(world, "later changes were lost"),
      state,
      recent: older,
    }));
  }

  /** The worlds after a file was damaged, which may have cost a few changes. */
  damage(world: World, at: number): World[] {
    const leave = (state: State): readonly State[] => this.revive([state], "corruption", at);
    const rolledBack = world.recent.flatMap((states, age) =>
      this.revive(states, "corruption", at).map((state) => ({
        ...because(world, age === 0 ? "one change was rolled back" : `${age + 1} changes were rolled back`),
        state,
      })),
    );
    return [...this.rewrite(world, leave), ...rolledBack];
  }

  /** Old states as they are once every process is dead. */
  private revive(states: readonly State[], cause: ExitCause, at: number): readonly State[] {
    for (let process = 0; process < this.settings.processes; process++) {
      states = distinct(states.flatMap((state) => this.rules.afterExit({ process, beganAt: at }, state, cause)));
    }
    return states;
  }

  private exit(operation: Operation, world: World, cause: ExitCause): World[] {
    return this.rewrite(world, (state) => this.rules.afterExit(operation, state, cause));
  }

  private rewrite(world: World, leave: (state: State) => readonly State[]): World[] {
    const shadows = world.shadows.flatMap((shadow) => leave(shadow.state).map((state) => ({ ...shadow, state })));
    return leave(world.state).map((state) => ({ ...world, state, shadows: distinctShadows(shadows, state) }));
  }

  /** A command that nobody acknowledged happened wholly or not at all, and `surfacesAt` may still change which. */
  private doubt(operation: Operation, world: World, surfacesAt: Shadow["surfacesAt"]): World[] {
    if (operation.call.kind !== "command") return [world];
    const done = this.rules
      .branches(operation, world.state, UNKNOWN)
      .filter((branch) => branch.agrees)
      .map((branch) => this.advance(operation, world, branch.state, UNKNOWN));
    const shadowsOf = (other: World, reason: string): Shadow[] => [
      { state: other.state, surfacesAt, reason },
      ...other.shadows.map((shadow) => (surfacesAt === "powerLoss" ? { ...shadow, surfacesAt } : shadow)),
    ];
    const shade = (main: World, shadows: Shadow[], reason: string): World => ({
      ...because(main, reason),
      shadows: distinctShadows([...main.shadows, ...shadows], main.state),
    });
    const [did, didNot] = [`${operation.label} happened`, `${operation.label} did not happen`];
    const mayVanish = surfacesAt === "restart" || this.settings.survives.powerLoss !== undefined;
    return [
      shade(world, surfacesAt === "restart" ? done.flatMap((other) => shadowsOf(other, did)) : [], didNot),
      ...done.map((main) => shade(main, mayVanish ? shadowsOf(world, didNot) : [], did)),
    ];
  }

  private advance(operation: Operation, world: World, state: State, outcome: Outcome<unknown>): World {
    const { shadows, earlier, recent, ahead, reasons } = world;
    const next: World = { state, shadows, earlier, recent, ahead, reasons };
    if (shadows.length === 0 && !this.keepsEarlier && this.rollback === 0) return next;
    const changed = !same(state.value, world.state.value);
    const followed: Shadow[] = [];
    for (const { state: shadow, surfacesAt, reason } of shadows) {
      for (const after of this.follow(operation, shadow, outcome, changed))
        followed.push({ state: after, surfacesAt, reason });
    }
    next.shadows = distinctShadows(followed, state);
    if (operation.call.kind !== "command") return next;
    const before = [world.state, ...world.shadows.map((shadow) => shadow.state)];
    if (this.keepsEarlier && (changed || before.length > 1)) next.earlier = [...world.earlier, ...before];
    if (changed) next.recent = [before, ...world.recent].slice(0, this.rollback);
    else if (before.length > 1 && this.rollback > 0) {
      next.recent = [distinct([...before, ...(world.recent[0] ?? [])]), ...world.recent.slice(1)];
    }
    return next;
  }

  /**
   * A shadow goes through the same commands, but their results were worked out in the real state, so they do not bind it.
   * A command that only looked leaves it as it is. One that changed the real state, and could not have run here, ends it.
   */
  private follow(operation: Operation, shadow: State, outcome: Outcome<unknown>, changed: boolean): State[] {
    const { call, process } = operation;
    const unmoved = changed ? [] : [shadow];
    if (call.kind === "command" && !this.rules.allows(call.name, shadow, call.args, process)) return unmoved;
    const statesOf = (branches: Branch[]): State[] => branches.filter(({ agrees }) => agrees).map(({ state }) => state);
    const explained = statesOf(this.rules.branches(operation, shadow, outcome));
    if (explained.length > 0) return explained;
    if (call.kind !== "command") return [shadow];
    if (!changed) return unmoved;
    return statesOf(this.rules.branches(operation, shadow, UNKNOWN).filter(({ expected }) => !("throws" in expected)));
  }
}
