// Runs the project's tests, and reads the verdict from their output.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { LoopError } from "./errors";
import { KEY_VARIABLE } from "./secrets";

export interface TestCommand {
  /** The program and its arguments. No shell reads them. */
  argv: readonly [string, ...string[]];
  env: NodeJS.ProcessEnv;
  timeoutSeconds: number;
  log(line: string): void;
}

export interface TestResult {
  cycles: number | null;
  /** Why the kernel is not correct, if it is not. */
  fault: string | undefined;
}

const CYCLES = /\bCYCLES:\s*(?:(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?!\S))?/;
const WRONG_OUTPUT = "Incorrect output values";
/** How Python and Node report an exception. A missed speed threshold is an assertion, and so is left out. */
const EXCEPTION = /^(?:ERROR:|(?!Assertion)\w*(?:Error|Exception)\b)/;
/** From here up, a shell says that a program could not be run, or was ended by a signal. */
const FIRST_CRASH_STATUS = 126;
const MAX_LINE_CHARACTERS = 65_536;
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function runTests(root: string, command: TestCommand): Promise<TestResult> {
  const seen = { cycles: null as number | null, wrongOutput: false, exception: false };
  const status = await run(root, command, (line) => {
    command.log(line);
    const [label, count] = CYCLES.exec(line) ?? [];
    if (label) seen.cycles = count ? Number(count.replaceAll(",", "")) : null;
    seen.wrongOutput ||= line.includes(WRONG_OUTPUT);
    seen.exception ||= EXCEPTION.test(line);
  });
  const { cycles } = seen;
  if (seen.wrongOutput) return { cycles, fault: WRONG_OUTPUT };
  if (status === "timeout") return { cycles, fault: `the tests took over ${command.timeoutSeconds} s` };
  if (status >= FIRST_CRASH_STATUS) return { cycles, fault: `the tests crashed, with status ${status}` };
  if (status !== 0 && seen.exception) return { cycles, fault: "the tests ended in an exception" };
  return { cycles, fault: cycles === null ? "the tests printed no CYCLES: line" : undefined };
}

async function run(cwd: string, command: TestCommand, onLine: (line: string) => void): Promise<number | "timeout"> {
  const [program, ...args] = command.argv;
  // The tests run code that a planner advised, and have no need of the key.
  const env = { ...command.env, [KEY_VARIABLE]: undefined };
  // In a process group of their own, so that a timeout also ends what they started.
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
  const stop = (): void => {
    try {
      process.kill(-child.pid!, "SIGKILL");
    } catch {
      // The group is gone already, or the system has none.
      child.kill("SIGKILL");
    }
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  };
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, command.timeoutSeconds * 1000);
  for (const signal of ENDING_SIGNALS) process.on(signal, stop);
  try {
    for (const stream of [child.stdout, child.stderr]) readLines(stream, onLine);
    const [status, signal] = (await once(child, "close")) as [number | null, string | null];
    if (timedOut) return "timeout";
    if (status === null) throw new Error(`ended by ${signal}`);
    return status;
  } catch (error) {
    const what = `The test command ${program} did not run to its end (${(error as Error).message})`;
    throw new LoopError("ETESTS", `${what}. Nothing is recorded: check the command, and run record again.`);
  } finally {
    clearTimeout(timer);
    for (const signal of ENDING_SIGNALS) process.off(signal, stop);
  }
}

/** Unlike `readline`, this keeps only the end of a line that never ends. */
function readLines(stream: Readable, onLine: (line: string) => void): void {
  let rest = "";
  const take = (text: string): void => {
    const lines = (rest + text).split(/[\r\n]+/);
    rest = lines.pop()!.slice(-MAX_LINE_CHARACTERS);
    for (const line of lines.filter(Boolean)) onLine(stripVTControlCharacters(line));
  };
  stream.setEncoding("utf8").on("data", take);
  stream.on("end", () => take("\n"));
}
