// What the CLI must reply. Its machines are the kernel spec's BigInt interpreter.
import { createHash } from "node:crypto";
import { type Fault, boot, copyOf, run, step, type Options, type Plain } from "../kernel/interpreter";

export const MAX_STEPS = 30;

export interface State {
  /** An engine's number is its place here, from 1. A destroyed one leaves a gap. */
  engines: ({ machine: Plain; missions: number } | undefined)[];
}

export const idOf = (number: number): string => `engine_${`00${number}`.slice(-3)}`;
export const refused = (error_code: string, kind?: string): object => ({ status: "error", error_code, kind });
const success = (command: string, result: object): object => ({ status: "success", command, result });

interface Design extends Options {
  program: unknown[];
  mem: number[];
  max_trace_words: number | undefined;
}

export function createEngine(state: State, { program, mem, max_trace_words, ...switches }: Design): object {
  const options = { ...switches, maxTraceWords: max_trace_words };
  const number = state.engines.push({ machine: boot(program, mem, options), missions: 0 });
  return success("create_engine", { engine_id: idOf(number) });
}

const progressOf = ({ status, pc, program, cycles }: Plain) => ({
  status,
  pc: Math.min(Number(pc), program.length),
  cycles,
});

function describe(machine: Plain) {
  const { memory, scratch, trace } = machine;
  const used = Math.max(0, ...[...scratch].map(([address, word]) => (word === 0n ? 0 : Number(address) + 1)));
  const state = {
    ...progressOf(machine),
    mem: memory.map(Number),
    scratch: Array.from({ length: used }, (_, address) => Number(scratch.get(BigInt(address)) ?? 0)),
    trace: trace.map(Number),
  };
  return {
    ...state,
    state_hash: createHash("sha256")
      .update(JSON.stringify(Object.values(state)))
      .digest("hex"),
  };
}

export function onEngine(state: State, command: string, number: number, steps?: number): object {
  const engine = state.engines[number - 1];
  if (engine === undefined) return refused("ENGINE_NOT_FOUND");
  const reply = (result: object): object => success(command, { engine_id: idOf(number), ...result });
  if (command === "destroy_engine") {
    state.engines[number - 1] = undefined;
    return reply({});
  }
  if (command === "run_mission") {
    if (steps !== undefined && (steps < 0 || steps > MAX_STEPS)) return refused("INVALID_PARAMETER", "bad_option");
    const copy = copyOf(engine.machine);
    try {
      if (steps === undefined) run(copy, MAX_STEPS);
      else step(copy, steps);
    } catch (error) {
      return refused("INVALID_PARAMETER", (error as Fault).code);
    }
    Object.assign(engine, { machine: copy, missions: engine.missions + 1 });
    return reply(progressOf(copy));
  }
  const view = describe(engine.machine);
  if (command === "get_state") return reply(view);
  const { cycles, mem, trace, state_hash } = view;
  const sizes = { bundles: engine.machine.program.length, memory_words: mem.length, trace_words: trace.length };
  return reply({ missions: engine.missions, cycles, ...sizes, state_hash });
}
