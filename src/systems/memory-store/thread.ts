// active-thread.md: three lines belong to the store, and all the others to whoever wrote them.
import { faulty, type Parsed } from "./faults";
import { parseText } from "./parse";

/** What the thread says that the agent is doing. */
export interface Activity {
  task: string;
  title: string;
  step: number | null;
  totalSteps: number | null;
  context: string;
}

export const TASK_LABEL = "## Current Task:";
const STEP_LABEL = "## Step:";
const CONTEXT_LABEL = "## Context:";
const NO_TASK = "none";
/** As people write them: "T004: Title", then "T004 - Title" with any dash, then "T004 Title". */
const HEADINGS = [/^(\S+): +(?![- ])(.*)/s, /^(.*?\S)\s+[-–—](?: |$)(.*)/s, /^(\S+)(.*)/s];

export function parseThread(contents: string | Uint8Array): Parsed<string> {
  const text = parseText(contents);
  if (!text.ok) return text;
  if (text.value.includes("\0")) return faulty("wrong-type", "holds zero bytes, not text");
  if (!valueOf(text.value, TASK_LABEL)) return faulty("missing-field", `lacks the line "${TASK_LABEL} ID - Title"`);
  return text;
}

/** Null when the thread names no task. */
export function activityOf(thread: string): Activity | null {
  const heading = valueOf(thread, TASK_LABEL);
  if (heading.toLowerCase() === NO_TASK) return null;
  const [, task = "", title = ""] = HEADINGS.map((form) => form.exec(heading)).find(Boolean) ?? [];
  const [, step, totalSteps] = /^(\d{1,15})\b(?: of (\d{1,15})\b)?/.exec(valueOf(thread, STEP_LABEL)) ?? [];
  return {
    task,
    title: title.trim(),
    step: step === undefined ? null : Number(step),
    totalSteps: totalSteps === undefined ? null : Number(totalSteps),
    context: valueOf(thread, CONTEXT_LABEL),
  };
}

export function withActivity(thread: string, activity: Activity | null): string {
  const lines = thread.split("\n");
  for (const label of [STEP_LABEL, CONTEXT_LABEL]) {
    const index = indexOfLabel(lines, label);
    if (index >= 0) lines.splice(index, 1);
  }
  lines.splice(indexOfLabel(lines, TASK_LABEL), 1, ...activityLines(activity).map(oneLine));
  return lines.join("\n");
}

export function indexOfLabel(lines: readonly string[], label: string): number {
  return lines.findIndex((line) => line.startsWith(label));
}

function activityLines(activity: Activity | null): string[] {
  if (activity === null) return [`${TASK_LABEL} ${NO_TASK}`];
  const { task, title, step, totalSteps, context } = activity;
  return [
    `${TASK_LABEL} ${task} - ${title}`,
    `${STEP_LABEL} ${step}${totalSteps === null ? "" : ` of ${totalSteps}`}`,
    `${CONTEXT_LABEL} ${context}`,
  ];
}

function valueOf(thread: string, label: string): string {
  const lines = thread.split("\n");
  return lines[indexOfLabel(lines, label)]?.slice(label.length).trim() ?? "";
}

/** A line break in a title must not start a line of its own. */
function oneLine(text: string): string {
  return text.replace(/[\s\0]+/g, " ").trim();
}
