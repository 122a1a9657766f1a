import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { firstDifference, keyOf, same } from "./compare";
import { copyPlain } from "./copy";

/** So few values that two draws are often equal, or nearly. */
const { value: small } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(0, -0, "0", NaN, null, undefined, 0n),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom("a", "0"), tie("value"), { maxKeys: 2, noNullPrototype: true }),
    fc.array(tie("value"), { maxLength: 2 }).map((items) => new Set(items)),
    fc.array(fc.tuple(tie("value"), tie("value")), { maxLength: 1 }).map((entries) => new Map(entries)),
    fc.nat(1).map((n) => new Date(n)),
    fc.uint8Array({ maxLength: 1, max: 1 }),
  ),
}));

test("same agrees with Node's strict deep equality, and equal keys mean the same value", () => {
  const values = fc.sample(small, { seed: 1, numRuns: 300 }).map((value) => ({ value, key: keyOf(value) }));
  let equalObjects = 0;
  for (const a of values) {
    expect(keyOf(copyPlain(a.value))).toBe(a.key);
    for (const b of values) {
      const equal = isDeepStrictEqual(a.value, b.value);
      if (same(a.value, b.value) !== equal || (a.key === b.key && !equal)) throw new Error(`${a.key} and ${b.key}`);
      if (equal && !Object.is(a.value, b.value)) equalObjects += 1;
    }
  }
  expect(equalObjects).toBeGreaterThan(values.length);
});

test.each([
  ["a null prototype", Object.assign(Object.create(null), { a: 1 }), { a: 1 }],
  ["the order of keys", { a: 1, b: 2 }, { b: 2, a: 1 }],
  ["the order of a set of objects", new Set([{ a: 1 }, { a: 2 }]), new Set([{ a: 2 }, { a: 1 }])],
  ["a Buffer for bytes", Buffer.from("xab").subarray(1), Uint8Array.of(97, 98)],
])("%s makes no difference", (_, a, b) => {
  expect([same(a, b), same(b, a)]).toEqual([true, true]);
});

test("states that a model can tell apart have different keys", () => {
  const shared = {};
  expect(keyOf([shared, shared])).not.toBe(keyOf([{}, {}]));
  expect(keyOf(new Set([1, 2]))).not.toBe(keyOf(new Set([2, 1])));
  expect(keyOf(["a,b"])).not.toBe(keyOf(["a", "b"]));
});

describe("cycles", () => {
  test("a tree whose nodes know their parent is compared in few steps", () => {
    let reads = 0;
    const tree = (last: string) => {
      const root = { children: [] as object[] };
      const parent = () => {
        if (++reads > 10_000) throw new Error("too many steps");
        return root;
      };
      for (const name of `abcdefgh${last}`)
        root.children.push(
          Object.assign(Object.defineProperty({}, "parent", { get: parent, enumerable: true }), { name }),
        );
      return root;
    };
    expect([same(tree("y"), tree("y")), same(tree("y"), tree("z"))]).toEqual([true, false]);
  });

  test("a pairing that was tried and failed is not taken for equal later", () => {
    const bury = (value: unknown) => Array.from({ length: 40 }).reduce((inner) => [inner], value);
    const [one, two] = [{ n: 1 }, { n: 2 }];
    expect(same(bury([new Set([one, { n: 2 }]), one]), bury([new Set([two, { n: 1 }]), two]))).toBe(false);
  });
});

test("firstDifference gives the path", () => {
  const holding = (n: number) => ({ same: 1, list: [0, new Map([["k", n]])] });
  expect(firstDifference(holding(1), holding(2))).toEqual({ path: ".list[1].k", expected: 1, actual: 2 });
});
