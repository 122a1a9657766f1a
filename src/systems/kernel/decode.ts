// Turns a program into flat typed arrays, once. A malformed bundle is harmless until it runs, so each flaw becomes
// an instruction that fails, at the place in the order of evaluation where the flaw would have been met.
import { Flaw, KernelError, show } from "./errors";
import { Op, VECTOR_LANES, engineNamed, isInteger, narrow, notASlot, opcodeOf, unknownEngine } from "./isa";
import type { Opcode, Program } from "./isa";

/** The word that each key of a `compare` stands for. A number, or a list such as `[0, "idx"]`, is looked up as `String(key)`. */
export type DebugTable = Readonly<Record<string, number>>;

/** An instruction is a head (its `Op`, and above that its lanes) and room for four operands. */
export const INSTRUCTION_WORDS = 5;
export const OP_BITS = 8;

export interface Decoded {
  readonly instructions: Int32Array;
  /** Where each bundle's instructions begin, and lastly where all end. */
  readonly starts: Int32Array;
  /** Each bundle's cycles: 0 or 1. */
  readonly costs: Uint8Array;
  /** The first flaw of a bundle that has one. It is found again, so that a program full of them takes no room. */
  flawOf(index: number): Flaw;
}

const FARTHEST = 2 ** 31 - 1;

/** Keeps an address or a target that is far out of range from wrapping back into it. */
function saturate(place: number): number {
  return Math.max(-FARTHEST, Math.min(place, FARTHEST));
}

function isKey(key: unknown): boolean {
  return [key].flat().every((part) => typeof part === "string" || typeof part === "number");
}

export function decode(program: Program, debug: DebugTable | undefined): Decoded {
  if (!Array.isArray(program)) {
    throw new KernelError("bad_program", `a program must be a list of bundles, not ${show(program)}`);
  }
  const decoder = new Decoder(program.length, debug);
  const starts = new Int32Array(program.length + 1);
  const costs = new Uint8Array(program.length);
  for (let index = 0; index < program.length; index++) {
    costs[index] = decoder.bundle(program[index], index);
    starts[index + 1] = decoder.end;
  }
  const flawOf = (index: number): Flaw => {
    const again = new Decoder(1, debug);
    again.bundle(program[index], index);
    return again.firstFlaw!;
  };
  return { instructions: decoder.instructions, starts, costs, flawOf };
}

class Decoder {
  instructions: Int32Array;
  end = 0;
  firstFlaw: Flaw | undefined;

  constructor(
    bundles: number,
    private readonly debug: DebugTable | undefined,
  ) {
    this.instructions = new Int32Array(bundles * INSTRUCTION_WORDS);
  }

  /** Returns the bundle's cost in cycles. */
  bundle(bundle: unknown, index: number): number {
    let cost = 0;
    if (typeof bundle !== "object" || bundle === null || Array.isArray(bundle)) {
      this.fail(new Flaw("bad_program", "a bundle must be an object of engines, not", bundle));
      return cost;
    }
    for (const name in bundle) {
      const slots = (bundle as Record<string, unknown>)[name];
      if (name !== "debug") {
        cost = 1;
        this.engine(name, slots, index);
      } else if (this.debug !== undefined && this.isList(name, slots)) {
        for (const slot of slots) this.debugSlot(slot, this.debug);
      }
    }
    return cost;
  }

  private engine(name: string, slots: unknown, index: number): void {
    const engine = engineNamed(name);
    if (engine === undefined) return this.fail(unknownEngine(name));
    if (!this.isList(name, slots)) return;
    if (slots.length > engine.limit) {
      return this.fail(new Flaw("slot_limit", `${name} takes at most ${engine.limit} slots, not`, slots.length));
    }
    for (const slot of slots) {
      const opcode = opcodeOf(engine, slot);
      if (opcode instanceof Flaw) this.fail(opcode);
      else this.slot(opcode, slot as number[], index);
    }
  }

  private slot({ op, lanes, operands }: Opcode, slot: readonly (number | bigint)[], index: number): void {
    const at = this.begin(op, lanes);
    const offset = operands === "wro" ? narrow(slot[3]!) : 0;
    for (let position = 1; position < slot.length; position++) {
      const operand = narrow(slot[position]!);
      const kind = operands[position - 1];
      // An Int32Array keeps the low 32 bits of an immediate, which is all that wrapping asks.
      this.instructions[at + position] =
        kind === "i" ? operand : saturate(operand + (kind === "j" ? index + 1 : offset));
    }
  }

  private debugSlot(slot: unknown, table: DebugTable): void {
    if (!Array.isArray(slot)) return this.fail(notASlot(slot));
    const [opcode, address, operand] = slot as unknown[];
    if (opcode !== "compare" && opcode !== "vcompare") return;
    const [lanes, keys] = opcode === "compare" ? [1, [operand]] : [VECTOR_LANES, operand];
    if (
      slot.length !== 3 ||
      !isInteger(address) ||
      !Array.isArray(keys) ||
      keys.length !== lanes ||
      !keys.every(isKey)
    ) {
      return this.fail(new Flaw("bad_operands", `${opcode} takes as operands an address and ${lanes} keys:`, slot));
    }
    for (const [lane, key] of keys.entries()) {
      const word = table[String(key)];
      if (typeof word !== "number") return this.fail(new Flaw("debug_mismatch", "the debug table lacks", key));
      const at = this.begin(Op.Compare, 1);
      this.instructions.set([saturate(narrow(address) + lane), word], at + 1);
    }
  }

  private isList(name: string, slots: unknown): slots is unknown[] {
    if (Array.isArray(slots)) return true;
    this.fail(new Flaw("bad_program", `${name} must be a list of slots, not`, slots));
    return false;
  }

  private fail(flaw: Flaw): void {
    this.firstFlaw ??= flaw;
    this.begin(Op.Fail, 1);
  }

  /** Appends an instruction without operands, and returns its place. */
  private begin(op: Op, lanes: number): number {
    const at = this.end;
    if (at === this.instructions.length) {
      const roomier = new Int32Array(2 * at);
      roomier.set(this.instructions);
      this.instructions = roomier;
    }
    this.instructions[at] = op | (lanes << OP_BITS);
    this.end += INSTRUCTION_WORDS;
    return at;
  }
}
