/** The entry of a worker thread. The engine runs here, out of the way of the caller's globals and error handlers. */
import { pump } from "../machine/pump";
import { Subject } from "../runner/subject";
import { Explorer } from "../search/explorer";
import type { Brief } from "../search/planner";
import { explore, retell, shrinkLastRun } from "./blocks";
import { trackSources } from "./fingerprint";
import type { Fingerprint } from "./fingerprint";
import type { JobName, JobResult, Jobs, Request, WorkerSetup } from "./jobs";
import { replayPlan } from "./replaying";
import { serveJobs } from "./workers/serve-jobs";
import type { WorkerContext } from "./workers/serve-jobs";

type Context = WorkerContext<WorkerSetup>;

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

const HANDLERS: {
  [Name in JobName]: (subject: Subject, input: Jobs[Name][0], context: Context) => Promise<Jobs[Name][1]>;
} = {
  inspect: async ({ definition, settings }) => ({
    name: definition.name,
    kind: definition.kind,
    families: settings.families,
    commands: definition.kind === "model" ? Object.keys(definition.commands) : [],
    learns: definition.kind === "scenario" && !definition.check,
    durable: settings.families.filter((family) => settings.survives[family] === "durable"),
    digest: sources().digest,
  }),
  explore: async (subject, block, { interrupted, cancelled, sendPartial }) => {
    const stopped = (): boolean => interrupted() || cancelled() || Date.now() >= block.deadline;
    const explorer = explorerOf(subject, block.brief);
    // A failure is sent as soon as it is seen, since the worker may not live to the end of its block.
    const result = await pump(explore(explorer, block, block.keepGoing, stopped, sendPartial));
    return { ...result, sources: sources() };
  },
  retell: (subject, { plan }) => pump(retell(subject, plan)),
  shrink: (subject, block, { interrupted }) =>
    pump(shrinkLastRun(explorerOf(subject, block.brief), block, interrupted)),
  replay: (subject, { plan, exact }, { interrupted }) => pump(replayPlan(subject, plan, interrupted, { exact })),
};

async function handle<Name extends JobName>(
  { name, spec, input, generation }: Request<Name>,
  context: Context,
): Promise<JobResult<Name>> {
  const { patch } = context.setup;
  try {
    if (loaded?.spec !== spec || loaded.generation !== generation) {
      const subject = await Subject.load(spec, { patch, onRun: context.heartbeat });
      const tracked = trackSources(subject.source.loader.loadedFiles, patch);
      loaded = { spec, generation, subject, explorers: new Map(), sources: tracked };
    }
    const { loadedFiles } = loaded.subject.source.loader;
    const value = await HANDLERS[name](loaded.subject, input, context);
    return { value, patchedFiles: Object.keys(patch?.files ?? {}).filter((file) => loadedFiles.has(file)) };
  } catch (error) {
    loaded = undefined;
    throw error;
  }
}

serveJobs<WorkerSetup, Request>((context) => (request) => handle(request, context));
