/** What code under test sees of Node. `runtime.ts` makes it for one process, and `reuse/` hands it from one to the next. */
export { UTILITIES } from "./child-process/utilities";
export { RuntimePool } from "./reuse/runtime-pool";
export { createRuntime } from "./runtime";
export type { Runtime, RuntimeOptions } from "./runtime";
