import fc from "fast-check";
import { TestQueue } from "./test-queue";

const testsOf = (reaches: boolean[], saved: number): any[] =>
  reaches.map((reached, index) => ({
    by: index < saved ? "saved.json" : index,
    mutants: Uint8Array.of(reached ? 32 : 0),
  }));

test("saved counterexamples come first, then the killers of the nearest mutants, then the rest in order", () => {
  const queue = new TestQueue(5, testsOf([true, true, true, false, true, true, true], 1));
  const killers = [
    { mutant: 0, test: 4 },
    { mutant: 4, test: 3 },
    { mutant: 7, test: 6 },
  ];
  expect(queue.take(9, killers)).toEqual([0, 6, 4, 1, 2, 5]);
});

test("whatever the killers, every test that reaches the mutant comes once, and no other", () => {
  const killers = fc.array(fc.record({ mutant: fc.nat(9), test: fc.nat(11) }));
  const reaches = fc.array(fc.boolean(), { minLength: 12, maxLength: 12 });
  fc.assert(
    fc.property(reaches, fc.nat(3), fc.array(fc.tuple(fc.nat(4), killers)), (reached, saved, rounds) => {
      const queue = new TestQueue(5, testsOf(reached, saved));
      const taken = [...rounds.flatMap(([count, known]) => queue.take(count, known)), ...queue.take(12, [])];
      expect(taken.sort((a, b) => a - b)).toEqual(reached.flatMap((yes, index) => (yes ? [index] : [])));
      expect(queue.length).toBe(taken.length);
    }),
    { seed: 1 },
  );
});
