// Brings the results of the machine and of the interpreter into one form, small enough to read in a report.
import { KernelError, type MachineState, type RunResult } from "../../src/systems/kernel";
import { Fault, SCRATCH_WORDS, type Plain } from "./interpreter";

export interface Refusal {
  error: string;
  bundle?: number;
}

/** A fault is a result like any other here, so that its bundle and the state that it leaves are compared too. */
export function attempt<Result>(work: () => Result): Result | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault || error instanceof KernelError) return { error: error.code, bundle: error.bundle };
    throw error;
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
