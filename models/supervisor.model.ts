// The supervisor as it ships: started by its entry file, driven through its HTTP API, with any of its processes killed.
import { defineModel } from "powercut";
import { close, open, statusesOf } from "./supervisor/client";
import { expectedPorts, portCommands, viewPorts } from "./supervisor/ports";
import { seededState, setup } from "./supervisor/root";
import {
  checkWorkerGone,
  makeWorkerHealthy,
  oneOfEach,
  serviceCommands,
  viewWorker,
  workerMayBe,
} from "./supervisor/services";
import {
  applyQueue,
  expectedExtensions,
  requireQueueApplied,
  updateCommands,
  viewExtensions,
} from "./supervisor/updates";

export default defineModel({
  name: "supervisor",
  initial: seededState,
  setup,
  open: async ({ dir }) => {
    makeWorkerHealthy(dir);
    return requireQueueApplied(await open(dir));
  },
  close: async (client) => {
    if ((await close(client)) === 0) await checkWorkerGone();
  },
  commands: (command) => ({ ...portCommands(command), ...updateCommands(command), ...serviceCommands(command) }),
  observe: {
    async run(client) {
      const [extensions, statuses] = [await viewExtensions(client), await statusesOf(client)];
      return { ...extensions, ...(await viewPorts(client, statuses)), worker: await viewWorker(client, statuses) };
    },
    model: (state, { choose }) => ({
      ...expectedExtensions(state),
      ...expectedPorts(state),
      worker: choose(workerMayBe(state)),
    }),
  },
  // The supervisor ends with the spec's process, so the queue is applied before anyone looks again.
  onExit: (state) => applyQueue(state),
  invariant: oneOfEach,
  survives: { kill: "durable", powerLoss: "durable", ioError: "durable", network: true },
  timing: { scalesMs: [1000, 5000, 30_000] },
});
