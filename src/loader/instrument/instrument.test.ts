import { createContext, runInContext } from "node:vm";
import { DEAD } from "../../sim/kernel";
import { FUEL } from "../index";
import { realGlobal, removeProjects, run, startProcess, thrownBy } from "../testing/host";

afterAll(removeProjects);

/** Each is the body of a sloppy function, and must give what it gives uninstrumented. */
const PROGRAMS = [
  "globalThis.x = 1; return x",
  "implicit = 2; return [globalThis.implicit, delete implicit, typeof implicit]",
  "return missing",
  "return [typeof missing, typeof (missing)]",
  "'use strict'; missing = 1",
  "missing++",
  "globalThis.u = undefined; globalThis.n = null; return [u, n]",
  "globalThis.a = 1; return { a, JSON: typeof JSON }",
  "({ a, b = 2, c: [d, ...e], ...f } = { a: 1, c: [3, 4], z: 5 }); return [a, b, d, e, f, globalThis.b]",
  "for (k in { p: 1 }); for ([v] of [[2]]); return [k, v]",
  "f = function () {}; g = () => {}; [h = class {}] = []; globalThis.i = 0; i ||= () => {}; return [f, g, h, i].map(x => x.name)",
  "globalThis.who = function () { 'use strict'; return this }; return [who(), who`a`, who?.()]",
  "globalThis.A = { B: class { x = 1 } }; return new A.B().x",
  "var a = 1\nparseInt('2')\nvar b = function () {}\nisNaN(1)\nreturn a",
  "var a = 1\nif (a) a = 2\nthis.z = 3\nswitch (a) { case 2: a = 4\nisNaN(a) }\nreturn [a, z]",
  "return [(function () { return this })() === globalThis, (function () { return () => this })()() === globalThis]",
  "return (function () { 'use strict'\n return this })()",
  "function F() { this.G = Array; return new this.G(2).length } return F()",
  "{ function hoisted() { return 1 } } return hoisted()",
  "'use strict'; { function hidden() {} } return typeof hidden",
  "globalThis.x = 'outer'; return (function (a = x) { var x = 'inner'; return a })()",
  "var f = function self() { return typeof self }; var C = class K { static k = typeof K }; return [f(), C.k, typeof K]",
  "try { throw { a: 1 } } catch ({ a, b = a + 1 }) { var r = [a, b] } return [r, typeof a]",
  "var n = 0; outer: inner: for (;;) { do if (++n > 3) break outer; else continue inner\nwhile (0) } return n",
  "var n = 0; if (n) while (n) n--; else n = 7; return n",
  "globalThis.q = 5; class A { a = q\n b = () => q; static c = q + 1; static { var s = q; A.d = s } #p = q; get p() { return #p in this && this.#p } } var o = new A; return [o.a, o.b.name, A.c, A.d, o.p, typeof s]",
  "return [(() => ({ a: 1 }))(), (x => y => (x, y))(1)(2), (() => function () {})().name]",
  "function* g() { var a = yield\n[1].length; yield* [a, yield 2] } var i = g(); return [i.next(), i.next(5), i.next(6), i.next()]",
  "var o = { a: 1, m() { return this.a } }; globalThis.b = 2; with (o) { a = 3; c = 4; return [m(), b, typeof nope, globalThis.c, undefined] }",
  "with ({}) return nope",
  "with (new Proxy({}, { has: () => true, get: (t, k) => k === 'w' ? 9 : undefined })) for (;;) return w",
  "var local = 1; eval('var made = local + 1; leaked = 3'); return [made, globalThis.leaked, typeof nope]",
  "'use strict'; var local = 1; return eval('eval(\"[local, typeof nope, typeof Math]\")')",
  "return [eval('1; var a = 2'), eval(5), eval('for (var i = 0; i < 3; i++) i'), eval()]",
  "return eval('(')",
  "var local = 1; return [(0, eval)('typeof local'), (0, eval)('this') === globalThis]",
  "(0, eval)('var v = 1; function up() { return ++v } let l = 1'); up(); return [v, globalThis.up.name, typeof l]",
  "return [Function('return this')() === globalThis, new Function('a', 'b', 'return a + b // c')(1, 2), Function().name]",
  "return [(() => {}).constructor === Function, (() => {}) instanceof Function, Function.name]",
  "return [(() => {}).constructor('return this')(), [].constructor.constructor('return this')()].map(g => g === globalThis)",
  "return Function('}, function () {')",
  "var G = Object.getPrototypeOf(function* () {}).constructor; return [G.name, G('yield this')().next().value === globalThis]",
  "var o = { constructor() { return this.a }, a: 1 }, n = null; return [o.constructor(), n?.constructor.name, n?.a.constructor, delete o.constructor]",
  "function f(a = Math.abs(-1)) { for (var i = 0; i < 2; i++) a++; return isNaN(a) || a } return new Function('return ' + f)()()",
  "class Callable extends Function { hi() { return 1 } } var c = new Callable('return 2'); return [c.hi(), c()]",
  "globalThis.t = 1; return `a${t}b${`${t}`}`",
];

function outcome(work: () => unknown): string {
  try {
    return JSON.stringify(work()) ?? "undefined";
  } catch (error: any) {
    return `threw ${error.name}`;
  }
}

test.each(PROGRAMS)("behaves as it does in V8: %s", (program) => {
  const wrapped = `(function () {${program}\n})()`;
  const before = Object.getOwnPropertyNames(realGlobal);
  const expected = outcome(() => runInContext(wrapped, createContext()));
  expect(outcome(() => run({ "a.cjs": `module.exports = ${wrapped}` }))).toBe(expected);
  expect(outcome(() => startProcess().system.evaluate(wrapped))).toBe(expected);
  expect(Object.getOwnPropertyNames(realGlobal)).toEqual(before);
});

test("no route reaches a global of the host", () => {
  realGlobal.hostOnly = 1;
  try {
    const routes = [
      "typeof hostOnly",
      "eval('typeof hostOnly')",
      "(0, eval)('typeof hostOnly')",
      "eval('(0, eval)(\"typeof hostOnly\")')",
      "Function('return typeof hostOnly')()",
      "(function () { return typeof this.hostOnly })()",
      "(function () { return eval('typeof this.hostOnly') })()",
      "(function () { with ({}) return typeof hostOnly })()",
      "(() => {}).constructor('return typeof hostOnly')()",
    ];
    expect(routes.map((route) => run({ "a.cjs": `module.exports = ${route}` }))).toEqual(routes.map(() => "undefined"));
  } finally {
    delete realGlobal.hostOnly;
  }
});

test("a file may declare the name of a global", () => {
  expect(run({ "a.cjs": "const process = require('os'); module.exports = typeof process.cpus" })).toBe("function");
});

describe("guards", () => {
  test.each([
    "try { kill() } catch { ran() }",
    "try { kill() } catch ({ a = ran() }) {}",
    "try { kill() } finally { ran() }",
    "for (;;) try { kill() } catch {}",
    "die(); (() => ran())()",
    "die(); (function (a = ran()) {})()",
    "die(); ({ get a() { ran() } }).a",
    "die(); new (class { a = ran() })",
    "die(); new (class { constructor() { 'use strict'; ran() } })",
    "die(); for (const a of [1]) ran()",
    "die(); Function('ran()')()",
    "const g = (function* () { yield; ran() })(); g.next(); die(); g.next()",
    "Promise.resolve().then(die); await 0; await 0; ran()",
    "await { then(go) { die(); go() } }; ran()",
    "try { await { then(go, fail) { die(); fail() } } } catch { ran() }",
    "{ await using a = { async [Symbol.asyncDispose]() { die() } } } ran()",
    "a: for await (const x of { [Symbol.asyncIterator]: () => ({ next() { die(); return {} } }) }) ran()",
    "for await (const x of { [Symbol.asyncIterator]: () => ({ next() { die(); return { done: true } } }) }); ran()",
    "const p = import('os').then(ran); die(); await p",
  ])("a dead process stops: %s", async (program) => {
    const process = startProcess();
    const ran = (process.global.ran = jest.fn());
    process.global.die = () => void (process.fuelCounter.fuel = -Infinity);
    process.global.kill = () => process.global.die() ?? process.fuelCounter.stop();
    const error = await thrownBy(() => run({ "a.mjs": program }, process));
    expect(ran).not.toHaveBeenCalled();
    expect(error).toBe(DEAD);
  });

  test.each([
    "for (;;);",
    "do {} while (true)",
    "eval('while (1);')",
    "Function('while (1);')()",
    "(0, eval)('for (;;);')",
  ])("an endless loop runs out of fuel: %s", async (program) => {
    expect(await thrownBy(() => run({ "a.cjs": program }, startProcess(undefined, 1e4)))).toBe(DEAD);
  });

  test.each([
    ["for (let i = Number(0); i < 10; i++);", 10 * FUEL.plainTurn],
    ["for (let i = 0; i < 10; i++) [];", 10 * FUEL.turn],
    ["for (let i = 0; i < Number(10); i++);", 10 * FUEL.turn],
    ["(() => {})()", FUEL.entry],
    ["await 0", FUEL.await],
  ])("%s costs %d", async (program, cost) => {
    const process = startProcess(undefined, 1000);
    await run({ "a.mjs": program }, process);
    expect(1000 - process.fuelCounter.fuel).toBe(FUEL.entry + cost);
  });
});
