// The machines that one process holds, and the commands on them. A command that throws has changed nothing.
import { createHash } from "node:crypto";
import type { DebugTable } from "../kernel/decode";
import { checkWholeNumber, show } from "../kernel/errors";
import type { Program } from "../kernel/isa";
import { Machine, type MachineState } from "../kernel/machine";
import type { Words } from "../kernel/words";
import { RequestError } from "./protocol";

/** As the client sent them. The kernel checks the values that it is given. */
export interface Params {
  engine_id?: string;
  program?: Program;
  mem?: Words;
  scratch?: Words;
  pause?: boolean;
  debug?: DebugTable;
  max_trace_words?: number;
  steps?: number;
}

interface Engine {
  readonly id: string;
  readonly machine: Machine;
  missions: number;
}

const ID_DIGITS = 3;
/** Keeps the reply to `get_state` to about 11 MB. */
const DEFAULT_MAX_TRACE_WORDS = 1_000_000;

export class Engines {
  private readonly live = new Map<string, Engine>();
  private created = 0;

  /** `maxSteps` bounds each mission, so that an endless program cannot silence the process. */
  constructor(private readonly maxSteps: number) {}

  create({ program = [], mem = [], scratch, pause, debug, max_trace_words = DEFAULT_MAX_TRACE_WORDS }: Params): object {
    const machine = new Machine(program, mem, { scratch, pause, debug, maxTraceWords: max_trace_words });
    const id = `engine_${String(++this.created).padStart(ID_DIGITS, "0")}`;
    this.live.set(id, { id, machine, missions: 0 });
    return { engine_id: id };
  }

  runMission(params: Params): object {
    const engine = this.find(params);
    const { machine } = engine;
    const { steps } = params;
    if (steps !== undefined) checkWholeNumber("steps", steps, 0, this.maxSteps);
    machine.transaction(() => (steps === undefined ? machine.run(this.maxSteps) : machine.step(steps)));
    engine.missions += 1;
    return { engine_id: engine.id, ...machine.progress() };
  }

  state(params: Params): object {
    const { id, machine } = this.find(params);
    const state = trimmed(machine.state());
    return { engine_id: id, ...state, state_hash: hashOf(state) };
  }

  metrics(params: Params): object {
    const { id, machine, missions } = this.find(params);
    const state = trimmed(machine.state());
    return {
      engine_id: id,
      missions,
      cycles: state.cycles,
      bundles: machine.program.length,
      memory_words: state.mem.length,
      trace_words: state.trace.length,
      state_hash: hashOf(state),
    };
  }

  destroy(params: Params): object {
    const { id } = this.find(params);
    this.live.delete(id);
    return { engine_id: id };
  }

  private find({ engine_id: id }: Params): Engine {
    if (id === undefined) throw new RequestError("MISSING_PARAMETER", "engine_id is missing: create_engine gives one");
    if (typeof id !== "string") throw new RequestError("INVALID_PARAMETER", `engine_id must be text, not ${show(id)}`);
    const engine = this.live.get(id);
    if (engine !== undefined) return engine;
    throw new RequestError("ENGINE_NOT_FOUND", `there is no engine ${show(id)}: it was destroyed, or never created`);
  }
}

/** Without the zeros at the end of scratch. */
function trimmed(state: MachineState): MachineState {
  return { ...state, scratch: state.scratch.slice(0, state.scratch.findLastIndex(Boolean) + 1) };
}

function hashOf({ status, pc, cycles, mem, scratch, trace }: MachineState): string {
  const canonical = JSON.stringify([status, pc, cycles, mem, scratch, trace]);
  return createHash("sha256").update(canonical).digest("hex");
}
