import { allowedViews, batchesIn, weakest, wrongView } from "./views";
import type { Aftermath } from "./views";

/** Before the workload, at four acks of which the third changed nothing, and at the end. */
const VIEWS = ["", "a", "ab", "ab", "abc", "abcd"];
const UNDISTURBED: Aftermath = { acked: 0, guarantee: "durable", rollback: 0, completed: false };

test.each<[Partial<Aftermath>, string[]]>([
  [{ acked: 0 }, ["", "a"]],
  [{ acked: 1 }, ["a", "ab"]],
  [{ acked: 4 }, ["abc", "abcd"]],
  [{ acked: 4, completed: true }, ["abcd"]],
  [{ acked: 1, guarantee: "prefix" }, ["", "a", "ab"]],
  [{ acked: 3, rollback: 1 }, ["a", "ab", "abc"]],
  [{ acked: 4, rollback: 1, completed: true }, ["abc", "abcd"]],
])("%j allows %j", (aftermath, allowed) => {
  expect([...new Set(allowedViews(VIEWS, { ...UNDISTURBED, ...aftermath }).map((at) => VIEWS[at]))]).toEqual(allowed);
});

test("changes that overlap reach further ahead", () => {
  expect(allowedViews(VIEWS, { ...UNDISTURBED, acked: 1 }, 3)).toEqual([1, 2, 3, 4]);
});

test("acks with one view are a batch only if they may be for one write", () => {
  const batch = { before: "a", after: "ab", changes: 2, required: 1, inOrder: false };
  expect(batchesIn(VIEWS, [2, 3], "durable", () => true)).toEqual([batch]);
  expect(batchesIn(VIEWS, [2, 3], "durable", () => false)).toEqual([]);
  expect(batchesIn(VIEWS, [3, 4], "durable", () => true)).toEqual([]);
});

test("after several faults the weakest guarantee applies", () => {
  expect([weakest([]), weakest(["durable", undefined, "prefix"]), weakest(["opens", "prefix"])]).toEqual([
    "durable",
    "prefix",
    "opens",
  ]);
});

test("a state is listed once, in whatever order its keys are", () => {
  const views = [{ a: 1, b: new Set([1, 2]) }, { b: new Set([2, 1]), a: 1 }, { a: 2 }];
  const { allowed } = wrongView({}, views, [0, 1, 2], false);
  expect(allowed.map(({ value }) => value)).toEqual(["{ a: 1, b: Set(2) { 1, 2 } }", "{ a: 2 }"]);
});
