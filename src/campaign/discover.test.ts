import fs from "node:fs";
import path from "node:path";
import { project } from "../../properties/testing/cli";
import { discover } from "./discover";

const nameOf = async (file: string) => `the ${path.basename(file)[0]} store`;
const home = process.cwd();
const SPECS = ["models/b.model.ts", "models/deep/a.scenario.cjs"];
const OTHERS = ["models/store.ts", "models/node_modules/c.model.js", "models/.old/d.model.ts", "saved.json"];

beforeEach(() => process.chdir(project(Object.fromEntries([...SPECS, ...OTHERS].map((file) => [file, ""])))));
afterEach(() => process.chdir(home));

test.each<[string[], string[]]>([
  [[], SPECS],
  [["models/deep", "."], SPECS.toReversed()],
  [["models/store.ts"], ["models/store.ts"]],
  [["a"], SPECS.slice(1)],
  [["the b store"], SPECS.slice(0, 1)],
])("%j finds %j", async (targets, files) => {
  expect(await discover(targets, nameOf)).toEqual(files.map((file) => path.resolve(file)));
});

test.each<[string[], string[]]>([
  [[], SPECS.slice(0, 1)],
  [["."], SPECS.slice(0, 1)],
  [["models/deep"], SPECS.slice(1)],
  [["models", "a"], SPECS],
  [[SPECS[1]!], SPECS.slice(1)],
])("where the deep spec is not wanted, %j finds %j", async (targets, files) => {
  const found = await discover(targets, nameOf, async (file) => !file.includes("deep"));
  expect(found).toEqual(files.map((file) => path.resolve(file)));
});

test("a counterexample is pointed to replay", async () => {
  await expect(discover(["saved.json"], nameOf)).rejects.toThrow(/powercut replay/);
});

test("a link that leads nowhere is named", async () => {
  fs.symlinkSync("gone.ts", "models/link.model.ts");
  await expect(discover([], nameOf)).rejects.toThrow(/link\.model\.ts: this is no file/);
});
