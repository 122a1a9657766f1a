import { judgeView, weakest } from "./views";
import type { Aftermath } from "./views";

/** Before the workload, at four acks of which the third changed nothing, and at the end. */
const VIEWS = ["", "a", "ab", "ab", "abc", "abcd"];
const CALM: Aftermath = { acked: 0, guarantee: "durable", rollback: 0, completed: false };

test.each<[Partial<Aftermath>, string[]]>([
  [{ acked: 0 }, ["", "a"]],
  [{ acked: 1 }, ["a", "ab"]],
  [{ acked: 4 }, ["abc", "abcd"]],
  [{ acked: 4, completed: true }, ["abcd"]],
  [{ acked: 1, guarantee: "prefix" }, ["", "a", "ab"]],
  [{ acked: 1, guarantee: "opens" }, ["", "a", "ab", "abc", "abcd", "invented"]],
  [{ acked: 3, rollback: 1 }, ["a", "ab", "abc"]],
  [{ acked: 4, rollback: 1, completed: true }, ["abc", "abcd"]],
])("%j allows %j", (aftermath, allowed) => {
  const candidates = [...new Set(VIEWS), "invented"];
  expect(candidates.filter((view) => !judgeView(view, VIEWS, { ...CALM, ...aftermath }))).toEqual(allowed);
});

test("an older view is lost data, and any other a wrong state", () => {
  const kinds = ["", "abc", "invented"].map((view) => judgeView(view, VIEWS, { ...CALM, acked: 1 })?.kind);
  expect(kinds).toEqual(["lost-write", "wrong-state", "wrong-state"]);
});

test("after several faults the weakest guarantee applies", () => {
  expect([weakest([]), weakest(["durable", undefined, "prefix"]), weakest(["opens", "prefix"])]).toEqual([
    "durable",
    "prefix",
    "opens",
  ]);
});
