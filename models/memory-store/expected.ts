// The model: what the store should remember, with no files, copies or recovery in it.

export const LANES = ["bot_current", "bot_queue", "human", "done_today"] as const;
export type Lane = (typeof LANES)[number];

const CHECKPOINTS_KEPT = 10;
const STATUS_IN_LANE = { bot_current: "in_progress", bot_queue: "pending", human: "pending", done_today: "done" };

export interface Expected {
  version: number;
  checkpoints: number[];
  current: string | null;
  status: string;
  step: number | null;
  /** In the order in which they entered their lanes. */
  tasks: { id: string; title: string; lane: Lane; owner?: string }[];
  activity: { task: string; title: string; step: number; totalSteps: number | null; context: string } | null;
  /** What people wrote that the store knows nothing of: fields of the two JSON files, and lines of the thread. */
  extras: { state: object; tasks: object; thread: string };
}

export function emptyMemory(): Expected {
  return {
    version: 1,
    checkpoints: [1],
    current: null,
    status: "idle",
    step: null,
    tasks: [],
    activity: null,
    extras: { state: {}, tasks: {}, thread: "" },
  };
}

export function saved(memory: Expected): undefined {
  memory.version += 1;
  memory.checkpoints = [...memory.checkpoints, memory.version].slice(-CHECKPOINTS_KEPT);
}

export function refusal(code: string): Error {
  return Object.assign(new Error(code), { code });
}

export function taskOf(memory: Expected, id: string): Expected["tasks"][number] {
  const task = memory.tasks.find((candidate) => candidate.id === id);
  if (!task) throw refusal("EUNKNOWNTASK");
  return task;
}

export function move(memory: Expected, id: string, lane: Lane): void {
  memory.tasks = [...memory.tasks.filter((task) => task.id !== id), { ...taskOf(memory, id), lane }];
}

export function workOn(memory: Expected, id: string, step: number): void {
  if (memory.current !== null) move(memory, memory.current, "bot_queue");
  move(memory, id, "bot_current");
  Object.assign(memory, { current: id, status: "in_progress", step });
}

export function leave(memory: Expected, id: string): void {
  if (memory.current === id) Object.assign(memory, { current: null, status: "idle", step: null });
  if (memory.activity?.task === id) memory.activity = null;
}

/** The newest ten in order, of which damage may have taken one, though never the newest for long. */
export function keepsCheckpoints({ checkpoints, version }: Expected, actual: number[]): boolean {
  return (
    actual.length <= CHECKPOINTS_KEPT &&
    actual.at(-1) === version &&
    actual.every((kept, index) => kept > (actual[index - 1] ?? 0)) &&
    checkpoints.filter((expected) => !actual.includes(expected)).length <= 1
  );
}

export interface Documents {
  state: object;
  tasks: object;
  thread: string;
}

export function expectedDocuments({ version, current, status, step, tasks, activity, extras }: Expected): Documents {
  const inLane = (name: Lane): object[] =>
    tasks.filter(({ lane }) => lane === name).map(({ lane, ...task }) => ({ ...task, status: STATUS_IN_LANE[lane] }));
  const lines = activity
    ? [
        `## Current Task: ${activity.task} - ${activity.title}`,
        `## Step: ${activity.step}${activity.totalSteps === null ? "" : ` of ${activity.totalSteps}`}`,
        `## Context: ${activity.context}`.trim(),
      ]
    : ["## Current Task: none"];
  return {
    state: { version, current_task: current, status, current_step: step, ...extras.state },
    tasks: { ...Object.fromEntries(LANES.map((lane) => [lane, inLane(lane)])), ...extras.tasks },
    thread: `# Active Thread\n\n${lines.join("\n")}\n${extras.thread}`,
  };
}

export interface View extends Documents {
  /** Promises that the store broke on the way. */
  violations: string[];
}

export function expectedView(memory: Expected): View {
  return { ...expectedDocuments(memory), violations: [] };
}
