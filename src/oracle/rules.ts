/** Asks the user's model what one operation may do to one state. */
import type { ModelContext, Outcome } from "../spec/api";
import type { CommandDefinition, ModelDefinition } from "../spec/definition";
import { BeyondLimits, UsageError, ensure } from "../types/errors";
import type { ExitCause, Operation, ThrownError } from "../types/history";
import { DATA_DIR } from "../types/machine";
import { keyOf, same } from "./compare";
import { NotPlainData, copyPlain, expectation, snapshot } from "./copy";
import { Odometer } from "./odometer";
import { describeThrown, show, showError } from "./show";

const MAX_CHOICE_BRANCHES = 10_000;

/** A model state that is never changed again. */
export class State {
  private cachedKey: string | undefined;

  constructor(readonly value: unknown) {}

  get key(): string {
    return (this.cachedKey ??= keyOf(this.value));
  }

  /** Its key, if that costs nothing. */
  get identity(): string | State {
    return this.cachedKey ?? this;
  }
}

/** Calls the judging half of a spec. `what` names the function; misuse of it becomes a `UsageError`. */
export type Consult = <T>(what: string, ask: () => T) => { value: T } | { thrown: unknown };

export type Expectation = { returns: unknown } | { throws: ThrownError } | { rejects: ThrownError | undefined };

export interface Branch {
  state: State;
  /** Whether the model explains the outcome. */
  agrees: boolean;
  expected: Expectation;
}

const sameError = (expected: ThrownError, actual: ThrownError): boolean =>
  expected.code === undefined ? expected.name === actual.name : expected.code === actual.code;

export class Rules {
  private readonly judgeNames = new Map<string, string>();

  constructor(
    readonly definition: ModelDefinition,
    private readonly consult: Consult,
  ) {}

  initial(): State {
    return new State(this.copyState(this.insist("initial", () => this.definition.initial())));
  }

  /** Whether the command's `when` holds. */
  allows(name: string, state: State, args: CommandArgs, process: number): boolean {
    const { when } = this.command(name);
    if (!when) return true;
    const context = { dir: DATA_DIR, process };
    return Boolean(
      this.insist(`commands.${name}.when`, () => when(this.copyState(state.value), copyPlain(args), context)),
    );
  }

  pick(name: string, state: State, args: CommandArgs): unknown {
    const { pick } = this.command(name);
    return (
      pick && snapshot(this.insist(`commands.${name}.pick`, () => pick(this.copyState(state.value), copyPlain(args))))
    );
  }

  /** Every way in which a command or `observe` may go in `state`. */
  branches(operation: Operation, state: State, outcome: Outcome<unknown>): Branch[] {
    const { call } = operation;
    if (call.kind === "command") {
      const { model, accept } = this.command(call.name);
      const what = this.nameOfJudge(call.name);
      return this.explore(operation, state, (next, { dir, process, time, choose }) => {
        const args = copyPlain(call.args);
        const context = { dir, process, time, choose, picked: snapshot(call.picked) };
        if (model) return this.predict(what, next, outcome, () => model(next.value, args, context));
        return this.judge(what, next, outcome, (copy) => accept?.(next.value, args, copy, context));
      });
    }
    const { observe } = this.definition;
    ensure(observe, "only a model with observe is observed");
    return this.explore(operation, state, (next, context) =>
      observe.model
        ? this.predict("observe.model", state, outcome, () => observe.model(next.value, context))
        : this.judge(
            "observe.accept",
            next,
            outcome,
            (copy) => copy.status === "returned" && observe.accept(next.value, copy.value, context),
          ),
    );
  }

  /** The states that `onExit` may leave. */
  afterExit(operation: Pick<Operation, "process" | "beganAt" | "end">, state: State, cause: ExitCause): State[] {
    const { onExit } = this.definition;
    if (!onExit) return [state];
    return this.explore(operation, state, (next, { dir, process, time, choose }) => {
      this.insist("onExit", () => onExit(next.value, { dir, process, time, choose, cause }));
      return next;
    });
  }

  command(name: string): CommandDefinition {
    const command = this.definition.commands[name];
    ensure(command, `the model has the command "${name}"`);
    return command;
  }

  private nameOfJudge(command: string): string {
    let name = this.judgeNames.get(command);
    if (name === undefined)
      this.judgeNames.set(command, (name = `commands.${command}.${this.command(command).model ? "model" : "accept"}`));
    return name;
  }

  /** `apply` may change the copy of `state` that it gets. */
  private explore<T>(
    { process, beganAt, end }: Pick<Operation, "process" | "beganAt" | "end">,
    state: State,
    apply: (next: State, context: ModelContext) => T,
  ): T[] {
    let odometer: Odometer | undefined;
    let impossible = false;
    const choose = <Option>(options: readonly Option[]): Option => {
      impossible ||= options.length === 0;
      return options[(odometer ??= new Odometer()).choose(options.length)] as Option;
    };
    const branches: T[] = [];
    do {
      if (branches.length === MAX_CHOICE_BRANCHES) {
        throw new BeyondLimits(
          `the model's calls of choose() give more than ${MAX_CHOICE_BRANCHES} combinations in one command`,
          "Give choose() fewer options, or judge the result with accept.",
        );
      }
      const time = { earliest: beganAt, latest: end?.at ?? beganAt };
      branches.push(apply(new State(this.copyState(state.value)), { dir: DATA_DIR, process, time, choose }));
      if (impossible) throw new UsageError("the model called choose() with no options", "Give it at least one.");
    } while (odometer?.advance());
    return branches;
  }

  private predict(what: string, state: State, outcome: Outcome<unknown>, model: () => unknown): Branch {
    const answer = this.consult(what, () => this.expected(what, this.synchronous(what, model())));
    const unknown = outcome.status === "unknown";
    if ("value" in answer) {
      const agrees = unknown || (outcome.status === "returned" && same(answer.value, outcome.value));
      return { state, agrees, expected: { returns: answer.value } };
    }
    const throws = describeThrown(answer.thrown);
    return {
      state,
      agrees: unknown || (outcome.status === "threw" && sameError(throws, outcome.error)),
      expected: { throws },
    };
  }

  private judge(
    what: string,
    state: State,
    outcome: Outcome<unknown>,
    accept: (copy: Outcome<unknown>) => unknown,
  ): Branch {
    const answer = this.consult(what, () => accept(snapshot(outcome) as Outcome<unknown>));
    if ("value" in answer) {
      if (typeof answer.value === "boolean") return { state, agrees: answer.value, expected: { rejects: undefined } };
      throw new UsageError(`${what} returned ${show(answer.value)}`, "Return true or false, without a promise.");
    }
    const error = describeThrown(answer.thrown);
    if (outcome.status !== "unknown") return { state, agrees: false, expected: { rejects: error } };
    throw new UsageError(
      `${what} threw ${showError(error)}, given a call whose result a fault had hidden`,
      'Handle outcome.status === "unknown": change the state as the call would have, and return true.',
    );
  }

  /** For functions that have no reason to throw. */
  private insist(what: string, ask: () => unknown): unknown {
    const answer = this.consult(what, () => this.synchronous(what, ask()));
    if ("value" in answer) return answer.value;
    throw new UsageError(
      `${what} threw ${showError(describeThrown(answer.thrown))}`,
      "Mend it so that it never throws.",
    );
  }

  private synchronous(what: string, value: unknown): unknown {
    if (!(value instanceof Promise)) return value;
    value.catch(() => undefined);
    throw new UsageError(`${what} returned a promise`, "The judging half of a spec is synchronous: remove async.");
  }

  private expected(what: string, value: unknown): unknown {
    try {
      return expectation(value);
    } catch (error) {
      if (!(error instanceof NotPlainData)) throw error;
      throw new UsageError(
        `${what} returned ${error.found}, which has no public field to compare`,
        "Turn it into plain data, in run and in model.",
      );
    }
  }

  private copyState(value: unknown): unknown {
    try {
      return copyPlain(value);
    } catch (error) {
      if (!(error instanceof NotPlainData)) throw error;
      throw new UsageError(
        `the model's state holds ${error.found}`,
        "Keep it to plain data: objects, arrays, Map, Set, Date, bytes and primitives.",
      );
    }
  }
}

type CommandArgs = Readonly<Record<string, unknown>>;
