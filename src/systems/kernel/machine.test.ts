import { Machine, runProgram } from ".";
import { asExpectation, casesOf } from "./testing/cases";

const TOP = 2 ** 32 - 1;
const run = (program: any, scratch: number[] = [], mem: number[] = []) => runProgram(program, mem, { scratch });
const failure = (code: string, bundle?: number) => expect.objectContaining({ name: "KernelError", code, bundle });

test.each(casesOf("vectors.jsonl"))("$name", ({ program, mem, expect: expected }) => {
  expect(asExpectation(() => runProgram(program, Object.freeze(mem)))).toEqual(expected);
});

describe("what the vectors leave out", () => {
  test.each([
    ["cdiv", TOP, TOP - 1, 2],
    ["cdiv", TOP, 1, TOP],
    ["//", TOP - 1, TOP, 0],
    ["%", TOP, 2 ** 31, 2 ** 31 - 1],
    ["<<", 1, TOP, 0],
    [">>", TOP, 0, TOP],
    [">>", TOP, 2 ** 31, 0],
  ])("%s of %d and %d is %d", (opcode, x, y, result) => {
    expect(run([{ alu: [[opcode, 2, 0, 1]] }], [x, y]).scratch[2]).toBe(result);
  });

  test.each([
    [2 ** 53 - 1, TOP],
    [2 ** 70, 0],
    [-(2 ** 32) - 2, TOP - 1],
    [2n ** 80n + 5n, 5],
    [-(2n ** 80n) - 1n, TOP],
  ])("the immediate %s wraps to %d", (immediate, word) => {
    const { scratch } = run([{ load: [["const", 1, immediate]], flow: [["add_imm", 2, 0, immediate]] }], [TOP]);
    expect(scratch.slice(1, 3)).toEqual([word, (word + TOP) % 2 ** 32]);
  });

  test("load_offset moves both scratch addresses, which count only once moved", () => {
    expect(run([{ load: [["load_offset", 2001, 2000, -2000]] }], [1], [7, 8]).scratch[1]).toBe(8);
  });

  test("select reads only the side that it chooses", () => {
    expect(run([{ flow: [["select", 1, 0, 0, 9999]] }], [5]).scratch[1]).toBe(5);
  });

  test("a full bundle commits every write", () => {
    const copies = (count: number, slot: (index: number) => unknown[]) =>
      Array.from({ length: count }, (_, i) => slot(i));
    const bundle = {
      alu: copies(12, (i) => ["+", 100 + i, 1, 0]),
      valu: copies(6, (i) => ["vbroadcast", 112 + 8 * i, 1]),
      load: copies(2, (i) => ["vload", 160 + 8 * i, 0]),
      flow: [["vselect", 176, 1, 1, 1]],
    };
    const { scratch } = run([bundle], [0, ...Array(8).fill(1)], Array(8).fill(1));
    expect(scratch.slice(99, 185)).toEqual([0, ...Array(84).fill(1), 0]);
  });

  const strayWrite = ["const", 1536, 0];
  test.each([
    ["scratch_out_of_range", { alu: [["+", 0, 1536, 0]] }],
    ["scratch_out_of_range", { alu: [["+", -1, 0, 0]] }],
    ["scratch_out_of_range", { alu: [["+", 0, 2 ** 32, 0]] }],
    ["scratch_out_of_range", { valu: [["vbroadcast", 1529, 0]] }],
    ["bad_operands", { alu: [["+", 0, 0]] }],
    ["bad_operands", { flow: [["halt", 0]] }],
    ["bad_operands", { load: [["const", 0, "1"]] }],
    ["unknown_op", { alu: [["toString", 0, 0, 0]] }],
    ["unknown_engine", JSON.parse('{"__proto__": []}')],
    ["bad_program", null],
    ["bad_program", { alu: ["+", 0, 0, 0] }],
    ["pc_out_of_range", { flow: [["jump", -1]] }],
    // Of several faults, the first that is evaluated counts. Writes are checked last, scratch before memory.
    ["div_by_zero", { alu: [["//", 0, 0, 0], ["nope"]] }],
    ["unknown_op", { alu: [["nope"], ["//", 0, 0, 0]] }],
    ["slot_limit", { load: [["load", 0, 0], strayWrite, strayWrite] }],
    ["div_by_zero", { valu: [["%", 0, 1530, 0]] }],
    ["div_by_zero", { load: [strayWrite], store: [["store", 0, 0]], alu: [["//", 0, 0, 0]] }],
    ["unknown_engine", { load: [strayWrite], mul: [] }],
    ["scratch_out_of_range", { store: [["store", 0, 0]], load: [strayWrite] }],
  ])("%s: %j, but only if it runs", (code, bundle) => {
    expect(() => run([{}, bundle])).toThrow(failure(code, 1));
    expect(run([{ flow: [["jump", 2]] }, bundle, { flow: [["halt"]] }, bundle]).cycles).toBe(2);
  });

  test("a vector's memory address does not wrap", () => {
    expect(() => run([{ store: [["vstore", 0, 0]] }], [TOP], Array(8).fill(0))).toThrow(
      "address 4294967295 is outside",
    );
  });

  test("a bundle that fails changes nothing", () => {
    const bundle = { flow: [["trace_write", 0]], load: [["const", 1, 9]], store: [["vstore", 0, 0]] };
    const machine = new Machine([bundle as any], [1, 2, 3]);
    const before = machine.state();
    expect(() => machine.run()).toThrow("bundle 0: address 3 is outside the 3 words of memory");
    expect(machine.state()).toEqual(before);
  });

  test("pause returns once its bundle has committed, and halt is for good", () => {
    const program: any = [{ flow: [["pause"]], load: [["const", 0, 4]] }, { flow: [["halt"]] }, { alu: [] }];
    const machine = new Machine(program, [], { pause: true });
    expect([machine.run(), machine.state().scratch[0]]).toEqual(["paused", 4]);
    expect([machine.run(), machine.run(), machine.state().cycles]).toEqual(["stopped", "stopped", 2]);
  });

  test("debug slots see the words from before their bundle, and are ignored with debug off", () => {
    const program: any = [
      {
        load: [["const", 0, -1]],
        debug: [
          ["compare", 0, "old"],
          ["comment", "x"],
        ],
      },
      { debug: [["vcompare", 0, [[1, "new"], ...Array(7).fill("old")]]] },
    ];
    const runWith = (debug?: any) => new Machine(program, [], { debug }).run();
    expect([runWith(), runWith({ old: 0, "1,new": TOP })]).toEqual(["stopped", "stopped"]);
    expect(() => runWith({ old: 0, "1,new": 3 })).toThrow("bundle 1: word 0 is 4294967295; the debug table has 3");
    expect(() => runWith({})).toThrow(failure("debug_mismatch", 0));
  });
});

describe("bad input", () => {
  const endless: any = [{ flow: [["trace_write", 0]] }, { flow: [["jump", 0]] }];

  test("an endless program meets the step limit, and can be run further", () => {
    const machine = new Machine(endless, []);
    expect(() => machine.run(1001)).toThrow(failure("step_limit", 1));
    expect([machine.step(), machine.state().cycles]).toEqual(["running", 1002]);
  });

  test("a program that ends on its last allowed step is within the limit", () => {
    expect(runProgram([{}, { alu: [] }], [], { maxSteps: 2 }).cycles).toBe(1);
  });

  test("an endless trace meets its limit", () => {
    expect(() => new Machine(endless, [], { maxTraceWords: 5 }).run()).toThrow(failure("trace_limit", 0));
  });

  test.each([2 ** 32, -1, 0.5, NaN, "1", null, undefined, 1n])("%p is no word of memory", (word) => {
    expect(() => runProgram([], [0, word as any])).toThrow(/^mem\[1\] is .*: words are whole, from 0 to 4294967295$/);
  });

  test("a debug key that has no text is a bad operand", () => {
    const deep = JSON.parse("[".repeat(100_000) + "]".repeat(100_000));
    for (const key of [{ toString: 1 }, deep]) {
      const machine = new Machine([{ debug: [["compare", 0, key]] }], [], { debug: {} });
      expect(() => machine.run()).toThrow(failure("bad_operands", 0));
    }
  });

  test("a message shows hostile text escaped and cut short", () => {
    const start = () => run([{ alu: [[`\x1b[2J${"x".repeat(1e6)}`]] }]);
    expect(start).toThrow(/^bundle 0: alu has no opcode '\\x1B\[2Jx{1,100}$/);
  });
});
