/** `process.loadEnvFile` and `node --env-file`. Node's own parser reads the text. */
import type { PathLike } from "node:fs";
import { parseEnv } from "node:util";
import { codeOf } from "../fs/errors";
import type { Scope } from "../scope";
import { exitWithUsage, type Flags } from "./flags";

const read = (scope: Scope, path: PathLike): object =>
  parseEnv((scope.builtin("fs") as typeof import("node:fs")).readFileSync(path, "utf8"));

/** A variable that is set already keeps its value. */
function addVariables(scope: Scope, variables: object): NodeJS.ProcessEnv {
  const { env } = scope.builtin("process") as NodeJS.Process;
  for (const [name, value] of Object.entries(variables)) if (!Object.hasOwn(env, name)) env[name] = value as string;
  return env;
}

export const loadEnvFile = (scope: Scope, path: PathLike = ".env"): void => void addVariables(scope, read(scope, path));

/** Of two files, the later one counts. Returns the environment that results. */
export function loadEnvFiles(scope: Scope, files: Flags["envFiles"]): Readonly<NodeJS.ProcessEnv> {
  const { kernel } = scope;
  if (files.length === 0) return kernel.env;
  const variables = {};
  for (const { path, optional } of files) {
    try {
      Object.assign(variables, read(scope, path));
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      if ((error as NodeJS.ErrnoException).syscall !== "open") exitWithUsage(kernel, `${path}: invalid format`);
      if (!optional) exitWithUsage(kernel, `${path}: not found`);
      kernel.print(2, `${path} not found. Continuing without it.\n`);
    }
  }
  return addVariables(scope, variables);
}
