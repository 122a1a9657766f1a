// The life of a driver's process: its end is noticed once and for all, and it does not outlive its parent.
import { spawn, type ChildProcessWithoutNullStreams, type SpawnOptions } from "node:child_process";
import type { Socket } from "node:net";

/** How a process ended. */
export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why it could not be started. */
  startError?: string;
}

/** How long output may keep coming after the exit. A grandchild can hold the pipes open for ever. */
const LAST_WORDS_MS = 500;

const running = new Set<ChildProcessWithoutNullStreams>();

function killAll(): void {
  for (const child of running) child.kill("SIGKILL");
}

export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  /** Settles once the process has ended and its output has been read. */
  readonly ended: Promise<Exit>;

  constructor(command: string, args: readonly string[], options: Pick<SpawnOptions, "cwd" | "env">) {
    const child = (this.process = spawn(command, args, options));
    if (running.size === 0) process.on("exit", killAll);
    running.add(child);
    this.ended = this.watch().finally(() => {
      running.delete(child);
      if (running.size === 0) process.off("exit", killAll);
    });
    // A write to a dead process fails. Its exit says more.
    child.stdin.on("error", () => {});
    // A driver that is never closed must not keep its program alive. While a request waits, its timer does.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
  }

  /** Ends the input; then SIGTERM, and then SIGKILL, each after `graceMs`. */
  async stop(graceMs: number): Promise<Exit> {
    const child = this.process;
    child.ref();
    child.stdin.end();
    let timer = setTimeout(() => {
      child.kill("SIGTERM");
      timer = setTimeout(() => child.kill("SIGKILL"), graceMs);
    }, graceMs);
    return this.ended.finally(() => clearTimeout(timer));
  }

  private watch(): Promise<Exit> {
    const child = this.process;
    return new Promise((resolve) => {
      let lastWords: NodeJS.Timeout | undefined;
      child.on("exit", () => {
        // The immediate lets a parent that was stalled read what is waiting in the pipes.
        const hangUp = (): void => child.stdio.forEach((pipe) => pipe?.destroy());
        lastWords = setTimeout(() => setImmediate(hangUp), LAST_WORDS_MS);
      });
      child.on("close", (code, signal) => {
        clearTimeout(lastWords);
        resolve({ code, signal });
      });
      child.on("error", ({ message }) => {
        if (child.pid === undefined) resolve({ code: null, signal: null, startError: message });
      });
    });
  }
}

export function describeExit({ code, signal, startError }: Exit): string {
  if (startError !== undefined) return `could not be started (${startError})`;
  return signal === null ? `exited with code ${code}` : `was killed by ${signal}`;
}
