import { BeyondLimits } from "../types/errors";
import { MAX_DEPTH_LEVELS, copyPlain, snapshot } from "./copy";

describe.each([
  ["copyPlain", copyPlain],
  ["snapshot", snapshot],
])("%s", (_, copy: (value: any) => any) => {
  const sample = () => ({
    list: [undefined, NaN, -0, 1n, { n: 1 }],
    map: new Map([[{ key: 1 }, [1]]]),
    set: new Set([[1]]),
    date: new Date(5),
    buffer: Buffer.from("ab"),
    floats: Float64Array.of(0.5),
  });

  test("is equal to the original, and no later change to that reaches it", () => {
    const original = sample();
    const copied = copy(original);
    (original.list[4] as any).n = 2;
    for (const [key, value] of original.map) value.push(++key.key);
    for (const item of original.set) item.pop();
    original.date.setTime(6);
    original.buffer.fill(0);
    original.floats.fill(0);
    expect(copied).toStrictEqual(sample());
  });

  test("keeps shared references and cycles", () => {
    const node: any = {};
    node.self = node;
    const [first, second] = copy([node, node]);
    expect([first === second, first.self === first, first === node]).toEqual([true, true, false]);
  });

  test("takes __proto__ for a key like any other", () => {
    const copied = copy(JSON.parse('{"__proto__":{"polluted":true}}'));
    expect([Object.keys(copied), copied.polluted]).toEqual([["__proto__"], undefined]);
  });

  test("gives up on endless nesting before the stack does", () => {
    const deep = Array.from({ length: 2 * MAX_DEPTH_LEVELS }).reduce((inner) => ({ inner }), {});
    expect(() => copy(deep)).toThrow(BeyondLimits);
  });
});

class Store {
  size = 1;
}
class Tally extends Map {}
class Stack extends Array {}

test.each([
  ["a function", () => 1],
  ["a symbol", Symbol("s")],
  ["an instance of Store", new Store()],
  ["an instance of Tally", new Tally()],
  ["an instance of Stack", new Stack()],
])("copyPlain refuses %s, which it cannot copy faithfully", (found, value) => {
  expect(() => copyPlain({ nested: [value] })).toThrow(`${found} is not plain data`);
});

test("snapshot reduces instances to their data", () => {
  const error = Object.assign(new TypeError("no"), { code: "ENO" });
  expect(snapshot([new Store(), new Tally(), error, new URL("file:///a")])).toStrictEqual([
    { size: 1 },
    new Map(),
    { name: "TypeError", message: "no", code: "ENO" },
    "file:///a",
  ]);
});
