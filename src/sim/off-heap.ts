/**
 * Bounds the memory behind buffers and typed arrays, which V8's limit on the heap does not cover. It is measured, since
 * only the garbage collector knows what a program still holds: what was allocated and dropped does not count.
 */
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { BeyondLimits } from "../types/errors";

const MAX_OFF_HEAP_MB = 2048;
/** Measuring takes a tenth of a millisecond. The host's clock decides only when it is done, and no run can see that. */
const MEASURE_EVERY_MS = 40;

const now = performance.now.bind(performance);
let measuredAt = 0;
let collectGarbage: (() => void) | undefined;

/** The first figure includes the state of codecs and WebAssembly, and the second shared buffers. */
const isOverLimit = (): boolean =>
  Math.max(getHeapStatistics().external_memory, process.memoryUsage().arrayBuffers) > MAX_OFF_HEAP_MB * 2 ** 20;

function exposeCollector(): () => void {
  setFlagsFromString("--expose-gc");
  return runInNewContext("gc") as () => void;
}

/** Cheap enough to call every few microseconds. Gives the error to stop the run with, if this thread holds too much. */
export function checkOffHeap(): BeyondLimits | undefined {
  if (now() - measuredAt < MEASURE_EVERY_MS) return undefined;
  measuredAt = now();
  if (!isOverLimit()) return undefined;
  collectGarbage ??= exposeCollector();
  // Buffers are freed in the background, and a second collection waits for that.
  collectGarbage();
  collectGarbage();
  measuredAt = now();
  if (!isOverLimit()) return undefined;
  return new BeyondLimits(
    `the code held more than ${MAX_OFF_HEAP_MB} MB of memory in buffers and typed arrays`,
    "Look for code that allocates without end, or give it less data.",
  );
}
