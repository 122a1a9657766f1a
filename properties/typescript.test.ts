// TypeScript as teams write it: decorators whose metadata needs types, and packages that are chosen by export conditions.
import { cli, fuzz, project } from "./testing/cli";
import { model } from "./testing/specs";

const DECORATED = {
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      module: "commonjs",
      target: "es2021",
      experimentalDecorators: true,
      emitDecoratorMetadata: true,
    },
  }),
  "reflect.ts": `export const seen: Record<string, unknown> = {};
Object.assign(Reflect, { metadata: (kind: string, value: any) => (target: any, key = "new") => {
  const name = (type: any) => type?.name;
  seen[(target.name ?? target.constructor.name) + "." + key + " " + kind] = Array.isArray(value) ? value.map(name) : name(value);
} });
export const Marked = (): any => () => {};`,
  "types.ts": `export interface Options { size: number }
export enum Role { Admin = "admin" }
export type Count = number;
export class Clock {}`,
  "only-types.d.ts": "export interface Shape {}",
  "peer.ts": `import { Marked } from "./reflect";
import { Store } from "./store";
@Marked() export class Peer { constructor(readonly store: Store) {} }`,
  "store.ts": `import { Marked } from "./reflect";
import { PathLike } from "node:fs"; import { Shape } from "./only-types";
import { Peer } from "./peer";
import { Clock, Count, Options, Role } from "./types";

@Marked()
export class Store {
  @Marked() role: Role;
  constructor(clock: Clock, options: Options, count: Count, shape: Shape, peer: Peer, bytes: Buffer, path: PathLike) {}
  fail(): never {
    throw new Error("it fails here");
  }
}`,
};

describe("emitDecoratorMetadata", () => {
  const run = (changes: string, flags: string[] = [], files = {}) => {
    const spec = `import { Store } from "./store.ts";\nimport { seen } from "./reflect.ts";\n${model(changes)}`;
    return fuzz("a.model.mjs", ["--runs", "3", ...flags], {
      cwd: project({ ...DECORATED, ...files, "a.model.mjs": spec }),
    });
  };

  test("gives what tsc gives, also for imported types and in a cycle", () => {
    const { stderr, test } = run(`setup() {
      assert.deepStrictEqual(seen, {
        "Peer.new design:paramtypes": [undefined],
        "Store.role design:type": "String",
        "Store.new design:paramtypes": ["Clock", "Object", "Number", "Object", "Peer", "Buffer", "Object"],
      });
      assert(!("role" in new Store()));
    }`);
    expect([stderr, test?.status]).toEqual(["", "pass"]);
    // The compiler's helpers have branches that never run, too.
    expect(test.coverage.never_ran.map(({ file, line }: any) => `${file}:${line}`)).toEqual([
      "peer.ts:3",
      "store.ts:11",
    ]);
  });

  test("keeps the lines of the source, and follows a patch", () => {
    const patch = `--- a/store.ts\n+++ b/store.ts\n@@ -11 +11 @@\n-    throw new Error("it fails here");\n+    throw new Error("patched");\n`;
    const { test } = run("open: () => new Store().fail()", ["--patch", "a.patch"], { "a.patch": patch });
    expect(test.failures[0].story).toMatch(/Error: patched\n +at +store.ts:11\n/);
  });

  test("uses the project's own compiler", () => {
    const compiler = `module.exports = { sys: {}, createProgram() {}, readConfigFile() { throw new Error("the project's own"); } };`;
    expect(run("", [], { "node_modules/typescript/index.js": compiler }).stderr).toContain("the project's own");
  });
});

describe("--conditions", () => {
  const files = (open: string) => ({
    "package.json": JSON.stringify({ imports: { "#mode": { fast: "./fast.cjs", default: "./slow.cjs" } } }),
    "fast.cjs": `module.exports = "fast";`,
    "slow.cjs": `module.exports = "slow";`,
    "a.model.mjs": `import { execSync } from "node:child_process";
import mode from "#mode";
const child = (start) => execSync(start + \` -p 'require("#mode")'\`, { encoding: "utf8" }).trim();
${model(`open() { throw new Error(${open}); }`)}`,
  });

  test("of a child holds for that child alone", () => {
    const starts = ["node -C fast", "node", "node --conditions=fast", "NODE_OPTIONS=--conditions=fast node"];
    const cwd = project(files(`[mode, ...${JSON.stringify(starts)}.map(child)].join()`));
    expect(fuzz("a.model.mjs", ["--faults", "none"], { cwd }).test.failures[0].actual).toBe(
      "Error: slow,fast,slow,fast,fast",
    );
  });

  test("of powercut holds for all processes, and is in the command that replays", () => {
    const cwd = project(files(`[mode, child("node")].join()`));
    const [failure] = fuzz("a.model.mjs", ["--faults", "none", "--conditions", "fast"], { cwd, fresh: true }).test
      .failures;
    expect(failure.actual).toBe("Error: fast,fast");
    const replay = /npx powercut (replay .*)/.exec(failure.story)![1]!.split(" ");
    expect(cli(replay, { cwd, fresh: true }).stdout).toContain("fast,fast");
  });
});
