/**
 * `node:child_process`. A child is another simulated process, and a Node program or a shell: any other is replaced
 * by the spec's stand-in, or is not installed. See docs/child-processes.md.
 */
import { promisify } from "node:util";
import { setMember } from "../../types/members";
import { partlySimulated } from "../unsupported";
import { exec, execFile, promised } from "./exec";
import { createChildClass, fork, spawn } from "./spawn";
import { execFileSync, execSync, spawnSync } from "./sync";

export const createChildProcess = partlySimulated("child_process", [], (scope) => {
  const module = {
    ChildProcess: scope.get(createChildClass),
    spawn: (file: unknown, args: unknown, options: unknown) => spawn(scope, file, args, options),
    fork: (path: unknown, args: unknown, options: unknown) => fork(scope, path, args, options),
    exec: (command?: unknown, ...rest: unknown[]) => exec(scope, command, ...rest),
    execFile: (file?: unknown, ...rest: unknown[]) => execFile(scope, file, ...rest),
    spawnSync: (file: unknown, args: unknown, options: unknown) => spawnSync(scope, file, args, options),
    execSync: (command: unknown, options: unknown) => execSync(scope, command, options),
    execFileSync: (file: unknown, args: unknown, options: unknown) => execFileSync(scope, file, args, options),
  };
  for (const start of [module.exec, module.execFile]) {
    setMember(start, promisify.custom, (...args: unknown[]) => promised(start, args));
  }
  return module;
});
