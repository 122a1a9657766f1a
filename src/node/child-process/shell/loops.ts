/** `for`, `while` and `until`, with `break` and `continue`. */
import type { CompoundList, For, While } from "unbash";
import type { Kernel } from "../../../sim/kernel";
import { assign } from "./state";
import { expandWords, type Surroundings } from "./words";

/** What a turn costs against `limits.work`, so that a loop that makes no call is still found to be endless. */
const TURN_UNITS = 2000;

/** Leaves the commands of as many loops. */
export class LoopJump {
  constructor(
    readonly kind: string,
    public levels: number,
  ) {}
}

interface Looping extends Surroundings {
  readonly kernel: Kernel;
  /** How many loops it is in. */
  loops: number;
}

/** Runs a list, and gives its status. `tested` is for the condition. */
type RunList = (list: CompoundList, tested: boolean) => number;

function conditionOf(shell: Looping, node: For | While, run: RunList): () => boolean {
  if (node.type === "While") return () => (run(node.clause, true) === 0) === (node.kind === "while");
  const words = node.wordlist ? expandWords(shell, node.wordlist) : shell.state.args.slice(1);
  return () => {
    const word = words.shift();
    if (word !== undefined) assign(shell.state, node.name.value, word);
    return word !== undefined;
  };
}

export function runLoop(shell: Looping, node: For | While, run: RunList): number {
  const goesOn = conditionOf(shell, node, run);
  let status = 0;
  shell.loops++;
  try {
    for (;;) {
      shell.kernel.spendWork(TURN_UNITS);
      if (shell.kernel.fuelCounter.fuel < 0) shell.kernel.fuelCounter.stop();
      try {
        if (!goesOn()) return status;
        status = run(node.body, false);
      } catch (jump) {
        if (!(jump instanceof LoopJump) || --jump.levels > 0) throw jump;
        status = 0;
        if (jump.kind === "break") return status;
      }
    }
  } finally {
    shell.loops--;
  }
}
