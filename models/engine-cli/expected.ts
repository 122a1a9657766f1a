// What the CLI must reply. Its machines are the kernel spec's BigInt interpreter.
import { createHash } from "node:crypto";
import { type Fault, boot, copyOf, run, step, type Options, type Plain } from "../kernel/interpreter";

export const MAX_STEPS = 30;
export const MAX_LINE_BYTES = 4000;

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

function describe({ status, pc, program, cycles, memory, scratch, trace }: Plain) {
  const used = Math.max(0, ...[...scratch].map(([address, word]) => (word === 0n ? 0 : Number(address) + 1)));
  const state = {
    status,
    pc: Math.min(Number(pc), program.length),
    cycles,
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
    const trial = copyOf(engine.machine);
    try {
      if (steps === undefined) run(trial, MAX_STEPS);
      else step(trial, steps);
    } catch (error) {
      return refused("INVALID_PARAMETER", (error as Fault).code);
    }
    Object.assign(engine, { machine: trial, missions: engine.missions + 1 });
    const { status, pc, cycles } = describe(trial);
    return reply({ status, pc, cycles });
  }
  const view = describe(engine.machine);
  if (command === "get_state") return reply(view);
  const { cycles, mem, trace, state_hash } = view;
  const sizes = { bundles: engine.machine.program.length, memory_words: mem.length, trace_words: trace.length };
  return reply({ missions: engine.missions, cycles, ...sizes, state_hash });
}

const request = (command: string, params: unknown): string => JSON.stringify({ command, params });
const creating = (params: object): string => request("create_engine", params);
const padded = (bytes: number): string => request("launch", {}).padEnd(bytes);

/** Lines that change nothing, each with its code, words of its message, and the kernel's code if it has one. */
export const BAD_LINES: Record<string, [line: string, code: string, mentions: string, kind?: string]> = {
  "cut-off JSON": ['{"command":"get_st', "PARSE_ERROR", "line of JSON"],
  "one byte too many": [padded(MAX_LINE_BYTES + 1), "PARSE_ERROR", `over ${MAX_LINE_BYTES} bytes`],
  "the longest line": [padded(MAX_LINE_BYTES), "UNKNOWN_COMMAND", "use create_engine, run_mission"],
  "a BOM and a CR": [`\ufeff${request("toString", {})}\r`, "UNKNOWN_COMMAND", "'toString'"],
  null: ["null", "MISSING_COMMAND", '"command"'],
  "a list": ['["get_state"]', "MISSING_COMMAND", '"command"'],
  "a command that is a number": ['{"command":1}', "MISSING_COMMAND", '"command"'],
  "no params": ['{"command":"destroy_engine"}', "MISSING_PARAMETER", "engine_id"],
  "params that are a list": [request("create_engine", []), "INVALID_PARAMETER", "must be an object"],
  "params that are a number": [request("create_engine", 1), "INVALID_PARAMETER", "must be an object"],
  "an id that is a number": [request("get_state", { engine_id: 1 }), "INVALID_PARAMETER", "engine_id"],
  "an id of the prototype": [request("get_state", { engine_id: "__proto__" }), "ENGINE_NOT_FOUND", "'__proto__'"],
  "a misspelt name": [request("run_mission", { step: 1 }), "INVALID_PARAMETER", "engine_id, steps, not 'step'"],
  "a program that is no list": [creating({ program: {} }), "INVALID_PARAMETER", "list of bundles", "bad_program"],
  "memory that is no list": [creating({ mem: "1" }), "INVALID_PARAMETER", "mem must be", "bad_memory"],
  "a word of 33 bits": [creating({ mem: [0, 2 ** 32] }), "INVALID_PARAMETER", "mem[1] is 4294967296", "bad_memory"],
  "a word that is text": [creating({ scratch: ["1"] }), "INVALID_PARAMETER", "scratch[0] is '1'", "bad_memory"],
  "a pause that is text": [creating({ pause: "no" }), "INVALID_PARAMETER", "pause must be", "bad_option"],
  "a table that is a list": [creating({ debug: [] }), "INVALID_PARAMETER", "debug must be", "bad_option"],
  "a table of fractions": [creating({ debug: { a: 0, b: 0.5 } }), "INVALID_PARAMETER", "debug must be", "bad_option"],
  "half a trace": [creating({ max_trace_words: 0.5 }), "INVALID_PARAMETER", "whole number", "bad_option"],
};
