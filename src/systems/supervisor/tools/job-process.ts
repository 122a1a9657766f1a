// The process of one job. The tool runs in a thread, so that this one is free to notice that the service has been killed.
import { Worker } from "node:worker_threads";
import { messageOf } from "../errors";
import { killGroup } from "../process-group";
import type { Job, ToolResult } from "./tool";

const MAX_HEAP_MB = 512;
const MAX_RESULT_CHARACTERS = 4 * 1024 * 1024;

const end = (): void => killGroup(process.pid);
/** The parent heeds the first, and then kills this process. */
const reply = (result: ToolResult): void =>
  void process.send?.(result, undefined, undefined, (error) => error && end());
const fail = (text: string): void => reply({ text, isError: true });

process.on("disconnect", end).once("message", (job: Job) => {
  const worker = new Worker(require.resolve("./thread-main"), {
    workerData: job,
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  worker.on("message", (result: Partial<ToolResult> | null) => {
    // A file that is also written to be a worker may post messages of its own.
    if (typeof result?.text !== "string" || typeof result.isError !== "boolean") return;
    if (result.text.length <= MAX_RESULT_CHARACTERS) reply({ text: result.text, isError: result.isError });
    else fail(`its result is longer than ${MAX_RESULT_CHARACTERS} characters`);
  });
  worker.on("error", (error) => fail(messageOf(error)));
  worker.on("exit", (code) => fail(`it ended without a result (exit code ${code})`));
});
