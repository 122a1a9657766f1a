// Runs each job in a process of its own. A tool can then loop for ever, exit, crash or fill its heap, and costs only that
// call. A thread would not do: one large allocation in it aborts its whole process, and it shares the service's descriptors.
import { fork } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { messageOf } from "../errors";
import { killGroup } from "../process-group";
import type { Job, ToolResult } from "./tool";

const MAX_PROCESSES = 16;
const MAX_OUTPUT_CHARACTERS = 64 * 1024;
/** To load a file changes nothing, so that is done again if somebody kills its process. */
const MAX_LOADS = 5;

export interface Conditions {
  env: NodeJS.ProcessEnv;
  /** From the start of the process. */
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /** Gets all that the process has printed at once, so that no secret in it is cut in two. */
  onOutput(text: string): void;
}

let running = 0;
const waiting: (() => void)[] = [];

export async function runJob(job: Job, conditions: Conditions): Promise<ToolResult> {
  if (running < MAX_PROCESSES) running += 1;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    for (let tries = 1; ; tries++) {
      const ending = await run(job, conditions);
      if (typeof ending === "object") return ending;
      if (job.call || ending !== "SIGKILL" || tries === MAX_LOADS) return failure(describeCrash(ending));
    }
  } catch (error) {
    return failure(messageOf(error));
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running -= 1;
  }
}

const failure = (text: string): ToolResult => ({ text, isError: true });

const describeCrash = (status: number | string): string =>
  `its process ended (${status})${status === "SIGABRT" ? ", perhaps for want of memory" : ""}`;

function collect(stream: Readable, onOutput: Conditions["onOutput"]): void {
  let text = "";
  stream.setEncoding("utf8").on("data", (more: string) => text.length <= MAX_OUTPUT_CHARACTERS && (text += more));
  stream.on("error", (error) => onOutput(messageOf(error)));
  stream.on("end", () => {
    if (text.length > MAX_OUTPUT_CHARACTERS) onOutput(`over ${MAX_OUTPUT_CHARACTERS} characters, which are left out`);
    else if (text) onOutput(text);
  });
}

/** Gives the result, or else the exit code or the signal of the process. Nothing in its group outlives it. */
async function run(job: Job, { env, timeoutMs, signal, onOutput }: Conditions): Promise<ToolResult | number | string> {
  signal?.throwIfAborted();
  const child = fork(require.resolve("./job-process"), [job.file], {
    env,
    execArgv: [],
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  await once(child, "spawn");
  for (const stream of [child.stdout, child.stderr]) collect(stream as Readable, onOutput);
  let result: ToolResult | undefined;
  const finish = (first: ToolResult): void => {
    result ??= first;
    killGroup(child.pid as number);
  };
  const cancel = (): void => finish(failure("it was cancelled"));
  const timer = setTimeout(finish, timeoutMs, failure(`it did not finish within ${timeoutMs} ms`));
  signal?.addEventListener("abort", cancel);
  child.once("message", finish);
  try {
    signal?.throwIfAborted();
    // The message fails only if the process has ended, and its status says more.
    child.send(job, () => undefined);
    const [code, killedBy] = (await once(child, "exit")) as [number | null, string | null];
    return result ?? code ?? String(killedBy);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    if (!result) cancel();
  }
}
