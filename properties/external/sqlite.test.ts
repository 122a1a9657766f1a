/**
 * Our SQLite against the real drivers, and under the packages that use them. The real ones run on a Node 24 from
 * POWERCUT_NODES. POWERCUT_SEQUENCES sets how many sequences are compared, and POWERCUT_SQLITE_BUILDS lists the folders of
 * further copies of better-sqlite3 that are built for that Node, with colons between them.
 */
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT, cli, fuzz, project } from "../testing/cli";

const FIXTURES = path.join(ROOT, "properties/fixtures/sqlite");
const SEQUENCES = Number(process.env.POWERCUT_SEQUENCES ?? 300);
const SEQUENCES_IN_PLAN = 50;
const PLANS_IN_COMMAND = 20;
const INSTALL_TIMEOUT_MS = 600_000;

const listed = (variable: string) => (process.env[variable] ?? "").split(":").filter(Boolean);
const range = (first: number, end: number, step = 1) =>
  Array.from({ length: Math.ceil((end - first) / step) }, (_, index) => first + index * step);

let cwd: string;
let node24: string;

beforeAll(() => {
  const is24 = (node: string) => execFileSync(node, ["--version"], { encoding: "utf8" }).startsWith("v24.");
  const found = [process.execPath, ...listed("POWERCUT_NODES")].find(is24);
  if (!found) throw new Error('These tests need Node 24 in POWERCUT_NODES: run "source .ci/tools.sh".');
  node24 = found;
  cwd = project();
  fs.cpSync(path.join(FIXTURES, "packages"), cwd, { recursive: true });
  fs.cpSync(path.join(FIXTURES, "differential"), cwd, { recursive: true });
  const flags = ["--prefix", cwd, "--ignore-scripts", "--no-audit", "--prefer-offline", "--legacy-peer-deps"];
  execFileSync("npm", ["install", ...flags], { stdio: "pipe" });
}, INSTALL_TIMEOUT_MS);

describe.each(["node:sqlite", "better-sqlite3", ...listed("POWERCUT_SQLITE_BUILDS")])("%s", (driver) => {
  const batch = SEQUENCES_IN_PLAN * PLANS_IN_COMMAND;
  test.each(range(0, SEQUENCES, batch))("does as the real one in the sequences from %i on", (first) => {
    const end = Math.min(first + batch, SEQUENCES);
    const folder = fs.mkdtempSync(path.join(cwd, "real-"));
    execFileSync(node24, ["real.cjs", driver, String(first), String(end - first), folder], { cwd });
    const plans = fs.mkdtempSync(path.join(cwd, "plans-"));
    for (const start of range(first, end, SEQUENCES_IN_PLAN)) {
      const seeds = range(start, Math.min(start + SEQUENCES_IN_PLAN, end));
      const steps = seeds.map((seed) => ({ op: "command", name: "compare", args: { driver, seed, folder } }));
      const header = { format: "powercut-counterexample", version: 1, spec: "../simulated.cjs", name: "differential" };
      const plan = { ...header, found: driver, seed: 1, fs: "posix", steps };
      fs.writeFileSync(path.join(plans, `${start}.json`), JSON.stringify(plan));
    }
    const { stdout, stderr } = cli(["replay", plans, "--exact", "--json"], { cwd });
    expect(stderr).toBe("");
    const { tests } = JSON.parse(stdout);
    expect(tests.flatMap(({ failures }: any) => failures.map(({ story }: any) => story.slice(-2000)))).toEqual([]);
    expect(tests.reduce((count: number, { commands }: any) => count + commands, 0)).toBe(end - first);
  });
});

function bank(name: string, method: string, survives: object, runs: number) {
  const file = `${name}-${method}-${Object.keys(survives).join("-")}.scenario.mjs`;
  const args = [name, method, survives].map((arg) => JSON.stringify(arg)).join(", ");
  fs.writeFileSync(
    path.join(cwd, file),
    `import { bankScenario } from "./banks.mjs";\nexport default bankScenario(${args});`,
  );

  return fuzz(file, ["--runs", String(runs)], { cwd, shrink: false }).test;
}

/** Shrinking would load a large package hundreds of times, so the failure is retold as it was found. */
const storyOf = ({ failures }: any): string => cli(["replay", failures[0].replay], { cwd }).stdout;

describe.each(["better-sqlite3-11", "better-sqlite3-12", "better-sqlite3", "drizzle", "kysely", "knex"])(
  "%s",
  (name) => {
    test("a transaction is whole", () => {
      const survives = { kill: "durable", powerLoss: "prefix", ioError: "durable" };
      expect(bank(name, "moveInTransaction", survives, 20)).toMatchObject({ status: "pass", inconclusive: [] });
    });

    test("two statements are not, and the story names the program's own line", () => {
      expect(storyOf(bank(name, "move", { kill: "durable" }, 30))).toMatch(
        /hint +No transaction: "update .* at banks\.mjs:\d+ had committed/i,
      );
    });
  },
);

test("better-sqlite3 does not sync a commit in WAL mode", () => {
  const report = bank("better-sqlite3-12", "moveInTransaction", { powerLoss: "durable" }, 30);
  expect(storyOf(report)).toMatch(/hint +Commit not durable: .* default there is NORMAL/);
});

test("real SQLite recovers an exported disk to the state that the simulation saw", () => {
  const { failures } = bank("better-sqlite3", "move", { kill: "durable" }, 30);
  const folder = path.join(project(), "disk");
  expect(cli(["replay", failures[0].replay, "--export", folder], { cwd }).status).toBe(1);
  expect(fs.statSync(path.join(folder, "bank.db-wal")).size).toBeGreaterThan(0);
  const script = `const db = new (require("node:sqlite").DatabaseSync)(process.argv[1]);
    console.log(db.prepare("SELECT group_concat(balance) AS b, (SELECT * FROM pragma_integrity_check) AS c FROM account").get())`;
  const seen = execFileSync(node24, ["-e", script, path.join(folder, "bank.db")], { encoding: "utf8" });
  expect(seen).toContain("{ b: '8,0', c: 'ok' }");
});
