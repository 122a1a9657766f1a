// Straight-line code: slots that are meant to run one after another, and what each of them touches.
import { Flaw, KernelError, show } from "./errors";
import { Op, SCRATCH_WORDS, VECTOR_LANES, engineNamed, narrow, opcodeOf, unknownEngine } from "./isa";
import type { Bundle, Engine, EngineName, Slot } from "./isa";

export type Operation = readonly [engine: EngineName, slot: Slot];

// Beside the words of scratch, a slot can touch three things. Addresses in memory are known only at run time, so
// all of memory counts as one. Every slot reads FENCE and `pause` writes it, which lets no slot cross a pause.
const [MEMORY, TRACE, FENCE] = [SCRATCH_WORDS, SCRATCH_WORDS + 1, SCRATCH_WORDS + 2];
export const RESOURCES = FENCE + 1;

const WRITTEN_BY: Partial<Record<Op, number>> = { [Op.Store]: MEMORY, [Op.Trace]: TRACE, [Op.Pause]: FENCE };
const BRANCHES = new Set([Op.Jump, Op.JumpIndirect, Op.JumpIf, Op.Halt]);

export interface Footprint {
  readonly engine: Engine;
  readonly reads: readonly number[];
  readonly writes: readonly number[];
}

/** The program that runs each operation in a bundle of its own. */
export function unpacked(operations: readonly Operation[]): Bundle[] {
  return operations.map(([engine, slot]) => ({ [engine]: [slot] }));
}

/** Throws if the operation cannot be scheduled. The error's `bundle` is `index`, its place in the unpacked program. */
export function footprintOf(operation: Operation, index: number): Footprint {
  if (!Array.isArray(operation)) {
    throw new KernelError("bad_program", `an operation must be [engine, slot], not ${show(operation)}`, index);
  }
  const [name, slot] = operation as Operation;
  const engine = engineNamed(name);
  if (engine === undefined) throw unknownEngine(name).at(index);
  const opcode = opcodeOf(engine, slot);
  if (opcode instanceof Flaw) throw opcode.at(index);
  const { op, operands } = opcode;
  if (BRANCHES.has(op)) {
    throw new KernelError("not_straight_line", `${slot[0]} ends straight-line code: schedule each part alone`, index);
  }

  const reads = op === Op.Load ? [FENCE, MEMORY] : [FENCE];
  const writes = op in WRITTEN_BY ? [WRITTEN_BY[op]!] : [];
  const offset = operands === "wro" ? narrow(slot[3] as number) : 0;
  for (let position = 1; position < slot.length; position++) {
    const kind = operands[position - 1]!;
    if ("io".includes(kind)) continue;
    const base = narrow(slot[position] as number) + offset;
    const lanes = "WR".includes(kind) ? VECTOR_LANES : 1;
    if (base < 0 || base + lanes > SCRATCH_WORDS) {
      throw new KernelError("scratch_out_of_range", `${show(slot)} reaches outside scratch`, index);
    }
    const touched = "Ww".includes(kind) ? writes : reads;
    for (let lane = 0; lane < lanes; lane++) touched.push(base + lane);
  }
  return { engine, reads, writes };
}
