import { spawnSync } from "node:child_process";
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
  env?: NodeJS.ProcessEnv;
  /** With false, a failure is reported as it was found: its story has a headline, but no steps. */
  shrink?: boolean;
}

/** Runs the built command line. */
export function cli(args: string[], { cwd = ROOT, env = {}, shrink = true }: CliOptions = {}) {
  const preload = shrink ? [] : ["--require", path.join(__dirname, "no-shrinking.js")];
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [...preload, BIN, ...args], {
    cwd,
    env: { ...process.env, FORCE_COLOR: "0", ...env },
    encoding: "utf8",
    timeout: CLI_TIMEOUT_MS,
    maxBuffer: 64 * 1024 * 1024,
  });
  if (error) throw error;
  return { status, stdout, stderr };
}

/** Fuzzes with one worker, seed 1 and an empty corpus, unless `flags` say otherwise. `test` is the first in the report. */
export function fuzz(specs: string | string[], flags: string[] = [], options: CliOptions = {}) {
  const defaults = { "--seed": "1", "--workers": "1", "--corpus": project(), "--reports": project() };
  const missing = Object.entries(defaults).filter(([flag]) => !flags.includes(flag));
  const result = cli(["fuzz", ...[specs].flat(), "--json", ...missing.flat(), ...flags], options);
  const report = result.stdout.startsWith("{") ? JSON.parse(result.stdout) : undefined;
  return { ...result, report, test: report?.tests?.[0] };
}
