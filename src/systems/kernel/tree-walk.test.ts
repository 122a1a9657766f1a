import seedrandom from "seedrandom";
import { STANDARD_SHAPE, buildImage, buildNaiveKernel, hash, runProgram, walkTree } from ".";
import { casesOf } from "./testing/cases";

test("the hash gives its check values", () => {
  expect([0, 1, 123456789, 4294967295].map(hash)).toEqual([1800329511, 3028713910, 3651903009, 4268016002]);
});

test.each(casesOf("workloads.jsonl"))("$name", ({ mem, expect: expected, ...shape }) => {
  expect(walkTree(mem)).toEqual(expected.mem);
  expect(runProgram(buildNaiveKernel(shape), mem)).toMatchObject({
    mem: expected.mem,
    cycles: expected.baseline_cycles,
  });
  expect(buildImage(shape).slice(0, 7)).toEqual(mem.slice(0, 7));
});

test("the naive kernel takes 147,734 cycles at the standard size", () => {
  const program = buildNaiveKernel(STANDARD_SHAPE);
  const image = buildImage(STANDARD_SHAPE, seedrandom("standard"));
  const { mem, cycles } = runProgram(program, image);
  expect([cycles, mem.length]).toEqual([147734, 2566]);
  expect(mem).toEqual(walkTree(image));
  const slots: Record<string, number> = {};
  for (const bundle of program) for (const engine in bundle) slots[engine] = (slots[engine] ?? 0) + 1;
  expect(slots).toEqual({ alu: 118784, load: 12564, store: 8192, flow: 8194 });
});

test("the largest batch fits in scratch, and one more is refused", () => {
  const shape = { height: 1, rounds: 1, batch: 1516 };
  const image = buildImage(shape, seedrandom("largest"));
  expect(runProgram(buildNaiveKernel(shape), image).mem).toEqual(walkTree(image));
  expect(() => buildNaiveKernel({ ...shape, batch: 1517 })).toThrow("batch must be a whole number from 1 to 1516");
});
