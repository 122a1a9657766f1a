/** The worker's side of the protocol. A worker's entry file calls `serveJobs` once. */
import { parentPort, workerData } from "node:worker_threads";
import { ensure } from "../../types/errors";
import { CANCELLED, HEARTBEAT, INTERRUPTED, toReply } from "./protocol";
import type { WorkerData, WorkerMessage } from "./protocol";

export interface WorkerContext<Setup> {
  setup: Setup;
  /** Call it for each run, or the worker is taken to have stalled. */
  heartbeat: () => void;
  interrupted: () => boolean;
  /** Whether the current job is no longer needed. */
  cancelled: () => boolean;
  /** For what must not be lost if the worker does not live to the end of its job. */
  sendPartial: (partial: unknown) => void;
}

/** `start` gives the function that does one job. The pool sends no request while another is under way. */
export function serveJobs<Setup, Request>(
  start: (context: WorkerContext<Setup>) => (request: Request) => Promise<unknown>,
): void {
  const port = parentPort;
  ensure(port !== null, "jobs are served on a worker thread");
  const { setup, flags } = workerData as WorkerData<Setup>;
  const send = (message: WorkerMessage): void => port.postMessage(message);
  const handle = start({
    setup,
    heartbeat: () => void Atomics.add(flags, HEARTBEAT, 1),
    interrupted: () => Atomics.load(flags, INTERRUPTED) !== 0,
    cancelled: () => Atomics.load(flags, CANCELLED) !== 0,
    sendPartial: (partial) => send({ partial }),
  });
  port.on("message", async (request: Request) => {
    try {
      send({ value: await handle(request) });
    } catch (error) {
      send(toReply(error));
    }
  });
}
