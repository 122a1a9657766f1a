// The instruction set, as tables. docs/systems/kernel-isa.md describes it.
import { Flaw } from "./errors";

export const SCRATCH_WORDS = 1536;
export const VECTOR_LANES = 8;

export type EngineName = "alu" | "valu" | "load" | "store" | "flow";
/** An opcode and its operands. */
export type Slot = readonly [opcode: string, ...operands: unknown[]];
/** The slots of each engine. The order of the keys is the order of evaluation. */
export type Bundle = { readonly [Name in EngineName | "debug"]?: readonly Slot[] };
export type Program = readonly Bundle[];

/** What the decoder makes of a slot. The scalar and the vector form of an opcode differ only in their lanes. */
export enum Op {
  Add,
  Xor,
  ShiftLeft,
  ShiftRight,
  Multiply,
  Less,
  Equal,
  And,
  Or,
  Subtract,
  Remainder,
  Divide,
  DivideUp,
  Load,
  Store,
  Select,
  Constant,
  Broadcast,
  MultiplyAdd,
  AddImmediate,
  CoreId,
  Trace,
  Jump,
  JumpIndirect,
  JumpIf,
  Halt,
  Pause,
  Compare,
  Fail,
}

export interface Opcode {
  readonly op: Op;
  readonly lanes: number;
  /**
   * A letter for each operand. `w` is a scratch word that is written and `r` one that is read; `W` and `R` are
   * vectors. `i` is an immediate word, `o` an offset to the addresses, `t` a bundle and `j` a distance to one.
   */
  readonly operands: string;
}

export interface Engine {
  readonly name: EngineName;
  /** The most slots in one bundle. */
  readonly limit: number;
  readonly opcodes: ReadonlyMap<unknown, Opcode>;
}

type Row = readonly [opcode: string, op: Op, operands: string];

const ARITHMETIC = Object.entries({
  "+": Op.Add,
  "-": Op.Subtract,
  "*": Op.Multiply,
  "//": Op.Divide,
  cdiv: Op.DivideUp,
  "%": Op.Remainder,
  "^": Op.Xor,
  "&": Op.And,
  "|": Op.Or,
  "<<": Op.ShiftLeft,
  ">>": Op.ShiftRight,
  "<": Op.Less,
  "==": Op.Equal,
});

function arithmetic(operands: string): Row[] {
  return ARITHMETIC.map(([opcode, op]) => [opcode, op, operands]);
}

function engine(name: EngineName, limit: number, rows: readonly Row[]): Engine {
  const opcodes = new Map<unknown, Opcode>();
  for (const [opcode, op, operands] of rows) {
    opcodes.set(opcode, { op, operands, lanes: /[WR]/.test(operands) ? VECTOR_LANES : 1 });
  }
  return { name, limit, opcodes };
}

const ENGINES = [
  engine("alu", 12, arithmetic("wrr")),
  engine("valu", 6, [
    ...arithmetic("WRR"),
    ["vbroadcast", Op.Broadcast, "Wr"],
    ["multiply_add", Op.MultiplyAdd, "WRRR"],
  ]),
  engine("load", 2, [
    ["const", Op.Constant, "wi"],
    ["load", Op.Load, "wr"],
    ["load_offset", Op.Load, "wro"],
    ["vload", Op.Load, "Wr"],
  ]),
  engine("store", 2, [
    ["store", Op.Store, "rr"],
    ["vstore", Op.Store, "rR"],
  ]),
  engine("flow", 1, [
    ["select", Op.Select, "wrrr"],
    ["vselect", Op.Select, "WRRR"],
    ["add_imm", Op.AddImmediate, "wri"],
    ["coreid", Op.CoreId, "w"],
    ["trace_write", Op.Trace, "r"],
    ["jump", Op.Jump, "t"],
    ["jump_indirect", Op.JumpIndirect, "r"],
    ["cond_jump", Op.JumpIf, "rt"],
    ["cond_jump_rel", Op.JumpIf, "rj"],
    ["halt", Op.Halt, ""],
    ["pause", Op.Pause, ""],
  ]),
];

/** A scan of five names is quicker than a Map, and the decoder does this for every bundle. */
export function engineNamed(name: unknown): Engine | undefined {
  return ENGINES.find((engine) => engine.name === name);
}

export function unknownEngine(name: unknown): Flaw {
  return new Flaw("unknown_engine", "an engine must be alu, valu, load, store or flow, not", name);
}

export function notASlot(slot: unknown): Flaw {
  return new Flaw("bad_program", "a slot must be a list of an opcode and its operands, not", slot);
}

export function isInteger(operand: unknown): operand is number | bigint {
  return Number.isInteger(operand) || typeof operand === "bigint";
}

/** The opcode of a well-formed slot, or what is wrong with the slot. */
export function opcodeOf({ name, opcodes }: Engine, slot: unknown): Opcode | Flaw {
  if (!Array.isArray(slot)) return notASlot(slot);
  const opcode = opcodes.get(slot[0]);
  if (opcode === undefined) return new Flaw("unknown_op", `${name} has no opcode`, slot[0]);
  const count = opcode.operands.length;
  let wellFormed = slot.length === 1 + count;
  for (let position = 1; position <= count; position++) wellFormed &&= isInteger(slot[position]);
  return wellFormed ? opcode : new Flaw("bad_operands", `${slot[0]} takes ${count} integer operands:`, slot);
}

const WIDEST_EXACT = 2n ** 52n;

/** A number that acts as the operand does: as a word it has the same low bits, and as an address it is as far off. */
export function narrow(operand: number | bigint): number {
  if (typeof operand === "number") return operand;
  const rest = operand % WIDEST_EXACT;
  return Number(rest === operand ? operand : rest + (operand < 0n ? -WIDEST_EXACT : WIDEST_EXACT));
}
