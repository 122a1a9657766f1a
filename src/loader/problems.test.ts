import { loadProblemOf } from "./index";
import { removeProjects, run, startProcess, thrownBy } from "./testing/host";

afterAll(removeProjects);

test.each<[Record<string, string>, string, string, string]>([
  [{ "a.cjs": "\n\nlet x = ;" }, "SyntaxError", "a.cjs:3", "syntax error"],
  [{ "a.js": "import 'fs';\n\nlet x = ;" }, "SyntaxError", "a.js:3", "syntax error"],
  [{ "a.ts": "type A = 1\n\nlet x: = 1" }, "SyntaxError", "a.ts:3", "syntax error"],
  [{ "a.cjs": "\nimport 'fs'" }, "SyntaxError", "a.cjs:2", "Name it .mjs"],
  [{ "a.cjs": "// 'gone'\nrequire('gone')" }, "MODULE_NOT_FOUND", "a.cjs:2", "npm install gone"],
  [{ "a.ts": "type A = 1\n\nimport './gone'" }, "ERR_MODULE_NOT_FOUND", "a.ts:3", "./gone"],
  [{ "a.mjs": "\nawait import('./gone.js')" }, "ERR_MODULE_NOT_FOUND", "a.mjs:2", "./gone.js"],
  [{ "a.mjs": "import {\n  nope } from './b.mjs'", "b.mjs": "" }, "SyntaxError", "a.mjs:2", "export named 'nope'"],
  [{ "a.ts": "\nimport { nope } from 'powercut'; nope()" }, "SyntaxError", "a.ts:2", "export named 'nope'"],
  [{ "a.cjs": "\nrequire('./b')", "b.node": "" }, "MODULE_NOT_FOUND", "a.cjs:2", "native addon"],
  [{ "a.cjs": "require('./b')", "b.json": '{\n"a":1,\n}' }, "SyntaxError", "b.json:3", "not valid JSON"],
  [{ "a.js": "", "package.json": "{" }, "ERR_INVALID_PACKAGE_CONFIG", "package.json", "not valid JSON"],
  [{ "a.ts": "", "tsconfig.json": '{"extends":"./gone.json"}' }, "Error", "tsconfig.json", "gone.json"],
  [{ "a.ts": "", "tsconfig.json": '{"compilerOptions": {' }, "Error", "tsconfig.json", "cannot be used"],
  [{ "a.cjs": "require('./b.mjs')", "b.mjs": "await 1" }, "ERR_REQUIRE_ASYNC_MODULE", "a.cjs:1", "import()"],
])("%j is explained", async (files, kind, place, words) => {
  const error = await thrownBy(() => run(files));
  expect(error.code ?? error.name).toBe(kind);
  expect(loadProblemOf(error)?.place?.split("/").at(-1)).toBe(place);
  expect(loadProblemOf(error)?.message).toContain(words);
});

test("a missing entry file is explained", async () => {
  const error = await thrownBy(() => startProcess().load("/no/such/spec.ts"));
  expect(loadProblemOf(error)?.message).toContain("/no/such/spec.ts");
});

test.each([
  ["require('/srv/simulated/gone.json')", "MODULE_NOT_FOUND"],
  ["require('/home/powercut/gone')", "MODULE_NOT_FOUND"],
  ["require('/srv/simulated/torn.json')", "SyntaxError"],
  ["require('/srv/simulated/torn.js')", "SyntaxError"],
  ["require('/srv/simulated/needs.js')", "MODULE_NOT_FOUND"],
  ["module.exports = import('file:///srv/simulated/gone.mjs')", "ERR_MODULE_NOT_FOUND"],
  ["JSON.parse('{')", "SyntaxError"],
  ["eval('{')", "SyntaxError"],
])("%s is the program's own error", async (program, kind) => {
  const process = startProcess();
  process.stored.set("/srv/simulated/torn.json", "{").set("/srv/simulated/torn.js", "f(");
  process.stored.set("/srv/simulated/needs.js", "require('gone')");
  const error = await thrownBy(() => run({ "a.cjs": program }, process));
  expect(error.code ?? error.name).toBe(kind);
  expect(loadProblemOf(error)).toBeUndefined();
});
