import { Core, type Status } from "./core";
import { decode, type DebugTable } from "./decode";
import { KernelError, checkWholeNumber, show } from "./errors";
import { SCRATCH_WORDS, type Program } from "./isa";
import { exportWords, importWords, isWord, type Words } from "./words";

export const DEFAULT_MAX_STEPS = 100_000_000;
const DEFAULT_MAX_TRACE_WORDS = 10_000_000;

export interface MachineOptions {
  /** Whether `pause` makes `run` return (default: no). */
  pause?: boolean;
  /** Turns the debug engine on, with the words that its keys stand for (default: off). */
  debug?: DebugTable;
  /** The first words of scratch (default: all 0). */
  scratch?: Words;
  /** The longest trace (default: ten million words). */
  maxTraceWords?: number;
}

export interface RunResult {
  mem: number[];
  /** All 1,536 words. */
  scratch: number[];
  cycles: number;
  trace: number[];
}

export interface MachineState extends RunResult {
  /** The next bundle. Past the end, it is the program's length. */
  pc: number;
  status: Status;
}

/** A machine that can be run in parts. It copies `mem`; leave `program` unchanged while it lives. */
export class Machine {
  private core: Core;
  /** The options that still matter once the machine has started. */
  readonly settings: Readonly<MachineOptions>;

  constructor(
    readonly program: Program,
    mem: Words,
    { pause = false, debug, scratch = [], maxTraceWords = DEFAULT_MAX_TRACE_WORDS }: MachineOptions = {},
  ) {
    checkWholeNumber("maxTraceWords", maxTraceWords, 0);
    if (typeof pause !== "boolean") throw new KernelError("bad_option", `pause must be a boolean, not ${show(pause)}`);
    if (debug !== undefined && !isTable(debug)) {
      throw new KernelError("bad_option", `debug must be a plain object of words, not ${show(debug)}`);
    }
    const registers = importWords("scratch", scratch);
    checkWholeNumber("the length of scratch", registers.length, 0, SCRATCH_WORDS);
    this.core = new Core(decode(program, debug), importWords("mem", mem), pause, maxTraceWords);
    this.core.scratch.set(registers);
    this.settings = { pause, debug, maxTraceWords };
  }

  /** Runs at most `bundles` bundles, free ones included. */
  step(bundles = 1): Status {
    checkWholeNumber("the number of steps", bundles, 0);
    this.core.advance(bundles);
    return this.core.status;
  }

  /** Runs until the machine stops or pauses. After `maxSteps` bundles it throws `step_limit`, and can be run further. */
  run(maxSteps = DEFAULT_MAX_STEPS): Status {
    const status = this.step(maxSteps);
    if (status !== "running") return status;
    const message = `still running after ${maxSteps} steps: end the loop, or raise the limit`;
    throw new KernelError("step_limit", message, this.core.pc);
  }

  /** Calls `work`. If that throws, the machine goes back to the state that it had before. */
  transaction<Result>(work: () => Result): Result {
    const before = this.core.copy();
    try {
      return work();
    } catch (error) {
      this.core = before;
      throw error;
    }
  }

  /** Where it stands, without the cost of copying its words. */
  progress(): Pick<MachineState, "status" | "pc" | "cycles"> {
    const { status, pc, cycles } = this.core;
    return { status, pc, cycles };
  }

  /** A copy of the whole state. */
  state(): MachineState {
    const { memory, scratch, cycles, trace, pc, status } = this.core;
    return { mem: exportWords(memory), scratch: exportWords(scratch), cycles, trace: [...trace], pc, status };
  }

  /** For checkpoint.ts: puts the machine where a saved one was. @internal */
  seek(progress: Omit<MachineState, "mem" | "scratch">): void {
    Object.assign(this.core, progress);
  }
}

/** Runs a program to its end, with pause and debug off. Throws a `KernelError`. */
export function runProgram(
  program: Program,
  mem: Words,
  { maxSteps, scratch }: { maxSteps?: number; scratch?: Words } = {},
): RunResult {
  const machine = new Machine(program, mem, { scratch });
  machine.run(maxSteps);
  const { pc, status, ...result } = machine.state();
  return result;
}

function isTable(table: DebugTable): boolean {
  return Object.prototype.toString.call(table) === "[object Object]" && Object.values(table).every(isWord);
}
