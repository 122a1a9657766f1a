/** Every task and input that a process has had, against which it is run again when it is resumed in synchronous code. */

/** Past this, the log is dropped and the process can no longer be interrupted. */
export const MAX_LOG_BYTES = 256 * 1024 * 1024;
const ENTRY_BYTES = 128;

export class InputLog {
  /** Undefined once it has been dropped. */
  entries: unknown[] | undefined = [];
  private bytes = 0;

  /** `payload` is the part of the entry that may be large. `extraBytes` counts what is held elsewhere in it. */
  add(entry: unknown, payload: unknown = entry, extraBytes = 0): void {
    this.bytes += ENTRY_BYTES + extraBytes + (payload instanceof Uint8Array ? payload.length : 0);
    if (this.bytes > MAX_LOG_BYTES) this.entries = undefined;
    this.entries?.push(entry);
  }
}
