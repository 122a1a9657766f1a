import { Machine, STANDARD_SHAPE, buildImage, buildNaiveKernel, runProgram, schedule, walkTree } from ".";

const shape = (changes: object) => ({ height: 0, rounds: 1, batch: 1, ...changes });
const wrong = (value: unknown) => value as never;

/** The message is one short line that has `mentions` in it, and starts with the bundle if there is one. */
function expectError(call: () => unknown, code: string, mentions: string, bundle?: number) {
  expect(call).toThrow(expect.objectContaining({ name: "KernelError", code, bundle }));
  expect(call).toThrow(mentions);
  expect(call).toThrow(/^.{1,200}$/);
  expect(call).toThrow(bundle === undefined ? /^(?!bundle)/ : new RegExp(`^bundle ${bundle}: `));
}

test.each<[name: string, code: string, mentions: string, call: () => unknown]>([
  ["a program that is no list", "bad_program", "program", () => runProgram(wrong({ alu: Array(99).fill([1]) }), [])],
  ["operations that are no list", "bad_program", "null", () => schedule(wrong(null))],
  ["memory that is no list", "bad_memory", "mem ", () => runProgram([], wrong({ length: 0 }))],
  ["memory without words", "bad_memory", "mem ", () => runProgram([], wrong(new DataView(new ArrayBuffer(4))))],
  ["a negative word of scratch", "bad_memory", "scratch[0]", () => runProgram([], [], { scratch: [-1] })],
  ["a fraction in an image", "bad_memory", "0.5", () => walkTree([0.5])],
  ["an image that is cut short", "mem_out_of_range", "address 9", () => walkTree([1, 1, 1, 0, 7, 8, 9, 5, 0])],
  ["too much scratch", "bad_option", "1537", () => runProgram([], [], { scratch: new Uint32Array(1537) })],
  ["negative steps", "bad_option", "-1", () => new Machine([], []).step(-1)],
  ["half a step", "bad_option", "0.5", () => runProgram([], [], { maxSteps: 0.5 })],
  ["a negative trace", "bad_option", "-1", () => new Machine([], [], { maxTraceWords: -1 })],
  ["a pause that is text", "bad_option", "pause", () => new Machine([], [], { pause: wrong("no") })],
  ["a Map of debug words", "bad_option", "debug", () => new Machine([], [], { debug: wrong(new Map()) })],
  ["a debug table with a fraction", "bad_option", "debug", () => new Machine([], [], { debug: { a: 0, b: 0.5 } })],
  ["too high a tree", "bad_option", "height", () => buildImage(shape({ height: 25 }))],
  ["no rounds", "bad_option", "rounds", () => buildImage(shape({ rounds: 0 }))],
  ["rounds that fit no word", "bad_option", "rounds", () => buildImage(shape({ rounds: 2 ** 32 }))],
  ["no walkers", "bad_option", "batch", () => buildImage(shape({ batch: 0 }))],
  ["a kernel of negative height", "bad_option", "height", () => buildNaiveKernel(shape({ height: -1 }))],
  ["more walkers than scratch", "bad_option", "batch", () => buildNaiveKernel(shape({ batch: 1517 }))],
  ["too much to unroll", "bad_option", "rounds", () => buildNaiveKernel({ ...STANDARD_SHAPE, rounds: 391 })],
])("%s is refused with %s", (_, code, mentions, call) => expectError(call, code, mentions));

test("typed memory, all of scratch and the most rounds are accepted", () => {
  expect(runProgram([], Uint32Array.of(2 ** 32 - 1)).mem).toEqual([2 ** 32 - 1]);
  expect(runProgram([], [], { scratch: new Uint32Array(1536).fill(1) }).scratch[1535]).toBe(1);
  expect(buildImage(shape({ rounds: 2 ** 32 - 1 }))[0]).toBe(2 ** 32 - 1);
});

test.each<[code: string, mentions: string, bundle: any]>([
  ["div_by_zero", "zero", { alu: [["//", 0, 0, 0]] }],
  ["mem_out_of_range", "address 0", { load: [["load", 0, 0]] }],
  ["scratch_out_of_range", "scratch", { alu: [["+", 0, 1536, 0]] }],
  ["pc_out_of_range", "-1", { flow: [["jump", -1]] }],
  ["slot_limit", "2 slots", { load: Array(3).fill(["const", 0, 0]) }],
  ["unknown_op", "nope", { alu: [["nope"]] }],
  ["unknown_engine", "mul", { mul: [] }],
  ["bad_operands", "operands", { alu: [["+", 0]] }],
  ["bad_program", "null", null],
  ["debug_mismatch", "debug", { debug: [["compare", 0, "absent"]] }],
  ["trace_limit", "trace", { flow: [["trace_write", 0]] }],
  ["step_limit", "9 steps", { flow: [["jump", 1]] }],
])("the fault %s names its bundle and its cause", (code, mentions, bundle) => {
  expectError(() => new Machine([{}, bundle], [], { debug: {}, maxTraceWords: 0 }).run(9), code, mentions, 1);
});

test("the scheduler names the operation that is a jump", () => {
  expectError(() => schedule([["flow", ["jump", 0]]]), "not_straight_line", "straight-line", 0);
});
