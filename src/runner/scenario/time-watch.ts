/**
 * Tells whether code has looked at the clock, or at those fields of a `stat` that are incidental. If it has not, it does
 * the same at any time, and on any disk with the same contents.
 */
import { setMember } from "../../types/members";
import { Errno } from "../../types/syscall";
import type { FileStatus } from "../../types/syscall";
import type { Driver } from "../driver";

const INCIDENTAL = ["ino", "nlink", "blocks", "atimeMs", "mtimeMs", "ctimeMs", "birthtimeMs"] as const;

export class TimeWatch {
  /** Set it to false to begin watching. */
  looked = true;

  attach({ injector, sim }: Driver): void {
    const { sensed } = injector;
    setMember(injector, "sensed", (what) => {
      this.looked ||= what === "the clock";
      sensed?.(what);
    });
    sim.events.listen({
      called: ({ call: { name }, result }) => {
        if (this.looked || result instanceof Errno) return;
        if (name === "stat" || name === "lstat" || name === "fstat") this.watchFields(result as FileStatus);
      },
    });
  }

  /** `readFile` makes an `fstat` only for the size, so the call itself says too little. */
  private watchFields(status: FileStatus): void {
    for (const field of INCIDENTAL) {
      const value = status[field];
      Object.defineProperty(status, field, { get: () => ((this.looked = true), value) });
    }
  }
}
