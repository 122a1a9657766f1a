import { inspect } from "node:util";
import fc from "fast-check";
import { wrapValue, wrapWords } from "./wrap";

const squeezed = (text: string) => text.replaceAll(" ", "");

test("a value breaks between its outermost parts, and never inside a string", () => {
  const text =
    "{ name: 'a, b, c, d, e', tasks: { now: [ 'write', 'test' ], later: [ 'ship' ] }, done: true, by: 'nobody' }";
  expect(wrapValue(text, 40)).toEqual([
    "{ name: 'a, b, c, d, e',",
    "  tasks: { now: [ 'write', 'test' ],",
    "    later: [ 'ship' ] },",
    "  done: true, by: 'nobody' }",
  ]);
});

test("a wrapped value is the same value", () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 4 }), fc.integer({ min: 20, max: 60 }), (value, width) => {
      const text = inspect(value, { depth: null, breakLength: Infinity, compact: true });
      expect(wrapValue(text, width).join("\n").replace(/\n */g, " ")).toBe(text);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("wrapped words fit, lose nothing, and split no character", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "bcd", " ", "😀"), maxLength: 120, size: "max" });
  fc.assert(
    fc.property(texts, (text) => {
      const lines = wrapWords(text, 30, "    ");
      expect(lines.filter((line) => line.length > 30 || /\p{Surrogate}/u.test(line))).toEqual([]);
      expect(squeezed(lines.join(""))).toBe(squeezed(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});
