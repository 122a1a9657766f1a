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

const json = JSON.stringify;
const nested = (levels: number): unknown => (levels === 0 ? 0 : [nested(levels - 1)]);
const fault = (code: string, place = "") => ({ code, message: expect.stringContaining(place) });

describe.each([
  ["state.json", validateState, STATE],
  ["tasks.json", validateTasks, TASKS],
])("%s", (_, validate, fields) => {
  const valid = { ...fields, note: 'a "},]" \\ é' };

  test.each([
    ["a BOM and CRLF", Buffer.from(`\uFEFF${json(valid, null, 2).replaceAll("\n", "\r\n")}`)],
    ["two BOMs", `\uFEFF\uFEFF${json(valid)}`],
    ["64 levels", json({ ...valid, more: nested(63) })],
  ])("may have %s", (_, contents) => {
    expect(validate(contents)).toMatchObject({ valid: true, faults: [], warnings: [] });
  });

  test.each([
    ["not-an-object", "null"],
    ["not-an-object", "42"],
    ["not-an-object", json([valid])],
    ["empty", ""],
    ["empty", " \n"],
    ["cut-off", '"a\\"'],
    ["cut-off", json(valid).slice(0, -1)],
    ["trailing-comma", `${json(valid).slice(0, -1)},\n}`],
    ["invalid-json", `${json(valid)}x`],
    ["torn-utf8", Buffer.from(json(valid)).filter((byte) => byte !== 0xa9)],
    ["too-deep", json({ ...valid, more: nested(64) })],
  ])("has the one fault %s (%#)", (code, contents) => {
    expect(validate(contents)).toMatchObject({ valid: false, faults: [{ code }] });
  });

  test.each(Object.keys(fields))("needs %s, of the right type", (field) => {
    expect(validate(json({ ...valid, [field]: undefined })).faults).toEqual([fault("missing-field", field)]);
    expect(validate(json({ ...valid, [field]: true })).faults).toEqual([fault("wrong-type", field)]);
  });
});

test.each([
  ...[0, 1.5, "1"].map((value) => ["version", value] as const),
  ...[-1, 1.5, "1"].map((value) => ["current_step", value] as const),
  ["current_task", ""] as const,
])("%s may not be %j", (field, value) => {
  expect(validateState(json({ ...STATE, [field]: value })).faults).toEqual([fault("wrong-type", field)]);
});

test("step 0 is valid, and an unknown status only a warning", () => {
  expect(validateState(json({ ...STATE, current_step: 0, status: "napping" }))).toMatchObject({
    valid: true,
    warnings: [fault("unknown-status", "napping")],
  });
});

test.each([
  [[null], [fault("wrong-type", "human[0]")]],
  [[{ id: "T2", status: "done" }], [fault("missing-field", "human[0].title")]],
  [[0, 0].map((id) => ({ ...TASK, id })), [fault("wrong-type", "human[0].id"), fault("wrong-type", "human[1].id")]],
  [[TASK], [fault("duplicate-id", "human[0]")]],
])("the lane %j has its faults named", (human, faults) => {
  expect(validateTasks(json({ ...TASKS, human })).faults).toEqual(faults);
});
