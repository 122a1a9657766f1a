import { compileSchema } from "./schema";

test("a fault in the input is named by its place", () => {
  const properties = { n: { type: "integer" }, mail: { format: "email" } };
  const check = compileSchema({ type: "object", properties, required: ["n"], additionalProperties: false });
  expect([{ n: 1, mail: "any" }, { n: "1" }, {}, { n: 1, m: 2 }, []].map(check)).toEqual([
    undefined,
    "input/n must be integer",
    "input must have required property 'n'",
    'input must NOT have additional properties: "m"',
    "input must be object",
  ]);
});

test("a pattern that backtracks without end refuses the input", () => {
  const check = compileSchema({ type: "object", properties: { words: { pattern: "^(\\w+\\s?)*$" } } }, 100);
  expect(check({ words: `${"a".repeat(60)}!` })).toBe("input could not be checked against the schema within 100 ms");
});

test.each([
  [{ $schema: "http://json-schema.org/draft-07/schema#" }, { items: [{ type: "string" }] }],
  [{}, { prefixItems: [{ type: "string" }] }],
])("%j chooses the dialect", (dialect, tuple) => {
  const check = compileSchema({ ...dialect, type: "object", properties: { pair: { type: "array", ...tuple } } });
  expect([{ pair: ["a", 1] }, { pair: [1] }].map(check)).toEqual([undefined, "input/pair/0 must be string"]);
});

test.each([
  [{ type: "string" }, 'must be "object"'],
  [{ properties: { a: true } }, "each of its properties"],
  [{ required: "a" }, "list of names"],
  [{ $async: true }, "$async"],
  [{ properties: { a: { type: "text" } } }, "text"],
  [{ properties: { a: { $ref: "#/nowhere" } } }, "nowhere"],
])("the schema %j is refused", (schema, reason) => {
  expect(() => compileSchema({ type: "object", ...schema })).toThrow(reason);
});
