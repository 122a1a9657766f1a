// Starting, stopping and crashing one service, and the rule that holds for the process table at every instant.
import { rmSync, writeFileSync } from "node:fs";
import { call, send, sleep, statusesOf } from "./client";
import type { Client, Statuses } from "./client";
import { WORKER, WORKER_PORT } from "./root";
import type { Commands, Define, State } from "./root";

const MAX_LOOKS = 8;
const FIRST_LOOK_MS = 1500;

/** Probes come every 30 s. After the second there are 5 s of grace, then 1 s until the restart. */
const STATUS_AFTER_MS = [
  [29_500, "running"],
  [30_500, "unhealthy"],
  [65_500, "unhealthy"],
  [66_500, "running"],
  [132_500, "running"],
  [196_500, "unhealthy"],
  [197_500, "failed"],
] as const;

/** While this file exists, the worker fails its probes. */
const illFile = (root: string): string => `${root}/extensions/mail/ill`;
export const makeWorkerHealthy = (root: string): void => rmSync(illFile(root), { force: true });

export const serviceCommands = (command: Define): Commands => ({
  startWorker: command({
    run: (client) => call(client, "POST", `/services/${WORKER}/restart`),
    model: (state) => {
      state.worker = "running";
      return { restarted: true };
    },
  }),
  stopWorker: command({
    run: (client) => call(client, "POST", `/services/${WORKER}/stop`),
    model: (state) => {
      state.worker = "stopped";
      return { stopped: true };
    },
  }),
  crashWorker: command({
    when: (state) => state.worker === "running",
    run: async () => void (await send(WORKER_PORT, "GET", "/crash").catch(() => undefined)),
    model: () => undefined,
  }),
  lookAtWorker: command({
    run: (client) => viewWorker(client),
    model: (state, _args, { choose }) => choose(workerMayBe(state)),
  }),
  // A fault can rightly change the timing, and the engine allows a throw only then. So a difference is thrown.
  sickenWorker: command({
    when: (state) => state.worker === "stopped",
    run: async (client) => {
      writeFileSync(illFile(client.root), "");
      await call(client, "POST", `/services/${WORKER}/restart`);
      const began = performance.now();
      for (const [ms, expected] of STATUS_AFTER_MS) {
        await sleep(began + ms - performance.now());
        const { status } = (await statusesOf(client))[WORKER]!;
        if (status !== expected) throw new Error(`after ${ms} ms the worker is ${status}, not ${expected}`);
      }
      makeWorkerHealthy(client.root);
    },
    accept: (state, _args, outcome, { choose }) => {
      state.worker = outcome.status === "unknown" ? choose(["failed", "running"] as const) : "failed";
      return outcome.status !== "threw";
    },
  }),
});

/** Crashes and faults can use up the restarts of a running worker at any time. */
export const workerMayBe = ({ worker }: State): string[] => (worker === "running" ? [worker, "failed"] : [worker]);

const workerAnswers = (): Promise<boolean> =>
  send(WORKER_PORT, "GET", "/health").then(
    () => true,
    () => false,
  );

/** Waits for a worker that is on its way. `known` saves the first look a request. */
export async function viewWorker(client: Client, known?: Statuses): Promise<string> {
  for (let looks = 0; looks < MAX_LOOKS; looks++) {
    const { status, autostart } = ((looks === 0 && known) || (await statusesOf(client)))[WORKER]!;
    if (await workerAnswers()) return autostart ? "running" : `${status}, yet it answers`;
    if (!autostart) return status;
    await sleep(FIRST_LOOK_MS * 2 ** looks);
  }
  throw new Error("the worker should be running, but never answers");
}

export async function checkWorkerGone(): Promise<void> {
  if (await workerAnswers()) throw new Error("the worker has outlived the bootstrap");
}

export function oneOfEach({ processes }: { processes: readonly { argv: readonly string[] }[] }): void {
  for (const mark of [WORKER, "supervisor-process.ts"]) {
    const copies = processes.filter(({ argv }) => argv.some((word) => word.endsWith(mark)));
    if (copies.length > 1) throw new Error(`${copies.length} copies of ${mark} are running`);
  }
}
