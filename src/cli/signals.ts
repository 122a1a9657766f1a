/** Ctrl-C and SIGTERM. Files are written whole and synchronously, so neither can leave half of one. */
import { EXIT } from "./command";

const controller = new AbortController();
let claimed = false;

/** Call it once, as early as possible. A signal then ends the process, unless the command has asked for `interruption()`. */
export function catchSignals(): void {
  // npm passes a Ctrl-C on to a child that has had it already, so a second signal must not be taken for impatience.
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, () => (claimed ? controller.abort() : process.exit(EXIT.interrupted)));
  }
}

/** For a command that has something to save. It is aborted by either signal, and the command must then end soon. */
export function interruption(): AbortSignal {
  claimed = true;
  return controller.signal;
}

/** Also counts a signal that came during synchronous work, and has not been delivered yet. */
export async function wasInterrupted(): Promise<boolean> {
  claimed = true;
  // Signals are polled for between one immediate and the next.
  await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  return controller.signal.aborted;
}
