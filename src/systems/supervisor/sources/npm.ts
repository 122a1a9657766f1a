// Installs an extension's dependencies, and runs none of their scripts or its own.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal, codeOf, isMissing } from "../errors";
import { parseTable } from "../files";
import type { Table } from "../files";
import { environmentWith } from "../keys/store";
import { runProgram } from "./run-program";

const LOCK_FILES = ["package-lock.json", "npm-shrinkwrap.json"];

/** False too for an extension that brings all its dependencies with it. */
export function lacksDependencies(folder: string): boolean {
  const { dependencies, optionalDependencies } = manifestOf(folder);
  const needed = existsSync(join(folder, "node_modules")) ? [dependencies] : [dependencies, optionalDependencies];
  return needed.some((each) => missingFrom(folder, each).length > 0);
}

const missingFrom = (folder: string, dependencies: unknown): string[] =>
  Object.keys(dependencies ?? {}).filter((name) => !existsSync(join(folder, "node_modules", name)));

function manifestOf(folder: string): Table {
  let text: string;
  try {
    text = readFileSync(join(folder, "package.json"), "utf8");
  } catch (error) {
    if (isMissing(error) || codeOf(error) === "EISDIR") return {};
    throw error;
  }
  const manifest = parseTable(text);
  if (typeof manifest === "string") throw new Refusal(`its package.json is damaged: ${manifest}`);
  return manifest;
}

export async function installDependencies(folder: string, signal: AbortSignal): Promise<void> {
  const command = LOCK_FILES.some((name) => existsSync(join(folder, name))) ? "ci" : "install";
  const flags = ["--loglevel=error", "--omit=dev", "--no-audit", "--no-fund", "--no-update-notifier"];
  const preload = `--require ${JSON.stringify(require.resolve("./no-scripts"))}`;
  // The environment outranks the extension's own .npmrc, and reaches the npm that npm starts for a git dependency.
  const env = {
    ...environmentWith(),
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} ${preload}`,
    npm_config_node_options: preload,
    npm_config_ignore_scripts: "true",
    npm_config_git: "git",
    npm_lifecycle_event: undefined,
  };
  await runProgram("npm", [command, `--prefix=${folder}`, ...flags], { cwd: folder, env, signal });
  // npm links to a folder without looking whether it is there.
  const [missing] = missingFrom(folder, manifestOf(folder).dependencies);
  if (missing)
    throw new Refusal(`npm left ${missing} missing. A "file:" path must be absolute, or inside the extension`);
}
