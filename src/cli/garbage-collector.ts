/** Fits V8's collector to a campaign, in which nearly all objects die with their run. No run can tell. */
import { setFlagsFromString } from "node:v8";

const FLAGS = [
  // An object that is allocated in the old generation keeps its whole run alive until a full collection.
  "--no-allocation-site-pretenuring",
  // The workers have every core already.
  "--no-parallel-scavenge",
];

/** A changed flag makes V8 reject Node's code cache, which would slow the start of each worker by a tenth of a second. */
const DELAY_MS = 1000;

export function tuneGarbageCollector(): void {
  setTimeout(() => setFlagsFromString(FLAGS.join(" ")), DELAY_MS).unref();
}
