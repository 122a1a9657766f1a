import { fitsBatch } from "./batch";
import type { Batch } from "./batch";

const THREE = { changes: 3, required: 0, inOrder: false };
const keys = { before: { z: 0 }, after: { z: 0, a: "one", b: "two", c: "three" } };
const counted = { before: { count: 0, list: [] }, after: { count: 3, list: ["a", "b", "c"] } };

test.each<[string, unknown, Partial<Batch>, string]>([
  ["any of the changes", { z: 0, b: "two" }, keys, "fits"],
  ["fewer than were acknowledged", { z: 0, b: "two" }, { ...keys, required: 2 }, "differs"],
  ["the loss of older data", { a: "one" }, keys, "differs"],
  ["a cut value", { z: 0, a: "on" }, keys, "differs"],
  ["an invented key", { z: 0, d: "four" }, keys, "differs"],
  ["a value that may have been overwritten", { z: 0, a: "uno" }, keys, "unclear"],
  ["more entries than changes", { z: 0, a: "one" }, { ...keys, changes: 2 }, "unclear"],
  ["a gap, where only the first few may be there", { z: 0, b: "two" }, { ...keys, inOrder: true }, "unclear"],
  ["a list with its count", { count: 2, list: ["a", "c"] }, counted, "fits"],
  ["a list with another count", { count: 1, list: ["a", "c"] }, counted, "differs"],
  ["whole lines of a file that was not there", "a\nb\n", { before: null, after: "a\nb\nc\n" }, "fits"],
  ["half a line", "a\nb", { before: null, after: "a\nb\nc\n" }, "differs"],
])("%s", (_, view, batch, fit) => {
  expect(fitsBatch(view, { ...THREE, ...batch } as Batch)).toBe(fit);
});
