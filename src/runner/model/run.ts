/** Takes a model through the steps of one plan, then through a fault-free ending in which all must open and agree. */
import type { Ending, Process } from "../../sim/process";
import type { Routine } from "../../sim/pump";
import { outcomeOf } from "../../oracle/effects";
import { hang, objected } from "../../oracle/failures";
import { ModelOracle } from "../../oracle/model-oracle";
import type { Rules } from "../../oracle/rules";
import { describeThrown, isListed, show, showError } from "../../oracle/show";
import type { ModelDefinition } from "../../spec/definition";
import type { Settings } from "../../types/settings";
import { ensure } from "../../types/errors";
import type { Call, ThrownError } from "../../types/history";
import type { RunOutcome } from "../../types/outcome";
import type { CommandStep, Plan, SpecStep, Step } from "../../types/plan";
import { mix } from "../../types/random";
import { showDuration } from "../../types/duration";
import { requireSilence } from "../judge";
import type { Judge } from "../judge";
import { History } from "../../oracle/history";
import { ProcessDriver } from "./process-driver";
import type { Answer, RunContext } from "./process-driver";
import { probeRefusal } from "./refusal-probe";
import { Situations } from "../situations";
import { Driver } from "../driver";
import type { Activity } from "../activity";
import type { Client, RunConfig } from "../driver";

const FIRST_RETRY_MS = 10;
/** Lives in a row that end before they are of any use, such as by `process.exit` in `open`. */
const MAX_FALSE_STARTS = 50;

export class ModelRun implements RunContext, Client {
  readonly driver: Driver;
  readonly history: History;
  readonly definition: ModelDefinition;
  readonly settings: Settings;
  readonly seed: number;
  recovering = false;
  /** Some command began while another was under way. */
  overlapped = false;
  readonly oracle: ModelOracle;
  private readonly processDrivers: ProcessDriver[];
  /** The index in the plan that each of the spec's processes has or had. */
  private readonly owners = new Map<Process, number>();
  private commands = 0;
  private latest: Answer | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly rules: Rules,
    private readonly judge: Judge,
    options: RunConfig,
  ) {
    ({ definition: this.definition } = rules);
    ({ settings: this.settings } = options);
    this.seed = plan.seed;
    this.oracle = new ModelOracle(rules, this.settings);
    this.processDrivers = Array.from({ length: this.settings.processes }, (_, index) => new ProcessDriver(index, this));
    const driver = (this.driver = new Driver(options, plan.steps, this));
    const { sim, verdict, loop } = driver;
    const { sometimes } = this.definition;
    driver.situations = sometimes && new Situations(sometimes, judge.consult);
    this.history = new History(sim, verdict, this.oracle, this.settings, loop.later);
    sim.events.listen({
      started: (process) => process.parent && this.childStarted(process),
      ended: (process, ending) => process.parent && this.childEnded(process, ending),
      fault: ({ effect }) => effect === "powerLoss" && loop.later(() => (this.recovering = true)),
    });
  }

  *run(): Routine<RunOutcome> {
    yield* this.driver.run(this.play());
    return this.driver.outcome(this.oracle.compared);
  }

  /** A run of other steps from the same start, without a story. */
  another(steps: readonly Step[]): ModelRun {
    return new ModelRun({ ...this.plan, steps }, this.rules, this.judge, { ...this.driver.config, narrate: false });
  }

  *take(step: SpecStep, position: number): Routine {
    if (step.op === "command") return yield* this.command(step, position);
    const processDriver = this.processDriver(step.process);
    if (step.op === "wait") return yield* this.wait(processDriver, step.ms, position);
    yield* this.quiet(processDriver);
    if (step.op === "close" && processDriver.phase === "up") processDriver.close(position);
    if (step.op !== "open" || processDriver.phase !== "down") return;
    const observe = this.recovering || (processDriver.lives > 0 && !step.unobserved);
    processDriver.open({ position, reusePid: step.reusePid, observe });
  }

  /** When the faults have left too many states possible, the run is cut short and judged, and not given up on. */
  done(): boolean {
    return this.oracle.tooIndeterminate;
  }

  saturated(): boolean {
    return this.oracle.saturated;
  }

  rescue(activity: Activity): boolean {
    return this.processDrivers.some((processDriver) => processDriver.rescue(activity));
  }

  *allIdle(): Routine {
    yield* this.driver.loop.until(() => this.processDrivers.every((processDriver) => processDriver.idle));
  }

  /** Ends every process cleanly. Whichever opens next is observed. */
  *stopAll(): Routine {
    for (const processDriver of this.processDrivers) yield* this.bringDown(processDriver);
    if (this.driver.killChildren()) yield* this.driver.loop.settle();
    this.recovering = true;
  }

  /** Without faults, all must open and agree. */
  *finish(): Routine {
    yield* this.allIdle();
    this.driver.injector.endLastingFault();
    const living = this.processDrivers.filter((processDriver) => processDriver.phase === "up");
    for (const processDriver of living) yield* this.inspect(processDriver);
    const unseen =
      this.processDrivers.find((processDriver) => processDriver.phase === "down" && processDriver.lives > 0) ??
      this.processDrivers[0];
    if (unseen && (living.length === 0 || this.recovering)) yield* this.inspect(unseen);
  }

  /** Calls a command that is not in the plan. Gives its refusal, if it is refused. A `silent` one is left out of the story. */
  *attempt(step: CommandStep, silent = false): Routine<"accepted" | "not run" | ThrownError> {
    const { narrator } = this.driver;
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
    const processes = this.driver.sim.processes.map(({ pid, ppid, argv }) => ({ pid, ppid, argv: [...argv] }));
    this.driver.loop.later(() => {
      const answer = this.judge.consult("invariant", () => invariant({ processes }));
      if ("value" in answer) return requireSilence("invariant", answer.value);
      this.driver.verdict.stop(
        objected("invariant", "the invariant does not hold", describeThrown(answer.thrown), show(processes)),
      );
    });
  }

  ended(call: Call, result: Answer): void {
    const { situations, recorder } = this.driver;
    if (call.kind === "command") this.latest = result;
    if (!situations || situations.allOccurred) return;
    const [command, args] = call.kind === "command" ? [call.name, call.args] : ["observe", {}];
    situations.look(
      this.oracle.possibleStates().map((state) => state.value),
      { command, args, outcome: outcomeOf(result), faults: recorder.fired },
    );
  }

  private childStarted({ ancestor }: Process): void {
    if (!this.owners.has(ancestor))
      this.owners.set(
        ancestor,
        this.processDrivers.findIndex(({ process }) => process === ancestor),
      );
    this.tableChanged();
  }

  /** A child may have held any part of the state, or none. So its end may count as its ancestor's, or not. */
  private childEnded(child: Process, ending: Ending): void {
    this.tableChanged();
    const { cause } = ending;
    // A child that exits with success has had its chance to save, so no weaker promise applies.
    const clean =
      cause === "drained" ||
      (cause === "exit" && ending.status === 0) ||
      this.driver.verdict.exits.stoppedOnError(child, ending);
    const guarantee = clean || cause === "powerLoss" ? "durable" : (this.settings.guarantees.kill ?? "durable");
    this.driver.loop.later(() => {
      this.recovering ||= cause === "kill";
      for (const processDriver of this.processDrivers) processDriver.observed &&= cause !== "kill";
      const exit = this.history.beginExit(this.owners.get(child.ancestor) ?? 0);
      this.history.exit(exit, {
        status: "exited",
        cause: cause === "drained" ? "close" : cause === "powerLoss" ? cause : "kill",
        guarantee,
        partial: true,
      });
    });
  }

  private *play(): Routine {
    yield* this.driver.takeSteps();
    yield* this.finish();
    if (!this.oracle.tooIndeterminate) yield* probeRefusal(this);
    this.history.closeAll();
  }

  private *command(step: CommandStep, position: number | undefined): Routine {
    const { driver } = this;
    const processDriver = this.processDriver(step.process);
    const number = position === undefined ? undefined : ++this.commands;
    for (let eager = step.eager; ; eager = true) {
      yield* driver.loop.until(() => processDriver.phase === "down" || processDriver.canTake(step.client), eager);
      // A crash that was left over from the step before strikes here, and then the process must be opened again.
      if (driver.injector.closeFinished(processDriver.process)) continue;
      if (processDriver.phase === "up" && !processDriver.wantsRestart) break;
      if (!(yield* this.bringUp(processDriver, false))) return;
    }
    const { when, pick } = this.rules.command(step.name);
    let picked: unknown;
    if (when || pick) {
      const states = this.oracle.possibleStates();
      const state = states[mix(this.seed) % states.length];
      if (!state || !states.every((each) => this.rules.allows(step.name, each, step.args, step.process))) {
        const record = driver.records[position ?? -1];
        if (record) record.status = "skipped";
        return;
      }
      picked = this.rules.pick(step.name, state, step.args);
    }
    this.overlapped ||= this.processDrivers.some((each) => each.hasCommand);
    processDriver.command(step, position, number, picked);
  }

  private *wait(processDriver: ProcessDriver, ms: number, position: number): Routine {
    const { driver } = this;
    yield* driver.loop.settle();
    const began = driver.sim.clock.trueMs;
    const activity = driver.begin(
      () => `wait ${showDuration(ms)}`,
      processDriver.phase === "down" ? undefined : processDriver.process,
      { position },
    );
    yield* driver.loop.pass(ms);
    for (const each of this.processDrivers) each.observed = false;
    driver.end(activity, "returned", () =>
      driver.sim.clock.trueMs - began < ms - 1 ? `cut to ${showDuration(driver.sim.clock.trueMs - began)}` : "",
    );
    driver.injector.returned(activity);
  }

  /** Waits until the process has nothing under way, and no fault is left over from its last step. */
  private *quiet(processDriver: ProcessDriver): Routine {
    do yield* this.driver.loop.until(() => processDriver.idle);
    while (this.driver.injector.closeFinished(processDriver.process));
  }

  private *bringDown(processDriver: ProcessDriver): Routine {
    yield* this.quiet(processDriver);
    if (processDriver.phase !== "up") return;
    processDriver.close();
    yield* this.quiet(processDriver);
  }

  /**
   * Opens the process, or restarts it, without faults. A refusal is retried as time passes. While another process lives it
   * may rightly last for ever, so then this gives up, or if it must `insist`, closes the others.
   */
  private *bringUp(processDriver: ProcessDriver, insist: boolean): Routine<boolean> {
    const { driver } = this;
    const patience = this.patience("open", processDriver);
    for (let falseStarts = 0; falseStarts < MAX_FALSE_STARTS;) {
      if (processDriver.wantsRestart) {
        yield* this.bringDown(processDriver);
        if (driver.killChildren((child) => !child.ancestor.alive && driver.verdict.attribution.isFaulted(child)))
          yield* this.quiet(processDriver);
      }
      if (processDriver.phase === "up") return true;
      if (
        driver.verdict.attribution.isFaulted(processDriver.process) ||
        driver.verdict.attribution.hasFaultedPeer(processDriver.process)
      )
        driver.injector.endLastingFault();
      const others = this.processDrivers.filter((other) => other.phase !== "down");
      processDriver.open({ observe: this.recovering || processDriver.lives > 0 });
      yield* this.quiet(processDriver);
      if (processDriver.phase !== "down" || !processDriver.refusal) falseStarts += 1;
      else if (others.length === 0) yield* patience();
      else if (!insist) return false;
      else for (const other of others) yield* this.bringDown(other);
    }
    return this.driver.verdict.stop(
      hang("the process never stays up", `it ended by itself ${MAX_FALSE_STARTS} times in a row`),
    );
  }

  /** Makes sure that the process's view of the final state has been judged. */
  private *inspect(processDriver: ProcessDriver): Routine {
    const patience = this.patience("observe", processDriver);
    for (let attempts = 0; !processDriver.observed || processDriver.phase === "down";) {
      if (!processDriver.refusal && ++attempts > MAX_FALSE_STARTS)
        this.driver.verdict.stop(hang("observe never finishes", "it fails, or its process ends, each time"));
      yield* this.bringUp(processDriver, true);
      if (!processDriver.observed) processDriver.observe();
      yield* this.quiet(processDriver);
      // Another process's server may be the one that keeps failing.
      if (!processDriver.refusal && !(processDriver.wantsRestart && attempts > 1)) continue;
      const others = this.processDrivers.filter((other) => other !== processDriver && other.phase !== "down");
      for (const other of others) yield* this.bringDown(other);
      if (others.length === 0 && processDriver.refusal) yield* patience();
    }
  }

  /** Each call waits twice as long as the last, until the time for recovery is used up. */
  private patience(who: string, processDriver: ProcessDriver): () => Routine {
    const { driver } = this;
    let waitedMs = 0;
    return function* () {
      const leftMs = driver.loop.recoveryLimitMs - waitedMs;
      if (leftMs <= 0) {
        const refusal = processDriver.refusal ? showError(processDriver.refusal) : "a refusal";
        const failure = hang(
          `${who} is refused for ever`,
          `still ${refusal} after ${showDuration(waitedMs)} of simulated time`,
          [],
          processDriver.refusal?.stack,
        );
        driver.verdict.stop(failure);
      }
      const ms = Math.min(leftMs, Math.max(FIRST_RETRY_MS, waitedMs));
      waitedMs += ms;
      yield* driver.loop.pass(ms, true);
    };
  }

  private processDriver(index: number): ProcessDriver {
    const processDriver = this.processDrivers[index];
    ensure(processDriver, `the plan's process ${index} exists`);
    return processDriver;
  }
}
