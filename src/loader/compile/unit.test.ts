import { join } from "node:path";
import { Loader } from "../index";
import { project, removeProjects, run, startProcess, thrownBy } from "../testing/host";

afterAll(removeProjects);

describe("TypeScript", () => {
  test("resolves as tsc does", () => {
    const exports = run({
      "src/a.ts": `export { b } from "./b.js"; export { c } from "./c"; export { d } from "@lib/d"; export { e } from "lib/e";
        export { m } from "./m.mjs"; export { k } from "./data.json"; export { default as dual } from "dual"; export * from "only"`,
      "tsconfig.json": '\ufeff{ "extends": "./base.json", /* comment */ }',
      "base.json": '{ "compilerOptions": { "baseUrl": ".", "paths": { "@lib/*": ["none/*", "lib/*"] } } }',
      "src/b.ts": "export const b: number = 1",
      "src/b.js": "throw 'stale'",
      "src/c/index.ts": "export enum c { x }",
      "src/m.mts": "export const m = 5",
      "src/data.json": '{"k":6}',
      "lib/d.ts": "export const d = 3",
      "lib/e.ts": "export const e = 4",
      "node_modules/dual/package.json": '{"exports":{"import":"./none.mjs","require":"./r.js"}}',
      "node_modules/dual/r.js": "module.exports = 7",
      "node_modules/only/package.json": '{"exports":{"import":"./i.mjs"}}',
      "node_modules/only/i.mjs": "export const only = 8",
    });
    expect({ ...exports }).toEqual({ b: 1, c: { 0: "x", x: 0 }, d: 3, e: 4, m: 5, k: 6, dual: 7, only: 8 });
  });

  test("takes its settings from a referenced project", () => {
    const exports = run({
      "src/a.ts": "export { b } from '@/b'",
      "src/b.ts": "export const b = 1",
      "tsconfig.json": '{"files":[],"references":[{"path":"./tsconfig.app.json"}]}',
      "tsconfig.app.json": '{"include":["src"],"compilerOptions":{"paths":{"@/*":["./src/*"]}}}',
    });
    expect(exports.b).toBe(1);
  });

  test("types may be imported and re-exported like values", () => {
    const exports = run({
      "a.ts": `import { T, v } from "./b"; import type { X } from "./absent"; import { U } from "./types";
        export { T, v }; export { W } from "./b"; export { V } from "./types"; export * from "./types"; const u: U = 1`,
      "b.ts": "export interface T {} export type W = 1; export const v = 1",
      "types.ts": "export type U = 1; export type V = 2",
    });
    expect(exports.v).toBe(1);
  });

  test("mixes import with CommonJS", () => {
    const exports = run({
      "a.ts": `import { basename } from "path"; import b = require("./b"); import c from "./c.cts";
        module.exports = [basename(__filename), b, c, require("./d").default, require("./d").__esModule, require.main === module]`,
      "b.ts": "export = 1",
      "c.cts": "import { sep } from 'path'; export = sep",
      "d.ts": "export default 3",
    });
    expect(exports).toEqual(["a.ts", 1, "/", 3, true, false]);
  });

  test("runs again once it is deleted from require.cache", () => {
    const program =
      "const a = require('./b').b; delete require.cache[require.resolve('./b')]; module.exports = a !== require('./b').b";
    expect(run({ "a.cjs": program, "b.ts": "export const b = {}" })).toBe(true);
  });

  test.each([
    ["a.ts", "inner"],
    ["a.mts", { __esModule: true, default: "inner" }],
  ])("the default import of compiled CommonJS in %s", (name, expected) => {
    const files = {
      [name]: "export { default } from './b.cjs'",
      "b.cjs": "exports.__esModule = true; exports.default = 'inner'",
    };
    expect(run(files).default).toEqual(expected);
  });

  test("follows the settings for decorators, class fields and JSX, and keeps names", () => {
    const exports = run({
      "a.tsx": `export const seen: unknown[] = []; const h = (tag: string) => tag; const mark = (_: object, key: string) => void seen.push(key);
        class A { @mark field?: number } class B { static self = new B() }
        seen.push("field" in new A(), <b />, A.name, B.name)`,
      "tsconfig.json":
        '{"compilerOptions":{"experimentalDecorators":true,"useDefineForClassFields":false,"jsx":"react","jsxFactory":"h"}}',
    });
    expect(exports.seen).toEqual(["field", false, "b", "A", "B"]);
  });
});

test("syntax that acorn or V8 does not know is lowered", () => {
  const exports = run({
    "a.mjs": `import j from "./j.json" assert { type: "json" }; export const seen = [j];
      @((_, { name }) => void seen.push(name)) class A { accessor x }`,
    "j.json": "1",
  });
  expect(exports.seen).toEqual([1, "A"]);
  expect(run({ "a.cjs": "{ using a = { [Symbol.dispose]() { exports.done = true } } }" }).done).toBe(true);
});

test("frames are at their true lines", async () => {
  const folder = project({
    "a.mjs": "import {\n  b,\n} from './b.ts';\nexport default\nfunction () { for (;;) [1].map(b) }",
    "b.ts":
      "import c from './c.cjs';\n\ninterface X {\n}\nexport const b = () =>\n  Object(parseInt('1'))\n    .valueOf()\n    .toFixed(c());",
    "c.cjs": "#!/bin/x\r\n\r\nmodule.exports = () => {\r\n  throw new Error('at /no/frame.js:1:1');\r\n}",
  });
  const loader = new Loader();
  const error = await thrownBy(startProcess(loader).load(join(folder, "a.mjs")).default);
  expect(loader.framesOf(error.stack)).toEqual([
    { file: join(folder, "c.cjs"), line: 4 },
    { file: join(folder, "b.ts"), line: 8 },
    { file: join(folder, "a.mjs"), line: 5 },
  ]);
});
