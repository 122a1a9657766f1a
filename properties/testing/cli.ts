import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const ROOT = path.resolve(__dirname, "../..");
export const BIN = path.join(ROOT, "bin/powercut.js");
export const CLI_TIMEOUT_MS = 170_000;

const folders: string[] = [];
afterAll(() => folders.splice(0).forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));

/** A real temporary folder that holds `files`, and is removed after the suite. */
export function project(files: Record<string, string> = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "powercut-test-")));
  folders.push(folder);
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

export interface CliOptions {
  cwd?: string;
  /** The command gets a process of its own, for a test of what belongs to one: its start, its memory or its state. */
  fresh?: boolean;
  /** Implies `fresh`. */
  env?: NodeJS.ProcessEnv;
  /** With false, a failure is reported as it was found: its story has a headline, but no steps. Not with `fresh`. */
  shrink?: boolean;
}

function node(args: string[], options: SpawnSyncOptions) {
  const limits = { timeout: CLI_TIMEOUT_MS, maxBuffer: 64 * 1024 * 1024 };
  const { status, stdout, stderr, error } = spawnSync(process.execPath, args, {
    ...options,
    ...limits,
    encoding: "utf8",
  });
  if (error) throw error;
  return { status, stdout, stderr };
}

/** Runs the built command line, in a process that this Jest worker's tests share unless it is to be `fresh`. */
export function cli(args: string[], { cwd = ROOT, env, fresh = env !== undefined, shrink = true }: CliOptions = {}) {
  if (fresh) return node([BIN, ...args], { cwd, env: { ...process.env, FORCE_COLOR: "0", ...env } });
  const socket = path.join(process.env.POWERCUT_TEST_SERVERS!, process.env.JEST_WORKER_ID!);
  const input = JSON.stringify({ args, cwd, shrink });
  const { stdout, stderr } = node([path.join(__dirname, "shared-cli/client.js"), socket], { input });
  if (stdout === "") throw new Error(`The shared command line has died. ${stderr}`);
  return JSON.parse(stdout) as ReturnType<typeof node>;
}

/** Fuzzes with one worker, seed 1 and an empty corpus, unless `flags` say otherwise. `test` is the first in the report. */
export function fuzz(specs: string | string[], flags: string[] = [], options: CliOptions = {}) {
  const defaults = { "--seed": "1", "--workers": "1", "--corpus": project(), "--reports": project() };
  const missing = Object.entries(defaults).filter(([flag]) => !flags.includes(flag));
  const result = cli(["fuzz", ...[specs].flat(), "--json", ...missing.flat(), ...flags], options);
  const report = result.stdout.startsWith("{") ? JSON.parse(result.stdout) : undefined;
  return { ...result, report, test: report?.tests?.[0] };
}
