// The scheduler is a pure function, so plain fast-check tests it: on longer programs than the spec draws, and by
// what it promises, without asking for one particular packing.
import fc from "fast-check";
import seedrandom from "seedrandom";
import { Machine, buildImage, naiveOperations, runProgram, schedule, unpacked, walkTree } from "../src/systems/kernel";
import type { Operation } from "../src/systems/kernel";

const LIMITS: Record<string, number> = { alu: 12, valu: 6, load: 2, store: 2, flow: 1 };
const SETTINGS = { seed: 1, numRuns: 150 };

// No program faults: nothing divides, and words 0 to 3 are pointers, which only ever get small constants.
const pointer = fc.nat(3);
const place = fc.oneof(fc.integer({ min: 4, max: 20 }), fc.integer({ min: 4, max: 200 }));
const word = fc.noBias(fc.nat(2 ** 32 - 1));
const arithmetic = fc.constantFrom("+", "-", "*", "^", "&", "|", "<<", ">>", "<", "==");
const FORMS: [string, unknown, ...fc.Arbitrary<number>[]][] = [
  ["alu", arithmetic, place, place, place],
  ["valu", arithmetic, place, place, place],
  ["valu", "vbroadcast", place, place],
  ["valu", "multiply_add", place, place, place, place],
  ["load", "const", place, word],
  ["load", "const", pointer, fc.nat(8)],
  ["load", "load", place, pointer],
  ["load", "load_offset", place, fc.nat(1), fc.nat(2)],
  ["load", "vload", place, pointer],
  ["store", "store", pointer, place],
  ["store", "vstore", pointer, place],
  ["flow", "select", place, pointer, place, place],
  ["flow", "vselect", place, pointer, place, place],
  ["flow", "add_imm", place, place, fc.integer()],
  ["flow", "coreid", place],
  ["flow", "trace_write", place],
  ["flow", "pause"],
];
const operation = fc.oneof(
  ...FORMS.map(([engine, opcode, ...operands]) =>
    fc.tuple(fc.constant(engine), fc.tuple(opcode === arithmetic ? arithmetic : fc.constant(opcode), ...operands)),
  ),
) as unknown as fc.Arbitrary<Operation>;
const operations = fc.array(operation, { maxLength: 80, size: "max" });

/** Scratch, memory and trace at each pause and at the end. */
function stops(program: any, seed: number) {
  const random = seedrandom(String(seed));
  const words = (length: number) => Array.from({ length }, () => random.int32() >>> 0);
  const machine = new Machine(program, words(16), { pause: true, scratch: [0, 1, 4, 8, ...words(210)] });
  const seen = [];
  for (let status = "running"; status !== "stopped";) {
    status = machine.run();
    const { scratch, mem, trace } = machine.state();
    seen.push(JSON.stringify([scratch, mem, trace]));
  }
  return seen;
}

test("packed and unpacked programs agree at every pause and at the end", () => {
  const agree = fc.property(operations, fc.nat(), (list, seed) => {
    expect(stops(schedule(list).program, seed)).toEqual(stops(unpacked(list), seed));
  });
  fc.assert(agree, SETTINGS);
});

test("each slot is placed once, on its engine, and no bundle is empty or overfull", () => {
  const placed = fc.property(operations, (list) => {
    const bundles = schedule(list).program.map((bundle) => Object.entries(bundle));
    const slots = bundles.flat().flatMap(([engine, slots]) => slots.map((slot) => [engine, slot]));
    expect(slots.map(String).sort()).toEqual(list.map(String).sort());
    return bundles.every(
      (engines) => engines.length > 0 && engines.every(([name, { length }]) => length <= LIMITS[name]!),
    );
  });
  fc.assert(placed, SETTINGS);
});

test("cycles lie between the lower bound and the number of slots", () => {
  const bounded = fc.property(operations, (list) => {
    const { program, lowerBound } = schedule(list);
    const { cycles } = runProgram(program, Array(16).fill(0));
    const busy = Object.entries(LIMITS).map(
      ([name, limit]) => list.filter(([engine]) => engine === name).length / limit,
    );
    return Math.max(...busy) <= lowerBound && lowerBound <= cycles && cycles <= list.length;
  });
  fc.assert(bounded, SETTINGS);
});

test("chains that share nothing run side by side, and the longest sets the bound", () => {
  const sideBySide = fc.property(fc.array(fc.nat(30), { minLength: 1, maxLength: 12 }), (lengths) => {
    const list = lengths.flatMap((length, at) => Array<Operation>(length).fill(["alu", ["+", at, at, 99]]));
    const { program, lowerBound } = schedule(list);
    expect([program.length, lowerBound]).toEqual([Math.max(...lengths), Math.max(...lengths)]);
  });
  fc.assert(sideBySide, SETTINGS);
});

test("slots that share nothing fill their engine", () => {
  const list = Array.from({ length: 1501 }, (_, at): Operation => ["load", ["const", at, at]]);
  expect(schedule(list)).toMatchObject({ program: { length: 751 }, lowerBound: 751 });
});

test("a slot that a long chain waits on goes first", () => {
  const list = [0, 1, 2].map((at): Operation => ["load", ["const", at, 1]]);
  expect(schedule([...list, ["alu", ["+", 3, 2, 2]]]).program).toHaveLength(2);
});

test("the packed naive kernel is right, and shorter", () => {
  const shape = { height: 3, rounds: 6, batch: 10 };
  const image = buildImage(shape, seedrandom("packed"));
  const { mem, cycles } = runProgram(schedule(naiveOperations(shape)).program, image);
  expect(mem).toEqual(walkTree(image));
  expect(cycles).toBeLessThan(0.7 * naiveOperations(shape).length);
});

test.each([
  ["not_straight_line", ["flow", ["cond_jump", 0, 0]]],
  ["not_straight_line", ["flow", ["halt"]]],
  ["unknown_engine", ["debug", ["comment", "x"]]],
  ["unknown_op", ["alu", ["const", 0, 0]]],
  ["bad_operands", ["alu", ["+", 0]]],
  ["scratch_out_of_range", ["valu", ["vbroadcast", 1529, 0]]],
  ["bad_program", { alu: [] }],
])("%s: %j is refused", (code, bad) => {
  expect(() => schedule([["flow", ["pause"]], bad as any])).toThrow(expect.objectContaining({ code, bundle: 1 }));
});
