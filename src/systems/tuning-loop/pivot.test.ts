import type { Attempt } from "./formats";
import { blockedFamilies, offlineDirective } from "./pivot";

/** Each word is a family and its cycles; `!` marks an incorrect attempt, and `?` an invalid one. */
function history(text: string): Attempt[] {
  return [...text.matchAll(/([a-z]+)(\d+)([!?]?)/g)].map(([, family, cycles, mark], index) => ({
    plan: index + 1,
    tags: [family!, "unroll"],
    cycles: Number(cycles),
    correct: mark !== "!",
    valid: mark !== "?",
  }));
}

test.each([
  ["", [], "vectorize"],
  ["memory100", [], "memory"],
  ["memory100 memory91", ["memory"], "arithmetic"],
  ["memory100 memory90", [], "memory"],
  ["memory100 memory90 memory10", ["memory"], "arithmetic"],
  ["memory100 memory10!", ["memory"], "arithmetic"],
  ["memory100 memory10?", ["memory"], "arithmetic"],
  ["memory100! memory10", ["memory"], "arithmetic"],
  ["control5 memory100 memory90", [], "memory"],
  ["memory100 memory100 control100", [], "control"],
  ["memory100 control100 memory100", [], "memory"],
  ["control100 control100", ["control"], "vectorize"],
])("after [%s], %j is blocked and the offline planner takes %s", (text, blocked, next) => {
  expect(blockedFamilies(history(text))).toEqual(blocked);
  expect(offlineDirective(history(text)).family).toBe(next);
});
