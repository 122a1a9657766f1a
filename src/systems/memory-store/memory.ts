// What the store remembers. Fields that it does not know are kept as they are, at every level.

export const LANES = ["bot_current", "bot_queue", "human", "done_today"] as const;
export const STATUSES = ["idle", "in_progress", "waiting", "blocked"] as const;

export type Lane = (typeof LANES)[number];
export type Status = (typeof STATUSES)[number];

/** The contents of `state.json`. */
export interface State {
  /** Rises with each save. */
  version: number;
  last_updated: string;
  current_task: string | null;
  /** A `Status`, unless a person wrote something else. */
  status: string;
  current_step: number | null;
  [unknownField: string]: unknown;
}

export interface Task {
  id: string;
  title: string;
  status: string;
  [unknownField: string]: unknown;
}

/** The contents of `tasks.json`. */
export type Tasks = Record<Lane, Task[]> & Record<string, unknown>;

/** The three documents, which are saved together or not at all. */
export interface Memory {
  state: State;
  tasks: Tasks;
  /** The text of `active-thread.md`. */
  thread: string;
}

export function blankMemory(): Memory {
  return {
    state: {
      version: 1,
      last_updated: new Date().toISOString(),
      current_task: null,
      status: "idle",
      current_step: null,
    },
    tasks: { bot_current: [], bot_queue: [], human: [], done_today: [] },
    thread: "# Active Thread\n\n## Current Task: none\n",
  };
}

/** `memory` as the save numbered `version`, made now. */
export function stamped(memory: Memory, version: number): Memory {
  return { ...memory, state: { ...memory.state, version, last_updated: new Date().toISOString() } };
}

export function findTask(tasks: Tasks, id: string | null): Task | undefined {
  return LANES.flatMap((lane) => tasks[lane]).find((task) => task.id === id);
}
