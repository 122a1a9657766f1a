import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Loader } from "../index";
import { project, removeProjects, startProcess, thrownBy } from "../testing/host";

afterAll(removeProjects);

const says = (text: string) => `export const from: string = "${text}";`;
const BY_CONDITION = { exports: { source: "./src/other.ts", default: "./dist/index.js" } };
const BOTH = { "src/other.ts": says("source"), "dist/index.js": "exports.from = 'build'" };

/** `files` are those of the package "lib", which is linked into node_modules unless it is `installed` there. */
function monorepo(
  manifest: object,
  files: Record<string, string>,
  { specifier = "lib", options = {}, installed = false } = {},
) {
  const home = installed ? "node_modules/lib" : "packages/lib";
  const own = Object.entries({ "package.json": JSON.stringify({ name: "lib", ...manifest }), ...files });
  const root = project({
    "app/main.ts": `export { from } from "${specifier}";`,
    "app/tsconfig.json": JSON.stringify({ compilerOptions: options }),
    ...Object.fromEntries(own.map(([name, text]) => [`${home}/${name}`, text])),
  });
  mkdirSync(join(root, "node_modules"), { recursive: true });
  if (!installed) symlinkSync(join(root, home), join(root, "node_modules/lib"));
  return join(root, "app/main.ts");
}

describe("a workspace package that is not built", () => {
  const OWN_FOLDERS = JSON.stringify({ compilerOptions: { outDir: "target/js", rootDir: "code" } });

  test.each<[object, string, Record<string, string>, string?]>([
    [{ main: "dist/index.js" }, "src/index.ts", {}],
    [{ main: "./lib" }, "src/index.ts", {}],
    [{ exports: "./dist/esm/index.mjs" }, "src/index.ts", {}],
    [{ exports: "./dist/src/index.js" }, "src/index.ts", {}],
    [{ exports: { "./*": "./build/*.cjs" } }, "src/a/b.tsx", {}, "lib/a/b"],
    [{}, "src/a.ts", {}, "lib/dist/a"],
    [{ main: "target/js/main.js" }, "code/main.ts", { "tsconfig.json": OWN_FOLDERS }],
    [{ main: "a.js", imports: { "#b": "./dist/b.js" } }, "src/b.ts", { "a.js": "module.exports = require('#b')" }],
  ])("with %j is loaded from %s", (manifest, source, files, specifier = "lib") => {
    const main = monorepo(manifest, { ...files, [source]: says(source) }, { specifier });
    expect(startProcess().load(main).from).toBe(source);
  });

  test("is loaded from its build once it has one", () => {
    const main = monorepo({ main: "dist/index.js" }, { ...BOTH, "src/index.ts": says("source") });
    expect(startProcess().load(main).from).toBe("build");
  });

  test.each([
    ["has no source of that name", "dist/cli/index.js", false],
    ["is somebody else's", "dist/index.js", true],
  ])("is missing if it %s", async (_title, main, installed) => {
    const entry = monorepo({ main }, { "src/index.ts": says("source") }, { installed });
    expect(await thrownBy(() => startProcess().load(entry))).toMatchObject({ code: "ERR_MODULE_NOT_FOUND" });
  });
});

describe("export conditions", () => {
  test.each([
    [false, "source"],
    [true, "build"],
  ])("of a tsconfig count only for the user's own packages (installed: %s)", (installed, from) => {
    const main = monorepo(BY_CONDITION, BOTH, { options: { customConditions: ["source"] }, installed });
    expect(startProcess().load(main).from).toBe(from);
  });

  test("of one process are not another's", () => {
    const [loader, main] = [new Loader(), monorepo(BY_CONDITION, BOTH, { installed: true })];
    const seen = [undefined, ["source"], undefined].map((conditions) => {
      const process = startProcess(loader);
      if (conditions) process.system.useConditions(conditions);
      return process.load(main).from;
    });
    expect(seen).toEqual(["build", "source", "build"]);
  });
});
