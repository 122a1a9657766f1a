import fs from "node:fs";
import path from "node:path";
import { inspect } from "node:util";
import fc from "fast-check";
import { UsageError } from "../types/errors";
import type { Plan } from "../types/plan";
import { formatCounterexample, parseCounterexample } from "./counterexample";

const fixture = (name: string) => fs.readFileSync(path.join(__dirname, "../../properties/fixtures", name), "utf8");
const MODEL = fixture("format-1/model.json");
const parse = (text: string) => parseCounterexample(text, "saved.json");

/** Tells apart all that a model could: types, prototypes, holes, the order of keys, and every code unit. */
const exactly = (value: unknown) => inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null });

function roundTrip(args: Record<string, unknown>) {
  const plan: Plan = { seed: 1, fs: "posix", steps: [{ op: "command", name: "put", args, process: 0, client: 0 }] };
  const bytes = Buffer.from(formatCounterexample({ spec: "a.ts", name: "a", found: "", plan }));
  return (parse(bytes.toString()).plan.steps[0] as { args: unknown }).args;
}

test("arguments round-trip exactly", () => {
  const anything = fc.anything({
    key: fc.oneof(fc.string(), fc.constantFrom("$", "value", "__proto__", "toJSON", "constructor")),
    stringUnit: fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit)),
    withBigInt: true,
    withBoxedValues: true,
    withDate: true,
    withMap: true,
    withNullPrototype: true,
    withObjectString: true,
    withSet: true,
    withSparseArray: true,
    withTypedArray: true,
  });
  fc.assert(
    fc.property(anything, (value) => expect(exactly(roundTrip({ value }))).toBe(exactly({ value }))),
    { seed: 1, numRuns: 1500 },
  );
});

test.each<[string, unknown]>([
  ["a view of part of a buffer", new Uint16Array([1, 2, 3]).subarray(1)],
  ["a Buffer", Buffer.from([0, 255])],
  ["a lone surrogate", "\udc00a\ud800"],
  ["an invalid date", new Date(NaN)],
  ["what looks like a tag", { $: "undefined" }],
  ["a boxed -0", Object(-0)],
  ["a regular expression", /a\/b/giu],
])("so does %s", (_, value) => {
  expect(exactly(roundTrip({ $: value }))).toBe(exactly({ $: value }));
});

test.each(["model.json", "gap.json"])("%s of format version 2 is written again with the same steps", (name) => {
  const text = fixture(`format-2/${name}`);
  expect(JSON.parse(formatCounterexample(parse(text)))).toEqual(JSON.parse(text));
});

describe("format version 1", () => {
  test.each(["model.json", "scenario.json"])("%s is written again with all that its steps held", (name) => {
    const text = fixture(`format-1/${name}`);
    const written = formatCounterexample(parse(text));
    expect(JSON.parse(written).steps).toMatchObject(JSON.parse(text).steps);
    expect(parse(written)).toEqual(parse(text));
  });

  test("its power losses take no details, and its full disks are preallocated", () => {
    const faults = parse(MODEL).plan.steps.flatMap((step) => step.faults ?? []);
    expect(faults.filter(({ kind }) => kind === "powerLoss" || kind === "diskFull")).toMatchObject([
      { kind: "diskFull", preallocated: true },
      { image: [1, 0], details: [] },
      { image: "harshest", details: [] },
    ]);
  });

  test("its arguments keep their meaning", () => {
    const values = parse(MODEL).plan.steps.flatMap((step) => (step.op === "command" ? [step.args.value] : []));
    expect(exactly(values.slice(0, 3))).toBe(
      exactly([
        [null, true, 1.5, "\ud800", undefined, NaN, -0, -Infinity, -12n],
        [new Map([["a", 1]]), new Set([2]), new Date(Date.UTC(2026, 0, 5, 9)), /a+/g, Object("b")],
        [
          Buffer.from([1, 2]),
          new Int16Array([-1]),
          new Uint8Array([3]).buffer,
          Object.assign(new Array(3), { 1: "x" }),
          Object.assign(Object.create(null), { k: 1 }),
          { $: 1 },
        ],
      ]),
    );
  });
});

test("a file is read the same however an editor has laid it out", () => {
  const layout = fc.record({
    bom: fc.constantFrom("", "\uFEFF"),
    indent: fc.constantFrom<string | number>(0, 1, 4, "\t"),
    newline: fc.constantFrom("\n", "\r\n", "\r", " \n\n"),
    end: fc.constantFrom("", "\n\n"),
    reversed: fc.boolean(),
  });
  fc.assert(
    fc.property(layout, ({ bom, indent, newline, end, reversed }) => {
      const fields = Object.entries(JSON.parse(MODEL));
      const text = JSON.stringify(Object.fromEntries(reversed ? fields.toReversed() : fields), null, indent) + end;
      expect(exactly(parse(bom + text.replaceAll("\n", newline)))).toBe(exactly(parse(MODEL)));
    }),
    { seed: 1, numRuns: 60 },
  );
});

describe("a damaged file is read or refused with a remedy, and never crashes the reader", () => {
  function readOrRefuse(text: string) {
    try {
      const saved = parse(text);
      expect(exactly(parse(formatCounterexample(saved)).plan.steps.map(({ op }) => op))).toBe(
        exactly(saved.plan.steps.map(({ op }) => op)),
      );
      return "read";
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      expect(error).toMatchObject({ place: "saved.json", remedy: expect.stringMatching(/\w\.$/) });
      return "refused";
    }
  }

  test("cut anywhere", () => {
    for (let length = 0; length < MODEL.trimEnd().length; length += 7) {
      expect(readOrRefuse(MODEL.slice(0, length))).toBe("refused");
    }
  });

  test("with random text put in", () => {
    const edit = fc.tuple(fc.nat(MODEL.length), fc.nat(4), fc.string({ maxLength: 3 }));
    const results = fc
      .sample(edit, { seed: 1, numRuns: 1000 })
      .map(([at, cut, text]) => readOrRefuse(MODEL.slice(0, at) + text + MODEL.slice(at + cut)));
    expect(new Set(results)).toEqual(new Set(["read", "refused"]));
  });

  test("with any one value replaced", () => {
    const others = [undefined, null, -1, 1e300, "", "toString", [], [[]], [null], {}, { $: "Map" }, { toString: 1 }];
    let values = 0;
    JSON.parse(MODEL, () => values++);
    for (let target = 0; target < values; target++) {
      for (const other of others) {
        let position = 0;
        readOrRefuse(JSON.stringify(JSON.parse(MODEL, (_, value) => (position++ === target ? other : value))) ?? "");
      }
    }
    expect(values).toBeGreaterThan(100);
  });

  test("with several values replaced by any JSON, or by other parts of the file", () => {
    const parts: unknown[] = [];
    JSON.parse(MODEL, (_, value) => (parts.push(value), value));
    const tagged = fc.record({
      $: fc.constantFrom(...[...MODEL.matchAll(/"\$":"(\w+)"/g)].map(([, tag]) => tag)),
      value: fc.jsonValue({ maxDepth: 2 }),
    });
    const change = fc.tuple(fc.nat(parts.length - 1), fc.oneof(fc.jsonValue(), tagged, fc.constantFrom(...parts)));
    const results = new Set<string>();
    fc.assert(
      fc.property(fc.array(change, { minLength: 1, maxLength: 3 }), (list) => {
        const changes = new Map(list);
        let position = -1;
        const changed = JSON.parse(MODEL, (_, value) => (changes.has(++position) ? changes.get(position) : value));
        results.add(readOrRefuse(JSON.stringify(changed)));
      }),
      { seed: 1, numRuns: 1000 },
    );
    expect(results).toEqual(new Set(["read", "refused"]));
  });

  test("nested beyond any stack", () => {
    expect(readOrRefuse(MODEL.replace('{"value":1}', `{"value":${"[".repeat(1e5)}${"]".repeat(1e5)}}`))).toBe(
      "refused",
    );
  });

  test("the message names the field", () => {
    expect(() => parse(MODEL.replace('"op":"wait"', '"op":"wiat"'))).toThrow(/steps\[8\]\.op .*Did you mean "wait"/);
  });
});
