import type { Guarantee } from "../../spec/api";
import type { CommandDefinition, ModelDefinition } from "../../spec/definition";
import { settingsOf } from "../../spec/settings";
import type { ExitCause, Operation, Result } from "../../types/history";
import { ModelOracle } from "../model-oracle";
import { Rules } from "../rules";
import type { Consult } from "../rules";

type Judging = Partial<Omit<CommandDefinition, "run" | "model" | "accept">> & {
  model?: (state: any, args: any, context: any) => unknown;
  accept?: (state: any, args: any, outcome: any, context: any) => unknown;
};

/** The judging half of a model. */
export type Model = Partial<Pick<ModelDefinition, "survives" | "refusals" | "processes">> & {
  initial: () => unknown;
  commands: Record<string, Judging>;
  observe?: { model: (state: any) => unknown } | { accept: (state: any, view: any) => boolean };
  onExit?: (state: any, context: any) => void;
};

const consult: Consult = (_what, ask) => {
  try {
    return { value: ask() };
  } catch (thrown) {
    return { thrown };
  }
};

export const returned = (value?: unknown): Result => ({ status: "returned", value });
export const threw = (code: string, fault?: "during" | "earlier"): Result => ({
  status: "threw",
  error: { name: "Error", message: code, code },
  fault,
});
export const CUT: Result = { status: "cut" };
export const FAILED = threw("EIO", "during");
export const coded = (code: string) => Object.assign(new Error(code), { code });

/** Tells an oracle a history, as the runner would. Each event takes one millisecond. */
export class Recorder {
  readonly oracle: ModelOracle;
  private readonly definition: ModelDefinition;
  private now = 0;

  constructor(model: Model) {
    this.definition = { kind: "model", ...model } as unknown as ModelDefinition;
    this.oracle = new ModelOracle(new Rules(this.definition, consult), settingsOf(this.definition));
  }

  get failure() {
    return this.oracle.failure;
  }

  get states() {
    return this.oracle.possibleStates().map((state) => state.value);
  }

  /** `name` is that of a command, or "observe" or "exit". */
  begin(name: string, args = {}, process = 0): Operation {
    const call =
      name === "observe" || name === "exit"
        ? ({ kind: name } as const)
        : ({ kind: "command", name, args, picked: undefined } as const);
    return this.oracle.begin({ call, process, label: name, beganAt: ++this.now });
  }

  end(operation: Operation, result: Result) {
    this.oracle.end(operation, ++this.now, result);
    return this;
  }

  run(name: string, args = {}, result = returned(), process = 0) {
    if (result.status === "threw" && result.fault === "during")
      this.oracle.hear({ kind: "error", guarantee: this.promised("ioError") });
    return this.end(this.begin(name, args, process), result);
  }

  observe(view: unknown) {
    return this.run("observe", {}, returned(view));
  }

  exit(cause: ExitCause, process = 0) {
    const guarantee = cause === "kill" ? this.promised("kill") : "durable";
    return this.run("exit", {}, { status: "exited", cause, guarantee }, process);
  }

  powerLoss() {
    for (let process = 0; process < (this.definition.processes ?? 1); process++) this.exit("powerLoss", process);
    this.oracle.hear({ kind: "powerLoss", guarantee: this.promised("powerLoss"), at: ++this.now });
    return this;
  }

  corrupt() {
    this.exit("close").oracle.hear({ kind: "corruption", at: ++this.now });
    return this;
  }

  private promised(family: "kill" | "powerLoss" | "ioError"): Guarantee {
    return this.definition.survives?.[family] ?? "durable";
  }
}
