// Random programs. Operands crowd into a few words, so that slots feed each other and vectors overlap, and a bundle
// is drawn as a flat list of slots, which fast-check shrinks one slot at a time.
import { fc } from "powercut";
import type { Bundle, Operation, Program } from "../../src/systems/kernel";
import { LIMITS } from "./interpreter";

type Any<T = unknown> = fc.Arbitrary<T>;

/** The first arbitrary, but for one draw in about `odds` from each of the others. Shrinks towards the first. */
function mostly<T>(usual: Any<T>, odds: number, ...rare: Any<T>[]): Any<T> {
  const others = rare.map((arbitrary) => ({ arbitrary, weight: 1 }));
  return fc.oneof({ withCrossShrink: true }, { arbitrary: usual, weight: odds }, ...others);
}

const EDGES = [0, 1, 31, 32, 33, 64, 2 ** 16, 2 ** 31 - 1, 2 ** 31, 2 ** 31 + 1, 2 ** 32 - 8, 2 ** 32 - 2, 2 ** 32 - 1];
const WIDE = [-1, -(2 ** 31) - 1, 2 ** 32, 2 ** 32 + 3, -(2 ** 32), 2 ** 53 - 1, 2 ** 70];
const HUGE = [3n, -1n, 2n ** 64n + 5n, -(2n ** 64n), -(2n ** 64n) - 7n, 2n ** 51n - 1n, 1n - 2n ** 53n];
const REGISTERS = 20;
const POINTERS = 3;
const MEMORY_WORDS = 16;

const small = fc.nat(9);
const word = mostly(small, 1, fc.constantFrom(...EDGES), fc.noBias(fc.nat(2 ** 32 - 1)));
const far = fc.constantFrom<unknown>(1527, 1528, 1529, 1535, 1536, -1, 2 ** 32, -(2 ** 32), 2n ** 64n, 2n);
const address = mostly<unknown>(fc.noBias(fc.nat(REGISTERS - 8)), 70, far);
/** The first registers start small, so that most accesses fall inside memory. */
const pointer = mostly(fc.nat(POINTERS - 1), 6, address);
const immediate = mostly<unknown>(word, 3, fc.constantFrom(...WIDE), fc.constantFrom(...HUGE));
const distance = mostly(fc.integer({ min: -3, max: 3 }), 10, immediate);
const target = mostly(fc.nat(6), 4, immediate);
const arithmetic = fc.constantFrom("+", "-", "*", "//", "cdiv", "%", "^", "&", "|", "<<", ">>", "<", "==");

function form(engine: string, opcode: string | Any<string>, ...operands: Any[]): Any<Operation> {
  const name = typeof opcode === "string" ? fc.constant(opcode) : opcode;
  return fc.tuple(name, ...operands).map((slot) => [engine, slot] as Operation);
}

const scalar = form("alu", arithmetic, address, address, address);
const vector = form("valu", arithmetic, address, address, address);
const straight = mostly(
  mostly(scalar, 2, vector),
  10,
  form("valu", "vbroadcast", address, address),
  form("valu", "multiply_add", address, address, address, address),
  form("load", "const", address, immediate),
  form("load", "load", address, pointer),
  form("load", "load_offset", address, pointer, mostly(fc.nat(1), 3, distance)),
  form("load", "vload", address, pointer),
  form("store", "store", pointer, address),
  form("store", "vstore", pointer, address),
  form("flow", "select", address, address, address, address),
  form("flow", "vselect", address, address, address, address),
  form("flow", "add_imm", address, address, immediate),
  form("flow", "coreid", address),
  form("flow", "trace_write", address),
  form("flow", "trace_write", pointer),
  form("flow", "pause"),
);
const branch = fc.oneof(
  form("flow", "jump", target),
  form("flow", "jump_indirect", pointer),
  form("flow", "cond_jump", address, target),
  form("flow", "cond_jump_rel", address, distance),
  form("flow", "halt"),
);

const nonsense = fc.constantFrom<unknown>(null, "1", 0.5, true, {}, [1]);
const malformed = fc.oneof(
  fc.tuple(straight, nonsense).map(([[engine, slot], operand]) => [engine, [...slot.slice(0, -1), operand]]),
  straight.map(([engine, slot]) => [engine, slot.slice(0, -1)]),
  straight.map(([engine, slot]) => [engine, [...slot, 0]]),
  fc.tuple(
    fc.constantFrom("alu", "valu", "flow", "ALU", "constructor"),
    straight.map(([, slot]) => slot),
  ),
  fc.tuple(fc.constant("load"), nonsense),
) as Any<Operation>;

/** The debug engine's table. A word that nothing wrote is 0, so many comparisons hold. */
const DEBUG_TABLE = { zero: 0, "0,idx": 0, one: 1, top: 2 ** 32 - 1 };
const key = mostly<unknown>(
  fc.constant("zero"),
  16,
  fc.constantFrom<unknown>("one", "top", "absent", "toString", [0, "idx"], [0, null], { toString: 1 }),
);
const keys = mostly<unknown>(fc.array(key, { minLength: 8, maxLength: 8 }), 8, fc.constantFrom(["zero"], "8 chars!"));
const compared = mostly(
  fc.nat(3).map((past) => REGISTERS + past),
  2,
  address,
  mostly(far, 2, nonsense),
);
const debug = mostly(
  fc.oneof(form("debug", "compare", compared, key), form("debug", "vcompare", compared, keys)),
  5,
  form("debug", "comment", nonsense),
  fc.constantFrom<unknown>(
    ["debug", ["compare", 0]],
    ["debug", ["compare", 30, "zero", 0]],
    ["debug", 7],
  ) as Any<never>,
);

/** Engines come in the order of their first slots. Slots that do not fit are left out. */
function bundleOf(operations: readonly Operation[]): Bundle {
  const engines = new Map<string, unknown[]>();
  for (const [engine, slot] of operations) {
    const slots = engines.get(engine) ?? [];
    if (slots.length !== LIMITS[engine]) engines.set(engine, [...slots, slot]);
  }
  return Object.fromEntries(engines);
}

/** One engine, filled to its limit or one past it. */
const crowded = fc.tuple(straight, fc.nat(1)).map(([[engine, slot], excess]) => ({
  [engine]: Array.from({ length: LIMITS[engine]! + excess }, () => slot),
}));
const odd = fc.constantFrom<unknown>({ alu: [] }, { mul: [] }, { flow: 1 }, { debug: null }, null, 7, [], "alu");
const operation = mostly(straight, 12, branch, mostly(debug, 3, malformed));
const bundle = mostly<unknown>(fc.array(operation, { maxLength: 4 }).map(bundleOf), 30, crowded, odd);

/** Long programs often fault before they reach a rare slot, so some begin with one. */
const flawed = fc.tuple(straight, malformed).map((slots) => [bundleOf(slots)]);

export const program = mostly(fc.array(bundle, { maxLength: 6, size: "max" }), 8, flawed) as Any<Program>;
const control = fc.oneof(
  debug,
  form("flow", "pause"),
  form("flow", "trace_write", address),
  form("flow", "jump", fc.nat(1)),
);
/** A program that seldom faults, so that it gets to loop, and leans on what `MachineOptions` turns on. */
export const instrumented = fc.array(fc.array(control, { maxLength: 2 }).map(bundleOf), {
  maxLength: 5,
}) as Any<Program>;
export const options = fc.record(
  { pause: fc.boolean(), debug: fc.constant(DEBUG_TABLE), maxTraceWords: fc.nat(2) },
  { requiredKeys: [] },
);

const words = (length: number, each: Any<number>): Any<number[]> =>
  mostly(fc.constant<number[]>([]), 1, ...Array(9).fill(fc.array(each, { minLength: length, maxLength: length })));
export const memory = words(MEMORY_WORDS, word);
export const registers = fc
  .tuple(words(POINTERS, small), words(REGISTERS - POINTERS, word))
  .map(([pointers, others]) => [...pointers, ...others]);

/** Slots that touch nothing in common but their engine, so that only its limit keeps them apart. */
const independent = fc.tuple(fc.constantFrom("alu", "load", "flow"), fc.nat(26)).map(([engine, length]) =>
  Array.from({ length }, (_, index): Operation => {
    if (engine === "alu") return [engine, ["+", 40 + index, 0, 1]];
    return engine === "load" ? [engine, ["const", 40 + index, index]] : ["flow", ["coreid", 40 + index]];
  }),
);
const notAnOperation = nonsense.filter((value) => !Array.isArray(value)) as Any<never>;
export const operations = fc
  .tuple(
    fc.array(mostly(straight, 120, branch, malformed, malformed, notAnOperation), { maxLength: 10 }),
    mostly(fc.constant<Operation[]>([]), 4, independent),
  )
  .map((parts) => parts.flat(1));
