// The changes that an agent makes to its memory. Each alters a draft in place, or throws.
import { MemoryStoreError } from "./faults";
import { findTask, LANES, type Lane, type Memory, type Task } from "./memory";
import { activityOf, withActivity, type Activity } from "./thread";

export interface NewTask {
  /** One word, such as "T004". */
  id: string;
  title: string;
}

export interface Plan {
  /** How many steps the task has, if that is known. */
  totalSteps?: number;
  /** What the agent needs to know in order to go on. */
  context?: string;
}

const STATUS_IN_LANE: Record<Lane, string> = {
  bot_current: "in_progress",
  bot_queue: "pending",
  human: "pending",
  done_today: "done",
};

/** What an asynchronous function changed after its first `await` would come too late for the save. */
export function applyAtOnce(draft: Memory, change: (draft: Memory) => unknown): void {
  if (change(draft) instanceof Promise) throw invalid("The function given to update is async. Make it synchronous.");
}

export function addTask({ tasks }: Memory, task: NewTask, lane: Lane): void {
  requireObject(task, 'A task is an object, such as { id: "T004", title: "Write the report" }.');
  requireLane(lane);
  if (/[\s\0]/.test(task.id)) throw invalid(`A task id is one word, such as T004, not ${JSON.stringify(task.id)}.`);
  if (findTask(tasks, task.id)) {
    throw new MemoryStoreError("EDUPLICATETASK", `There is already a task ${task.id}. Choose another id.`);
  }
  tasks[lane].push({ ...task, status: STATUS_IN_LANE[lane] });
}

export function moveTask(memory: Memory, id: string, lane: Lane): void {
  requireLane(lane);
  place(memory, id, lane);
  if (lane !== "bot_current") stopWorkOn(memory, id);
}

export function removeTask(memory: Memory, id: string): void {
  take(memory, id);
  stopWorkOn(memory, id);
}

export function startTask(memory: Memory, id: string, plan: Plan): void {
  requireObject(plan, "A plan is an object, such as { totalSteps: 3 }.");
  const { totalSteps, context = "" } = plan;
  if (totalSteps !== undefined) requirePositive("totalSteps", totalSteps);
  const { title } = makeCurrent(memory, id, 1);
  memory.thread = withActivity(memory.thread, { task: id, title, step: 1, totalSteps: totalSteps ?? null, context });
}

export function setStep(memory: Memory, step: number, context: string | undefined): void {
  requirePositive("step", step);
  const task = findTask(memory.tasks, memory.state.current_task);
  if (!task) throw new MemoryStoreError("ENOCURRENTTASK", "There is no current task. Start one first.");
  const noted = activityOf(memory.thread);
  const plan = noted?.task === task.id ? noted : { totalSteps: null, context: "" };
  memory.state.current_step = step;
  memory.thread = withActivity(memory.thread, {
    task: task.id,
    title: task.title,
    step,
    totalSteps: plan.totalSteps,
    context: context ?? plan.context,
  });
}

/** The thread has the id and the title, so a task that the lanes have lost is put back. */
export function resume(memory: Memory, { task: id, title, step }: Activity): void {
  if (!findTask(memory.tasks, id)) memory.tasks.bot_current.push({ id, title, status: STATUS_IN_LANE.bot_current });
  makeCurrent(memory, id, step);
}

function makeCurrent(memory: Memory, id: string, step: number | null): Task {
  const interrupted = memory.tasks.bot_current.find((task) => task.id === memory.state.current_task);
  if (interrupted) place(memory, interrupted.id, "bot_queue");
  Object.assign(memory.state, { current_task: id, status: "in_progress", current_step: step });
  return place(memory, id, "bot_current");
}

function stopWorkOn(memory: Memory, id: string): void {
  if (memory.state.current_task === id) {
    Object.assign(memory.state, { current_task: null, status: "idle", current_step: null });
  }
  if (activityOf(memory.thread)?.task === id) memory.thread = withActivity(memory.thread, null);
}

function place(memory: Memory, id: string, lane: Lane): Task {
  const task = { ...take(memory, id), status: STATUS_IN_LANE[lane] };
  memory.tasks[lane].push(task);
  return task;
}

function take({ tasks }: Memory, id: string): Task {
  const task = findTask(tasks, id);
  if (!task) throw new MemoryStoreError("EUNKNOWNTASK", `There is no task ${id}. Add it first.`);
  for (const lane of LANES) tasks[lane] = tasks[lane].filter((other) => other !== task);
  return task;
}

function requireObject(value: unknown, message: string): void {
  if (typeof value !== "object" || value === null) throw invalid(message);
}

function requireLane(lane: Lane): void {
  if (!LANES.includes(lane)) throw invalid(`There is no lane ${lane}. The lanes are ${LANES.join(", ")}.`);
}

function requirePositive(name: string, value: number): void {
  if (!Number.isSafeInteger(value) || value < 1) throw invalid(`${name} must be a positive integer, not ${value}.`);
}

function invalid(message: string): MemoryStoreError {
  return new MemoryStoreError("EINVALID", message);
}
