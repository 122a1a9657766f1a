/** `check` and `replay` for test runners. They start the command in a process of its own, out of the runner's realm and mocks. */
import { execFile } from "node:child_process";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { printable } from "../report/text";

const BIN = path.join(__dirname, "../../bin/powercut.js");
const MAX_REPORT_BYTES = 256 * 1024 * 1024;

interface Report {
  seed: number;
  suite: string;
  tests: { test: string; failures: { story: string }[]; inconclusive: { problem: string; remedy: string }[] }[];
}

const pathOf = (file: string | URL): string =>
  path.resolve(String(file).startsWith("file:") ? fileURLToPath(String(file)) : String(file));

function explain({ tests, seed, suite }: Report): string {
  const parts = tests.flatMap(({ test, failures, inconclusive }) => [
    ...failures.map(({ story }) => story),
    ...inconclusive.map(({ problem, remedy }) =>
      [`INCONCLUSIVE ${test}: ${problem}`, `  ${remedy}`].map(printable).join("\n"),
    ),
  ]);
  return [...parts, ...(suite === "fuzz" ? [`seed: ${seed}`] : [])].join("\n\n");
}

function invoke(args: readonly string[]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    execFile(process.execPath, [BIN, ...args, "--json"], { maxBuffer: MAX_REPORT_BYTES }, (error, stdout, stderr) => {
      const report = stdout.startsWith("{") && stdout.endsWith("}\n") ? (JSON.parse(stdout) as Report) : undefined;
      if (report && !error) resolve(report);
      else reject(new Error(report ? explain(report) : stderr.trim() || error?.message));
    });
  });
}

/**
 * Fuzzes one spec from Jest, Vitest or node:test, and resolves to the JSON report. Rejects, with the failure's story,
 * unless the verdict is a pass. By default it makes 1,000 runs with a fresh seed.
 *
 * @example test("kv survives crashes", () => check("models/kv.model.ts", { runs: 500, seed: 1 }), 60_000);
 */
export async function check(file: string | URL, options: { runs?: number; seed?: number } = {}): Promise<unknown> {
  const flags = Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
  return invoke(["fuzz", pathOf(file), ...flags]);
}

/**
 * Rejects if the saved counterexample still fails, or can no longer be replayed.
 *
 * @example test("the lost write stays fixed", () => replay("corpus/kv/lost-write-3fa1c2.json"));
 */
export async function replay(file: string | URL): Promise<unknown> {
  return invoke(["replay", pathOf(file)]);
}
