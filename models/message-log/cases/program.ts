// The command line, by its entry file.
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { MAIN } from "../system";

export interface Printed {
  code: number | null;
  stdout: string;
  stderr: string;
}

export const spawnProgram = (args: string[], env: NodeJS.ProcessEnv = {}): ChildProcessWithoutNullStreams =>
  spawn(process.execPath, [MAIN, ...args], { env });

export function printedBy(child: ChildProcessWithoutNullStreams): Promise<Printed> {
  let [stdout, stderr] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  return new Promise((resolve) => child.on("close", (code) => resolve({ code, stdout, stderr })));
}

export const runProgram = (args: string[], env?: NodeJS.ProcessEnv): Promise<Printed> =>
  printedBy(spawnProgram(args, env));
