/** The entry of a worker thread of `mutate`. */
import { serveJobs } from "../campaign/workers/serve-jobs";
import type { MutationRequest, MutationSetup } from "./jobs";
import { MutantRunner } from "./mutant-runner";

serveJobs<MutationSetup, MutationRequest>(({ setup, heartbeat }) => {
  const runner = new MutantRunner(setup, heartbeat);
  return ({ name, spec, input }) => runner[name](spec, input as never);
});
