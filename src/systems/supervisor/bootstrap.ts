// Keeps one supervisor running in a root, and leaves no process behind when it stops.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { makeDirectoryDurably } from "../atomic-write";
import { EXIT_REFUSED, Refusal, codeOf, isMissing, log, messageOf } from "./errors";
import { layoutOf } from "./files";
import { evict, launch, occupy, terminate } from "./launches";
import type { Launch } from "./launches";
import { DEFAULT_OPTIONS } from "./options";
import type { Options } from "./options";
import { probe } from "./probe";

const MAX_FAILED_PROBES = 3;
/** Starts that may fail before the first success. After one, the bootstrap never gives up unless it is refused. */
const MAX_FALSE_STARTS = 5;
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 30_000;
/** Generous, because the update queue is applied in this time. */
const MAX_START_MS = 10 * 60 * 1000;

export interface Ready {
  pid: number;
  port: number;
  instance: string;
}

export interface BootstrapOptions extends Partial<Options> {
  root: string;
  /** Stops the supervisor and its services. */
  signal: AbortSignal;
  /** Called each time that a supervisor has begun to serve. */
  onReady?: (ready: Ready) => void;
}

/** Resolves once `signal` has stopped everything. Rejects if the supervisor cannot be started. */
export async function runBootstrap({ signal, onReady, ...given }: BootstrapOptions): Promise<void> {
  const options = { ...DEFAULT_OPTIONS, ...given, root: resolve(given.root) };
  const run = prepareRoot(options.root);
  const leave = await occupy(run);
  try {
    await evict(run, "supervisor", patienceMs(options));
    try {
      await keepAlive(run, options, signal, onReady);
    } finally {
      // A supervisor that was killed has not stopped its services.
      await evict(run, "service", options.graceMs);
    }
  } finally {
    leave();
  }
}

/** Gives the folder of the launch records. */
export function prepareRoot(root: string): string {
  const { run } = layoutOf(root);
  try {
    makeDirectoryDurably(root);
    mkdirSync(run, { recursive: true });
  } catch (error) {
    if (!isMissing(error) && codeOf(error) !== "EEXIST") throw error;
    throw new Refusal(`${root} cannot be the root (${messageOf(error)}). Name a folder`);
  }
  return run;
}

/** A supervisor needs the whole grace period for its services, and then some. */
const patienceMs = ({ graceMs }: Options): number => 2 * graceMs;

async function keepAlive(
  run: string,
  options: Options,
  signal: AbortSignal,
  onReady: BootstrapOptions["onReady"],
): Promise<void> {
  let everReady = false;
  for (let falseStarts = 0; !signal.aborted;) {
    falseStarts += 1;
    const status = await live(run, options, signal, (ready) => {
      [everReady, falseStarts, options.port] = [true, 0, ready.port];
      onReady?.(ready);
    }).catch(messageOf);
    if (signal.aborted) return;
    if (status === EXIT_REFUSED) throw new Refusal("the supervisor refuses to start, for the reason above");
    if (!everReady && falseStarts === MAX_FALSE_STARTS)
      throw new Error(`the supervisor failed to start ${MAX_FALSE_STARTS} times, at last with: ${status}`);
    log(`the supervisor ended (${status}); starting another`);
    if (falseStarts > 0) await pause(Math.min(FIRST_BACKOFF_MS * 2 ** (falseStarts - 1), MAX_BACKOFF_MS), signal);
  }
}

/** Starts one supervisor and watches it until it has ended. */
async function live(
  run: string,
  options: Options,
  signal: AbortSignal,
  onReady: (ready: Ready) => void,
): Launch["ended"] {
  const started = launch(run, "supervisor", [JSON.stringify(options)], { stdio: ["ignore", 1, 2, "ipc"] });
  const { child } = started;
  let over = false;
  const kill = (reason: string): void => {
    log(`the supervisor ${reason}; killing the process ${child.pid}`);
    child.kill("SIGKILL");
  };
  let timer = setTimeout(kill, MAX_START_MS, `was not ready within ${MAX_START_MS} ms`);
  const probeLater = (port: number, failures: number): void => {
    if (over) return;
    if (failures === MAX_FAILED_PROBES) return kill(`failed ${MAX_FAILED_PROBES} probes in a row`);
    timer = setTimeout(async () => {
      const healthy = await probe(port, "/health", options.timeoutMs);
      probeLater(port, healthy ? 0 : failures + 1);
    }, options.probeMs);
  };
  child.once("message", ({ port, instance }: Ready) => {
    if (over) return;
    clearTimeout(timer);
    probeLater(port, 0);
    onReady({ pid: child.pid as number, port, instance });
  });
  const stop = (): void => void terminate(started, patienceMs(options));
  signal.addEventListener("abort", stop);
  const status = await started.ended;
  over = true;
  clearTimeout(timer);
  signal.removeEventListener("abort", stop);
  return status;
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal.addEventListener("abort", wake);
  });
}
