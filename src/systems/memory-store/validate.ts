// The shapes of state.json and tasks.json. Whatever the input, nothing here throws.
import type { Fault, Parsed } from "./faults";
import { findTask, LANES, STATUSES, type State, type Tasks } from "./memory";
import { describeValue, isObject, parseObject, type JsonObject } from "./parse";

export interface Validation {
  valid: boolean;
  /** Every reason why the file cannot be used. */
  faults: Fault[];
  /** Oddities that do not stop it from being used. */
  warnings: Fault[];
}

interface Rule {
  expected: string;
  test: (value: unknown) => boolean;
}

const isId = (value: unknown): boolean => typeof value === "string" && value !== "";
const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
const TEXT: Rule = { expected: "a string", test: (value) => typeof value === "string" };

const STATE_RULES: Record<string, Rule> = {
  version: { expected: "a positive integer", test: (value) => isCount(value) && value > 0 },
  last_updated: TEXT,
  current_task: { expected: "a task id or null", test: (value) => value === null || isId(value) },
  status: TEXT,
  current_step: { expected: "a whole number or null", test: (value) => value === null || isCount(value) },
};
const LANE_RULES = Object.fromEntries(LANES.map((lane) => [lane, { expected: "an array", test: Array.isArray }]));
const TASK_RULES: Record<string, Rule> = { id: { expected: "a task id", test: isId }, title: TEXT, status: TEXT };

/** Judges the contents of a `state.json`. The checksum is no part of this: `verifyMemoryStore` checks it. */
export function validateState(contents: string | Uint8Array): Validation {
  const state = parseState(contents);
  if (!state.ok) return { valid: false, faults: state.faults, warnings: [] };
  return { valid: true, faults: [], warnings: statusWarnings(state.value) };
}

/** Judges the contents of a `tasks.json`. */
export function validateTasks(contents: string | Uint8Array): Validation {
  const tasks = parseTasks(contents);
  return { valid: tasks.ok, faults: tasks.ok ? [] : tasks.faults, warnings: [] };
}

export function parseState(contents: string | Uint8Array): Parsed<State> {
  return parseAs(contents, stateFaults);
}

export function parseTasks(contents: string | Uint8Array): Parsed<Tasks> {
  return parseAs(contents, tasksFaults);
}

export function statusWarnings({ status }: State): Fault[] {
  if (STATUSES.some((known) => known === status)) return [];
  return [{ code: "unknown-status", message: `has the status "${status}", which is none of ${STATUSES.join(", ")}` }];
}

export function referenceFaults({ current_task: id }: State, tasks: Tasks): Fault[] {
  if (id === null || findTask(tasks, id)) return [];
  const repair = `add ${id} to a lane, or set current_task to null`;
  return [{ code: "unknown-task", message: `names the task ${id}, which is not in tasks.json: ${repair}` }];
}

function stateFaults(state: JsonObject): Fault[] {
  return fieldFaults(state, STATE_RULES, "");
}

function tasksFaults(tasks: JsonObject): Fault[] {
  const ids = new Set<unknown>();
  const taskFaults = (task: unknown, place: string): Fault[] => {
    if (!isObject(task)) return [wrongType(place, task, "a task")];
    const faults = fieldFaults(task, TASK_RULES, `${place}.`);
    if (ids.has(task.id)) faults.push({ code: "duplicate-id", message: `repeats the id ${task.id} at ${place}` });
    if (isId(task.id)) ids.add(task.id);
    return faults;
  };
  return fieldFaults(tasks, LANE_RULES, "").concat(
    LANES.flatMap((lane) => {
      const entries = tasks[lane];
      return Array.isArray(entries) ? entries.flatMap((task, index) => taskFaults(task, `${lane}[${index}]`)) : [];
    }),
  );
}

function parseAs<Value>(contents: string | Uint8Array, faultsOf: (object: JsonObject) => Fault[]): Parsed<Value> {
  const object = parseObject(contents);
  if (!object.ok) return object;
  const faults = faultsOf(object.value);
  return faults.length > 0 ? { ok: false, faults } : { ok: true, value: object.value as Value };
}

function fieldFaults(object: JsonObject, rules: Record<string, Rule>, prefix: string): Fault[] {
  const faults: Fault[] = [];
  for (const [field, { expected, test }] of Object.entries(rules)) {
    const value = object[field];
    if (value === undefined) faults.push({ code: "missing-field", message: `lacks the field ${prefix}${field}` });
    else if (!test(value)) faults.push(wrongType(prefix + field, value, expected));
  }
  return faults;
}

function wrongType(place: string, value: unknown, expected: string): Fault {
  return { code: "wrong-type", message: `has ${describeValue(value)} as ${place}, which must be ${expected}` };
}
