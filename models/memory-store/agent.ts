// What an agent does with its memory.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fc } from "powercut";
import { expectedDocuments, LANES, leave, move, refusal, saved, taskOf, workOn, type Expected } from "./expected";
import { read, type Commands, type Define } from "./system";

const lane = fc.constantFrom(...LANES);
const index = fc.nat(5);
// The longest spans several disk sectors.
const words = fc.constantFrom("Report", "Café ☕", "Plan - then act", "$& costs", "long ".repeat(120).trim());

/** A task that exists, if any does. */
const liveId = ({ tasks }: Expected, index: number): string => tasks[index % tasks.length]?.id ?? "T404";

export function agentCommands(command: Define): Commands {
  return {
    addTask: command({
      args: { id: fc.constantFrom("T001", "T002", "T003", "T004", "T005", "T006"), title: words, lane },
      run: ({ store }, { id, title, lane }) => store.addTask({ id, title }, lane),
      model: (memory, task) => {
        if (memory.tasks.some(({ id }) => id === task.id)) throw refusal("EDUPLICATETASK");
        memory.tasks.push(task);
        saved(memory);
      },
    }),
    startTask: command({
      args: { index, totalSteps: fc.constantFrom(undefined, 1, 12), context: fc.option(words, { nil: undefined }) },
      pick: (memory, { index }) => liveId(memory, index),
      run: ({ store }, { totalSteps, context }, { picked }) => store.startTask(picked, { totalSteps, context }),
      model: (memory, { totalSteps = null, context = "" }, { picked }) => {
        memory.activity = { task: picked, title: taskOf(memory, picked).title, step: 1, totalSteps, context };
        workOn(memory, picked, 1);
        saved(memory);
      },
    }),
    setStep: command({
      args: { step: fc.constantFrom(2, 1, 11, 0), context: fc.option(words, { nil: undefined, freq: 2 }) },
      run: ({ store }, { step, context }) => store.setStep(step, context),
      model: (memory, { step, context }) => {
        if (step < 1) throw refusal("EINVALID");
        if (memory.current === null || memory.activity === null) throw refusal("ENOCURRENTTASK");
        memory.step = step;
        memory.activity = { ...memory.activity, step, context: context ?? memory.activity.context };
        saved(memory);
      },
    }),
    setStatus: command({
      args: { status: fc.constantFrom("waiting", "blocked", "idle", "in_progress") },
      run: ({ store }, { status }) => store.setStatus(status),
      model: (memory, { status }) => {
        memory.status = status;
        saved(memory);
      },
    }),
    moveTask: command({
      args: { index, lane },
      pick: (memory, { index }) => liveId(memory, index),
      run: ({ store }, { lane }, { picked }) => store.moveTask(picked, lane),
      model: (memory, { lane }, { picked }) => {
        move(memory, picked, lane);
        if (lane !== "bot_current") leave(memory, picked);
        saved(memory);
      },
    }),
    removeTask: command({
      args: { index },
      pick: (memory, { index }) => liveId(memory, index),
      run: ({ store }, _args, { picked }) => store.removeTask(picked),
      model: (memory, _args, { picked }) => {
        const removed = taskOf(memory, picked);
        memory.tasks = memory.tasks.filter((task) => task !== removed);
        leave(memory, picked);
        saved(memory);
      },
    }),
    // Leaves the thread as the only record of task and step, which gives a truncation recovery something to do.
    forget: command({
      run: ({ store }) =>
        store.update(({ state }) => void Object.assign(state, { current_task: null, current_step: null })),
      model: (memory) => {
        Object.assign(memory, { current: null, step: null });
        saved(memory);
      },
    }),
    recoverFromTruncation: command({
      args: { summary: fc.constantFrom("Summary unavailable", "Summary unavailable due to limits", "All is well") },
      run: ({ store, dir }, { summary }) => {
        writeFileSync(join(dir, "session.md"), `# Session\n\n${summary}\n`);
        const result = store.recoverFromTruncation();
        return result.outcome === "restored" ? result.activity : result.outcome;
      },
      model: (memory, { summary }) => {
        if (summary === "All is well") return "not-truncated" as const;
        if (memory.activity === null) return "failed" as const;
        workOn(memory, memory.activity.task, memory.activity.step);
        saved(memory);
        return memory.activity;
      },
    }),
    read: command({ run: read, model: expectedDocuments }),
  };
}
