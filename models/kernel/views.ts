// Brings the results of the machine and of the interpreter into one form, small enough to read in a report.
import { KernelError, type KernelErrorCode, type MachineState, type RunResult } from "../../src/systems/kernel";
import { Fault, SCRATCH_WORDS, type Plain } from "./interpreter";

/** What the message of each error must mention. */
const CAUSES: Record<KernelErrorCode, RegExp> = {
  div_by_zero: /by zero/,
  mem_out_of_range: /address \d+ .* memory/,
  scratch_out_of_range: /outside.* scratch/,
  pc_out_of_range: /jump to -\d/,
  slot_limit: /at most \d+ slots/,
  unknown_op: /no opcode \S/,
  unknown_engine: /engine must be .*, not \S/,
  bad_operands: /operands/,
  debug_mismatch: /debug table/,
  step_limit: /after \d+ steps/,
  trace_limit: /trace is full/,
  bad_program: /must be .*, not \S/,
  bad_memory: /^(mem|scratch)(\[\d+\] is| must be) \S/,
  bad_option: /^\w.* must be .*, not \S/,
  bad_checkpoint: /is damaged/,
  no_checkpoint: /does not exist/,
  not_straight_line: /straight-line/,
};
const MAX_MESSAGE_CHARACTERS = 200;

export interface Refusal {
  error: string;
  bundle?: number;
  /** Set if the message does not explain the error. */
  unclear?: string;
}

/** A fault is a result like any other here, so that its bundle and the state that it leaves are compared too. */
export function attempt<Result>(work: () => Result): Result | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault) return { error: error.code, bundle: error.bundle };
    if (!(error instanceof KernelError)) throw error;
    const { name, code, bundle, message } = error;
    const placed = bundle === undefined ? !message.startsWith("bundle") : message.startsWith(`bundle ${bundle}: `);
    const brief = message.length <= MAX_MESSAGE_CHARACTERS && !message.includes("\n");
    const clear = name === "KernelError" && placed && brief && CAUSES[code].test(message);
    return clear ? { error: code, bundle } : { error: code, bundle, unclear: `${name}: ${message}` };
  }
}

/** Scratch is given by its size and the words that are not 0. */
export function viewOf<State extends RunResult>({ scratch, ...rest }: State) {
  const words: Record<string, number> = { size: scratch.length };
  for (let address = 0; address < scratch.length; address++) {
    if (scratch[address] !== 0) words[address] = scratch[address]!;
  }
  return { ...rest, scratch: words };
}

export function expectedResult({ scratch, memory, cycles, trace }: Plain): ReturnType<typeof viewOf<RunResult>> {
  const words: Record<string, number> = { size: Number(SCRATCH_WORDS) };
  for (const [address, word] of scratch) if (word !== 0n) words[String(address)] = Number(word);
  return { mem: memory.map(Number), cycles, trace: trace.map(Number), scratch: words };
}

export function expectedState(machine: Plain): ReturnType<typeof viewOf<MachineState>> {
  const pc = Math.min(Number(machine.pc), machine.program.length);
  return { ...expectedResult(machine), pc, status: machine.status };
}
