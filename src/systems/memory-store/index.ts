// An agent's working memory, in one folder of plain files: see docs/systems/memory-store.md.
export type { NewTask, Plan } from "./changes";
export { MemoryStoreError, type ErrorCode, type Fault, type FaultCode } from "./faults";
export type { Logger } from "./log";
export { LANES, STATUSES, type Lane, type Memory, type State, type Status, type Task, type Tasks } from "./memory";
export type { Rollback } from "./reconcile";
export type { Damage, Recovery } from "./recover";
export { MemoryStore, type MemoryStoreOptions, type TruncationRecovery } from "./store";
export type { Activity } from "./thread";
export { validateState, validateTasks, type Validation } from "./validate";
export { verifyMemoryStore, type Verification } from "./verify";
