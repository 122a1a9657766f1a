/** Takes a model through the steps of one plan, then through a calm ending in which all must open and agree. */
import type { Ending, Process } from "../machine/process";
import type { Routine } from "../machine/pump";
import { outcomeOf } from "../oracle/effects";
import { hang, objected } from "../oracle/failures";
import { ModelOracle } from "../oracle/model-oracle";
import type { Rules } from "../oracle/rules";
import { describeThrown, isListed, show, showError } from "../oracle/show";
import type { ModelDefinition } from "../spec/definition";
import type { Settings } from "../spec/settings";
import { ensure } from "../types/errors";
import type { Call, ThrownError } from "../types/history";
import type { RunOutcome } from "../types/outcome";
import type { CommandStep, Plan, Step } from "../types/plan";
import { mix } from "../types/random";
import { showDuration } from "./duration";
import { requireSilence } from "./judge";
import type { Judge } from "./judge";
import { Ledger } from "./ledger";
import { Member } from "./member";
import type { Answer, Troupe } from "./member";
import { probeRefusal } from "./refusal-probe";
import { Situations } from "./situations";
import { Stage } from "./stage";
import type { StageOptions } from "./stage";

const FIRST_RETRY_MS = 10;
/** Lives in a row that end before they are of any use, such as by `process.exit` in `open`. */
const MAX_FALSE_STARTS = 50;

export class ModelRun implements Troupe {
  readonly stage: Stage;
  readonly ledger: Ledger;
  readonly definition: ModelDefinition;
  readonly settings: Settings;
  readonly seed: number;
  corrupted = false;
  recovering = false;
  /** Some command began while another was under way. */
  overlapped = false;
  readonly oracle: ModelOracle;
  private readonly members: Member[];
  /** The member whose life each of the spec's processes is or was. */
  private readonly owners = new Map<Process, number>();
  private commands = 0;
  private latest: Answer | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly rules: Rules,
    private readonly judge: Judge,
    options: StageOptions,
  ) {
    ({ definition: this.definition } = rules);
    ({ settings: this.settings } = options);
    this.seed = plan.seed;
    this.oracle = new ModelOracle(rules, this.settings);
    this.members = Array.from({ length: this.settings.processes }, (_, index) => new Member(index, this));
    const { ioError = "durable", powerLoss = "durable" } = this.settings.survives;
    this.stage = new Stage(options, {
      steps: plan.steps,
      listener: {
        harmed: (_process, family) => {
          const guarantee = family === "ioError" ? ioError : this.settings.network.guarantee;
          this.stage.later(() => this.oracle.hear({ kind: "error", guarantee }));
        },
        childStarted: (child) => {
          this.owners.set(
            child.ancestor,
            this.owners.get(child.ancestor) ?? this.members.findIndex(({ process }) => process === child.ancestor),
          );
          this.tableChanged();
        },
        saturated: () => this.oracle.saturated,
        childEnded: (child, ending) => this.childEnded(child, ending),
        powerLoss: () =>
          this.stage.later(() => {
            this.recovering = true;
            this.oracle.hear({ kind: "powerLoss", guarantee: powerLoss, at: this.stage.now });
          }),
      },
      rescue: (activity) => this.members.some((member) => member.rescue(activity)),
    });
    const { sometimes } = this.definition;
    this.stage.situations = sometimes && new Situations(sometimes, judge.consult);
    this.ledger = new Ledger(this.stage, this.oracle);
  }

  *run(): Routine<RunOutcome> {
    yield* this.stage.play(this.play());
    return this.stage.outcome(this.oracle.compared);
  }

  /** A run of other steps from the same start, without a story. */
  another(steps: readonly Step[]): ModelRun {
    return new ModelRun({ ...this.plan, steps }, this.rules, this.judge, { ...this.stage.options, narrate: false });
  }

  *takeSteps(from = 0, to = this.plan.steps.length): Routine {
    // When the faults have left too many states possible, the run is cut short and judged, and not given up on.
    for (let position = from; position < to && !this.oracle.overgrown; position++) {
      const step = this.plan.steps[position] as Step;
      yield* step.op === "command" ? this.command(step, position) : this.take(step, position);
    }
  }

  *allIdle(): Routine {
    yield* this.stage.until(() => this.members.every((member) => member.idle));
  }

  /** Ends every process cleanly. Whichever opens next is observed. */
  *closeAll(): Routine {
    for (const member of this.members) yield* this.bringDown(member);
    if (this.stage.killChildren()) yield* this.stage.until(() => true);
    this.recovering = true;
  }

  /** Without faults, all must open and agree. */
  *finish(): Routine {
    yield* this.allIdle();
    this.stage.injector.freeDisk();
    const living = this.members.filter((member) => member.phase === "up");
    for (const member of living) yield* this.inspect(member);
    const unseen = this.members.find((member) => member.phase === "down" && member.lives > 0) ?? this.members[0];
    if (unseen && (living.length === 0 || this.recovering)) yield* this.inspect(unseen);
  }

  /** Calls a command that is not in the plan. Gives its refusal, if it is refused. A `silent` one is left out of the story. */
  *attempt(step: CommandStep, silent = false): Routine<"accepted" | "not run" | ThrownError> {
    const { narrator } = this.stage;
    const told = narrator?.length ?? 0;
    this.latest = undefined;
    yield* this.command(step, undefined);
    yield* this.allIdle();
    const answer = this.latest as Answer | undefined;
    if (answer?.status !== "threw") return answer ? "accepted" : "not run";
    if (!isListed(answer.error, this.settings.refusals)) return "accepted";
    if (silent) narrator?.forgetSince(told);
    return answer.error;
  }

  tableChanged(): void {
    const { invariant } = this.definition;
    if (!invariant) return;
    const processes = this.stage.machine.processes.map(({ pid, ppid, argv }) => ({ pid, ppid, argv: [...argv] }));
    this.stage.later(() => {
      const answer = this.judge.consult("invariant", () => invariant({ processes }));
      if ("value" in answer) return requireSilence("invariant", answer.value);
      this.stage.stop(
        objected("invariant", "the invariant does not hold", describeThrown(answer.thrown), show(processes)),
      );
    });
  }

  ended(call: Call, result: Answer): void {
    const { situations, injector } = this.stage;
    if (call.kind === "command") this.latest = result;
    if (!situations || situations.allOccurred) return;
    const [command, args] = call.kind === "command" ? [call.name, call.args] : ["observe", {}];
    situations.look(
      this.oracle.possibleStates().map((state) => state.value),
      { command, args, outcome: outcomeOf(result), faults: injector.fired },
    );
  }

  /** A child may have held any part of the state, or none. So its end may count as its member's, or not. */
  private childEnded(child: Process, ending: Ending): void {
    this.tableChanged();
    const { cause } = ending;
    // A child that exits with success has had its chance to save, so no weaker promise applies.
    const clean =
      cause === "drained" ||
      (cause === "exit" && ending.status === 0) ||
      this.stage.exits.stoppedOnError(child, ending);
    const guarantee = clean || cause === "powerLoss" ? "durable" : (this.settings.survives.kill ?? "durable");
    this.stage.later(() => {
      this.recovering ||= cause === "kill";
      for (const member of this.members) member.observed &&= cause !== "kill";
      const exit = this.ledger.beginExit(this.owners.get(child.ancestor) ?? 0);
      this.ledger.exit(exit, {
        status: "exited",
        cause: cause === "drained" ? "close" : cause === "powerLoss" ? cause : "kill",
        guarantee,
        partial: true,
      });
    });
  }

  private *play(): Routine {
    yield* this.takeSteps();
    yield* this.finish();
    if (!this.oracle.overgrown) yield* probeRefusal(this);
    this.ledger.closeAll();
  }

  private *take(step: Exclude<Step, CommandStep>, position: number): Routine {
    const { stage } = this;
    if (step.op === "corrupt") return yield* this.corrupt(step, position);
    if (step.op === "jump") {
      yield* stage.until(() => true);
      stage.injector.jump(step.ms);
      return stage.record(position, step);
    }
    const member = this.member(step.process);
    if (step.op === "wait") return yield* this.wait(member, step.ms, position);
    yield* this.quiet(member);
    if (step.op === "close" && member.phase === "up") member.close(position);
    if (step.op !== "open" || member.phase !== "down") return;
    const observe = this.recovering || (member.lives > 0 && !step.unobserved);
    member.open({ position, reusePid: step.reusePid, observe });
  }

  private *command(step: CommandStep, position: number | undefined): Routine {
    const { stage } = this;
    const member = this.member(step.process);
    const number = position === undefined ? undefined : ++this.commands;
    for (let eager = step.eager; ; eager = true) {
      yield* stage.until(() => member.phase === "down" || member.canTake(step.client), eager);
      // A crash that was left over from the step before strikes here, and then the process must be opened again.
      if (stage.injector.closeFinished(member.process)) continue;
      if (member.phase === "up" && !member.wantsRestart) break;
      if (!(yield* this.bringUp(member, false))) return;
    }
    const { when, pick } = this.rules.command(step.name);
    let picked: unknown;
    if (when || pick) {
      const states = this.oracle.possibleStates();
      const state = states[mix(this.seed) % states.length];
      if (!state || !states.every((each) => this.rules.allows(step.name, each, step.args, step.process)))
        return stage.skip(position ?? -1);
      picked = this.rules.pick(step.name, state, step.args);
    }
    this.overlapped ||= this.members.some((each) => each.hasCommand);
    member.command(step, position, number, picked);
  }

  private *wait(member: Member, ms: number, position: number): Routine {
    const { stage } = this;
    yield* stage.until(() => true);
    const began = stage.now;
    const activity = stage.begin(
      () => `wait ${showDuration(ms)}`,
      member.phase === "down" ? undefined : member.process,
      { position },
    );
    yield* stage.pass(ms);
    for (const each of this.members) each.observed = false;
    stage.end(activity, "returned", () =>
      stage.now - began < ms - 1 ? `cut to ${showDuration(stage.now - began)}` : "",
    );
    stage.injector.returned(activity);
  }

  private *corrupt(step: Step & { op: "corrupt" }, position: number): Routine {
    if (this.corrupted) return;
    yield* this.closeAll();
    const damage = this.stage.injector.corrupt(step);
    if (!damage) return;
    this.corrupted = true;
    this.oracle.hear({ kind: "corruption", at: this.stage.now });
    this.stage.record(position, damage.step, damage.files);
  }

  /** Waits until the member has nothing under way, and no fault is left over from its last step. */
  private *quiet(member: Member): Routine {
    do yield* this.stage.until(() => member.idle);
    while (this.stage.injector.closeFinished(member.process));
  }

  private *bringDown(member: Member): Routine {
    yield* this.quiet(member);
    if (member.phase !== "up") return;
    member.close();
    yield* this.quiet(member);
  }

  /**
   * Opens the member, or restarts it, without faults. A refusal is retried as time passes. While another process lives it
   * may rightly last for ever, so then this gives up, or if it must `insist`, closes the others.
   */
  private *bringUp(member: Member, insist: boolean): Routine<boolean> {
    const { stage } = this;
    const patience = this.patience("open", member);
    for (let falseStarts = 0; falseStarts < MAX_FALSE_STARTS;) {
      if (member.wantsRestart) {
        yield* this.bringDown(member);
        if (stage.killChildren((child) => !child.ancestor.alive && stage.attribution.isFaulted(child)))
          yield* this.quiet(member);
      }
      if (member.phase === "up") return true;
      if (stage.attribution.isFaulted(member.process) || stage.attribution.hasFaultedPeer(member.process))
        stage.injector.freeDisk();
      const others = this.members.filter((other) => other.phase !== "down");
      member.open({ observe: this.recovering || member.lives > 0 });
      yield* this.quiet(member);
      if (member.phase !== "down" || !member.refusal) falseStarts += 1;
      else if (others.length === 0) yield* patience();
      else if (!insist) return false;
      else for (const other of others) yield* this.bringDown(other);
    }
    return this.stage.stop(hang("the process never stays up", `it ended by itself ${MAX_FALSE_STARTS} times in a row`));
  }

  /** Makes sure that the member's view of the final state has been judged. */
  private *inspect(member: Member): Routine {
    const patience = this.patience("observe", member);
    for (let attempts = 0; !member.observed || member.phase === "down";) {
      if (!member.refusal && ++attempts > MAX_FALSE_STARTS)
        this.stage.stop(hang("observe never finishes", "it fails, or its process ends, each time"));
      yield* this.bringUp(member, true);
      if (!member.observed) member.observe();
      yield* this.quiet(member);
      // Another member's server may be the one that keeps failing.
      if (!member.refusal && !(member.wantsRestart && attempts > 1)) continue;
      const others = this.members.filter((other) => other !== member && other.phase !== "down");
      for (const other of others) yield* this.bringDown(other);
      if (others.length === 0 && member.refusal) yield* patience();
    }
  }

  /** Each call waits twice as long as the last, until the time for recovery is used up. */
  private patience(who: string, member: Member): () => Routine {
    const { stage, settings } = this;
    let waitedMs = 0;
    return function* () {
      const leftMs = settings.recoverWithinMs + stage.owedMs - waitedMs;
      if (leftMs <= 0) {
        const refusal = member.refusal ? showError(member.refusal) : "a refusal";
        const failure = hang(
          `${who} is refused for ever`,
          `still ${refusal} after ${showDuration(waitedMs)} of simulated time`,
          [],
          member.refusal?.stack,
        );
        stage.stop(failure);
      }
      const ms = Math.min(leftMs, Math.max(FIRST_RETRY_MS, waitedMs));
      waitedMs += ms;
      yield* stage.pass(ms, true);
    };
  }

  private member(index: number): Member {
    const member = this.members[index];
    ensure(member, `the plan's process ${index} exists`);
    return member;
  }
}
