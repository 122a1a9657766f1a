/** `node:worker_threads`. Each thread has its own globals and modules, and the machine decides which of them runs. */
import type { Members } from "../scope";
import { partlySimulated } from "../unsupported";
import { readBriefing } from "./inside";
import { createBroadcastChannel, createMessageChannel, MessagePort, receiveMessageOnPort } from "./ports";
import { createEnvironmentData, createWorkerClass } from "./worker";

const PURE = ["SHARE_ENV", "isMarkedAsUntransferable", "markAsUncloneable", "markAsUntransferable"];

export const createWorkerThreads = partlySimulated("worker_threads", PURE, (scope): Members => {
  const thread = scope.kernel.inherited?.thread;
  const briefing = thread && scope.get(readBriefing);
  const environment = scope.get(createEnvironmentData);
  return {
    isMainThread: !thread,
    isInternalThread: false,
    threadId: thread?.id ?? 0,
    threadName: briefing?.name ?? "",
    parentPort: briefing?.parentPort ?? null,
    workerData: briefing ? briefing.workerData : null,
    resourceLimits: briefing?.resourceLimits ?? {},
    Worker: createWorkerClass(scope),
    MessagePort,
    MessageChannel: scope.get(createMessageChannel),
    BroadcastChannel: scope.get(createBroadcastChannel),
    receiveMessageOnPort,
    getEnvironmentData: (key: unknown) => environment.get(key),
    setEnvironmentData: (key: unknown, value: unknown) =>
      void (value === undefined ? environment.delete(key) : environment.set(key, value)),
  };
});
