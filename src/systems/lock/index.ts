// A lock on a folder, with a lease and fencing tokens: see docs/systems/lock.md.
export { LockError, type LockErrorCode } from "./errors";
export { SessionLock, type Grant, type LockOptions, type Takeover } from "./lock";
export type { Owner } from "./owner";
