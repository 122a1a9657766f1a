import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { CallSites } from "./call-sites";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "powercut-sites-"));
afterAll(() => fs.rmSync(root, { recursive: true }));

function frame(name: string, text: string) {
  const file = path.join(root, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `\n${text}`);
  return { file, line: 2 };
}

const wrapper = frame("node_modules/retry/index.js", "return fn.apply(this, args);");
const library = frame("node_modules/store/index.js", "retry(fs.renameSync)(temp, file);");
const own = frame("src/app.js", "store.save();");
const spec = frame("models/a.model.js", 'import { defineModel } from "powercut"; store.save();');
const stored = { file: "/srv/simulated/plugin.js", line: 1 };

test.each([
  ["the user's line, when that calls a package", [wrapper, library, own, spec], own],
  ["the package's line, when a spec calls it", [wrapper, library, spec], library],
  ["the spec's line, when only a wrapper is below it", [wrapper, spec], spec],
  ["the wrapper, when there is nothing else", [wrapper], wrapper],
  ["code that is only on the simulated disk", [stored, spec], stored],
  ["nothing, for no frame", [], undefined],
])("a call is shown at %s", (_, frames, wanted) => {
  expect(new CallSites().choose(frames)).toBe(wanted);
});
