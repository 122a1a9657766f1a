/** `performance` on the simulated monotonic clock. Nothing here observes the host's event loop. */
import { partlySimulated } from "./unsupported";
import type { Members, Scope } from "./scope";

class PerformanceEntry {
  constructor(
    readonly name: string,
    readonly entryType: string,
    readonly startTime: number,
    readonly duration: number,
    readonly detail: unknown = null,
  ) {}

  toJSON(): object {
    return { ...this };
  }
}

interface MeasureOptions {
  start?: string | number;
  end?: string | number;
  duration?: number;
  detail?: unknown;
}

export function createPerformance({ kernel }: Scope): Members {
  const now = (): number => kernel.monotonicClock() - kernel.startedAt;
  const timeOrigin = kernel.wallClock() - now();
  let entries: PerformanceEntry[] = [];

  function record(entry: PerformanceEntry): PerformanceEntry {
    entries.push(entry);
    return entry;
  }

  function timeOf(mark: string | number | undefined): number | undefined {
    if (typeof mark !== "string") return mark;
    const entry = entries.findLast(({ name, entryType }) => entryType === "mark" && name === mark);
    if (entry === undefined) throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
    return entry.startTime;
  }

  function measure(name: string, from?: string | MeasureOptions, to?: string): PerformanceEntry {
    const options = typeof from === "object" && from !== null ? from : { start: from };
    const { duration } = options;
    const given = timeOf(options.start);
    const end = timeOf(to ?? options.end) ?? (given !== undefined && duration !== undefined ? given + duration : now());
    const start = given ?? (duration === undefined ? 0 : end - duration);
    return record(new PerformanceEntry(name, "measure", start, end - start, options.detail));
  }

  const matches = (entry: PerformanceEntry, type?: string, name?: string): boolean =>
    (type === undefined || entry.entryType === type) && (name === undefined || entry.name === name);
  const find = (type?: string, name?: string): PerformanceEntry[] =>
    entries.filter((entry) => matches(entry, type, name)).sort((a, b) => a.startTime - b.startTime);
  const clear = (type: string, name?: string): void => {
    entries = entries.filter((entry) => !matches(entry, type, name));
  };

  return {
    now,
    timeOrigin,
    mark: (name: unknown, options?: { startTime?: number; detail?: unknown }) =>
      record(new PerformanceEntry(String(name), "mark", options?.startTime ?? now(), 0, options?.detail)),
    measure,
    getEntries: () => find(),
    getEntriesByName: (name: string, type?: string) => find(type, name),
    getEntriesByType: (type: string) => find(type),
    clearMarks: (name?: string) => clear("mark", name),
    clearMeasures: (name?: string) => clear("measure", name),
    clearResourceTimings: () => clear("resource"),
    eventLoopUtilization: () => ({ idle: 0, active: 0, utilization: 0 }),
    timerify: () => kernel.refuse("performance.timerify"),
    toJSON: () => ({ timeOrigin }),
  };
}

export const createPerfHooks = partlySimulated("perf_hooks", ["constants", "createHistogram"], (scope) => {
  const performance = scope.get(createPerformance);
  return { performance, PerformanceEntry, eventLoopUtilization: performance.eventLoopUtilization };
});
