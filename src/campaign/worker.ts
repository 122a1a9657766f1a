/** The entry of a worker thread. The engine runs here, out of the way of the caller's globals and error handlers. */
import { inspect } from "node:util";
import { parentPort, workerData } from "node:worker_threads";
import { pump } from "../machine/pump";
import { Subject } from "../runner/subject";
import { Explorer } from "../search/explorer";
import type { Brief } from "../search/planner";
import { BeyondLimits, UsageError } from "../types/errors";
import { explore, retell, shrinkLastRun } from "./blocks";
import { trackSources } from "./fingerprint";
import type { Fingerprint } from "./fingerprint";
import { CANCELLED, HEARTBEAT, INTERRUPTED } from "./jobs";
import type { JobName, Jobs, Reply, Request, WorkerMessage, WorkerSetup } from "./jobs";
import { replayPlan } from "./replaying";

const { patch, signals } = workerData as WorkerSetup;
const isSet = (signal: number): boolean => Atomics.load(signals, signal) !== 0;
const interrupted = (): boolean => isSet(INTERRUPTED);
const send = (message: WorkerMessage): void => parentPort?.postMessage(message);

interface Loaded {
  spec: string;
  generation: number;
  subject: Subject;
  explorers: Map<string, Explorer>;
  sources: () => Fingerprint;
}

/** Only the latest spec is kept, so that memory does not grow with their number. */
let loaded: Loaded | undefined;
const sources = (): Fingerprint => (loaded as Loaded).sources();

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
    durable: settings.families.filter((family) => settings.survives[family] === "durable"),
    digest: sources().digest,
  }),
  explore: async (subject, block) => {
    const stopped = (): boolean => interrupted() || isSet(CANCELLED) || Date.now() >= block.deadline;
    const explorer = explorerOf(subject, block.brief);
    const result = await pump(explore(explorer, block, block.keepGoing, stopped, (sighted) => send({ sighted })));
    return { ...result, sources: sources() };
  },
  retell: (subject, { plan }) => pump(retell(subject, plan)),
  shrink: (subject, block) => pump(shrinkLastRun(explorerOf(subject, block.brief), block, interrupted)),
  replay: (subject, { plan, exact }) => pump(replayPlan(subject, plan, interrupted, { exact })),
};

async function handle<Name extends JobName>({ name, spec, input, generation }: Request<Name>): Promise<Reply> {
  try {
    if (loaded?.spec !== spec || loaded.generation !== generation) {
      const subject = await Subject.load(spec, { patch, onRun: () => Atomics.add(signals, HEARTBEAT, 1) });
      const tracked = trackSources(subject.source.loader.loadedFiles, patch);
      loaded = { spec, generation, subject, explorers: new Map(), sources: tracked };
    }
    const { loadedFiles } = loaded.subject.source.loader;
    const value = await HANDLERS[name](loaded.subject, input);
    return { value, patchedFiles: Object.keys(patch?.files ?? {}).filter((file) => loadedFiles.has(file)) };
  } catch (error) {
    loaded = undefined;
    if (error instanceof UsageError)
      return { usage: { problem: error.problem, remedy: error.remedy, place: error.place } };
    if (error instanceof BeyondLimits) return { doubt: { problem: error.problem, remedy: error.remedy } };
    return { crash: inspect(error) };
  }
}

parentPort?.on("message", (request: Request) => void handle(request).then(send));
