import fc from "fast-check";
import { validateState, validateTasks } from ".";
import { STATE, TASK, TASKS } from "./testing/folder";

test("names every fault of a file, each with its place", () => {
  const tasks = { bot_current: [TASK, 7], bot_queue: [{ ...TASK, title: null }], human: {} };
  expect(validateTasks(JSON.stringify(tasks)).faults.map((fault) => fault.message)).toEqual([
    "has an object as human, which must be an array",
    "lacks the field done_today",
    "has 7 as bot_current[1], which must be a task",
    "has null as bot_queue[0].title, which must be a string",
    "repeats the id T004 at bot_queue[0]",
  ]);
});

test("every proper prefix of a file is cut off, whatever its strings hold", () => {
  const text = JSON.stringify({ ...STATE, note: '",}\\' });
  const prefixes = Array.from({ length: text.length - 1 }, (_, index) => text.slice(0, index + 1));
  expect(new Set(prefixes.map((prefix) => validateState(prefix).faults[0]?.code))).toEqual(new Set(["cut-off"]));
});

test("nesting that would overflow the stack is a fault", () => {
  const text = `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  expect(validateState(text).faults).toMatchObject([{ code: "too-deep" }]);
});

test("never throws, and is valid exactly when it names no fault", () => {
  const spoiled = fc
    .tuple(fc.constantFrom(...Object.keys({ ...STATE, ...TASKS })), fc.jsonValue())
    .map(([field, value]) => JSON.stringify({ ...STATE, ...TASKS, [field]: value }));
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), fc.string({ unit: "binary" }), fc.json(), spoiled), (input) =>
      [validateState(input), validateTasks(input)].every(({ valid, faults }) => valid === (faults.length === 0)),
    ),
    { seed: 1, numRuns: 1000 },
  );
});
