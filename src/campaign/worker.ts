/** The entry of a worker thread. The engine runs here, out of the way of the caller's globals and error handlers. */
import { parentPort, workerData } from "node:worker_threads";
import { pump } from "../machine/pump";
import { Subject } from "../runner/subject";
import { Explorer } from "../search/explorer";
import type { Brief } from "../search/planner";
import { BeyondLimits, UsageError } from "../types/errors";
import { explore, shrinkLastRun } from "./blocks";
import { CANCELLED, HEARTBEAT, INTERRUPTED } from "./jobs";
import type { JobName, Jobs, Reply, Request, WorkerSetup } from "./jobs";
import { replayPlan } from "./replaying";

const { patch, signals } = workerData as WorkerSetup;
const isSet = (signal: number): boolean => Atomics.load(signals, signal) !== 0;
const interrupted = (): boolean => isSet(INTERRUPTED);

/** Only the latest spec is kept, so that memory does not grow with their number. */
let loaded: { spec: string; subject: Subject; explorers: Map<string, Explorer> } | undefined;

function explorerOf(subject: Subject, brief: Brief): Explorer {
  const key = JSON.stringify(brief);
  const explorer = loaded?.explorers.get(key) ?? new Explorer(subject, brief);
  loaded?.explorers.set(key, explorer);
  return explorer;
}

const HANDLERS: { [Name in JobName]: (subject: Subject, input: Jobs[Name][0]) => Promise<Jobs[Name][1]> } = {
  inspect: async ({ definition, settings }) => ({
    name: definition.name,
    kind: definition.kind,
    families: settings.families,
    commands: definition.kind === "model" ? Object.keys(definition.commands) : [],
    learns: definition.kind === "scenario" && !definition.check,
  }),
  explore: (subject, block) => {
    const stopped = (): boolean => interrupted() || isSet(CANCELLED) || Date.now() >= block.deadline;
    return pump(explore(explorerOf(subject, block.brief), block, block.keepGoing, stopped));
  },
  shrink: (subject, block) => pump(shrinkLastRun(explorerOf(subject, block.brief), block, interrupted)),
  replay: (subject, { plan }) => pump(replayPlan(subject, plan, interrupted)),
};

async function handle<Name extends JobName>({ name, spec, input }: Request<Name>): Promise<Reply> {
  try {
    if (loaded?.spec !== spec) {
      const subject = await Subject.load(spec, { patch, onRun: () => Atomics.add(signals, HEARTBEAT, 1) });
      loaded = { spec, subject, explorers: new Map() };
    }
    return { value: await HANDLERS[name](loaded.subject, input) };
  } catch (error) {
    loaded = undefined;
    if (error instanceof UsageError)
      return { usage: { problem: error.problem, remedy: error.remedy, place: error.place } };
    if (error instanceof BeyondLimits) return { doubt: { problem: error.problem, remedy: error.remedy } };
    return { crash: String((error as Error | undefined)?.stack ?? error) };
  }
}

parentPort?.on("message", (request: Request) => void handle(request).then((reply) => parentPort?.postMessage(reply)));
