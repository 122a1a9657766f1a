import fs from "node:fs";
import { isProgrammingError, isTimeout } from "./error-kinds";

function thrownBy(code: string): unknown {
  try {
    new Function("fs", `"use strict"; ${code}`)(fs);
  } catch (error) {
    return error;
  }
  throw new Error(`${code} did not throw`);
}

test.each([
  "missing",
  "x; let x",
  "new (class extends Object { constructor() { this.x = 1; } })()",
  "undefined.x",
  "null.x = 1",
  "const { x } = undefined",
  "const [x] = undefined",
  "const [x] = {}",
  "({}).f()",
  "new (() => {})()",
  "(class {})()",
  "class A extends undefined {}",
  "Map()",
  "for (const x of 1);",
  "Math.max(...undefined)",
  "Math.max(...{})",
  "new Map([1])",
  "'x' in 1",
  "1 instanceof undefined",
  "const x = 1; x = 2",
  "Object.freeze({ x: 1 }).x = 2",
  "Object.freeze([]).push(1)",
  "delete Object.freeze({ x: 1 }).x",
  "({ get x() { return 1; } }).x = 2",
  "'text'.x = 1",
  "1n + 1",
  "`${Symbol()}`",
  "`${Object.create(null)}`",
  "Object.keys(undefined)",
  "JSON.stringify(1n)",
  "const a = {}; a.a = a; JSON.stringify(a)",
  "[].reduce(() => {})",
  "[1].map()",
  "[2, 1].sort(1)",
  "new WeakMap().set(1, 1)",
  "(0, new Map().get)(1)",
  "(0, ''.trim)()",
  "class A { #x; static f(o) { return o.#x; } } A.f({})",
  "class A { #m() {} static f(o) { o.#m(); } } A.f({})",
  "(function again() { again(); })()",
  "try { missing; } catch (error) { throw new AggregateError([error]); }",
  "fs.closeSync(undefined)",
  "try { missing; } catch (cause) { throw new Error('could not save', { cause }); }",
])("%s is a programming error", (code) => {
  expect(isProgrammingError(thrownBy(code))).toBe(true);
});

test.each([
  "throw new TypeError('fetch failed')",
  "throw new TypeError('the store is closed')",
  "throw new Error('x is not a function')",
  "throw { name: 'constructor' }",
  "throw null",
  "JSON.parse('{')",
  "new URL('')",
  "fs.readFileSync('/no/such/file')",
  "const error = new Error(); error.cause = error; throw error",
])("%s is none", (code) => {
  expect(isProgrammingError(thrownBy(code))).toBe(false);
});

test("a timeout is known by its name, code, message or cause", () => {
  const timeouts = [
    new DOMException("", "TimeoutError"),
    Object.assign(new Error(), { code: "ETIMEDOUT" }),
    new Error("the request timed out"),
    new TypeError("fetch failed", { cause: Object.assign(new Error(), { code: "UND_ERR_HEADERS_TIMEOUT" }) }),
  ];
  expect([...timeouts, new Error("two holders")].map(isTimeout)).toEqual([true, true, true, true, false]);
});
