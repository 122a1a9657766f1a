/** What watches `performance`. An observer hears of marks, measures and timed functions; the event loop always looks idle. */
import type { Kernel } from "../sim/kernel";
import type { Callback } from "./callback";
import { requireFunction } from "./errors";

const ENTRY_TYPES = "dns function gc http http2 mark measure net resource".split(" ");
const DEFAULT_RESOLUTION_MS = 10;
const NS_PER_MS = 1e6;

export class PerformanceEntry {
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

export class PerformanceMark extends PerformanceEntry {}
export class PerformanceMeasure extends PerformanceEntry {}
export class PerformanceResourceTiming extends PerformanceEntry {}

export const matches = (entry: PerformanceEntry, type?: string, name?: string): boolean =>
  (type === undefined || entry.entryType === type) && (name === undefined || entry.name === name);

export class PerformanceObserverEntryList {
  constructor(public entries: readonly PerformanceEntry[]) {}

  getEntries(): PerformanceEntry[] {
    return this.entries.toSorted((a, b) => a.startTime - b.startTime);
  }

  getEntriesByName(name: string, type?: string): PerformanceEntry[] {
    return this.getEntries().filter((entry) => matches(entry, type, name));
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    return this.getEntries().filter((entry) => matches(entry, type));
  }
}

export type Listener = (entry: PerformanceEntry) => void;

/** Each observer is among `listeners` while it observes. `timeline` has the entries so far. */
export function observerClass(
  kernel: Kernel,
  listeners: Set<Listener>,
  timeline: PerformanceObserverEntryList,
): unknown {
  return class PerformanceObserver {
    static readonly supportedEntryTypes = Object.freeze([...ENTRY_TYPES]);
    readonly #callback: Callback;
    #types: string[] = [];
    #pending: PerformanceEntry[] = [];

    constructor(callback: unknown) {
      requireFunction(callback);
      this.#callback = callback;
    }

    readonly #hear: Listener = (entry) => {
      if (!this.#types.includes(entry.entryType) || this.#pending.push(entry) > 1) return;
      kernel.setImmediate(() => {
        if (this.#pending.length > 0) this.#callback(new PerformanceObserverEntryList(this.takeRecords()), this);
      });
    };

    observe({ entryTypes, type, buffered }: { entryTypes?: string[]; type?: string; buffered?: boolean } = {}): void {
      this.#types = entryTypes ? [...entryTypes] : [...this.#types, type ?? ""];
      listeners.add(this.#hear);
      if (buffered && type) timeline.getEntriesByType(type).forEach(this.#hear);
    }

    takeRecords(): PerformanceEntry[] {
      return this.#pending.splice(0);
    }

    disconnect(): void {
      listeners.delete(this.#hear);
      [this.#types, this.#pending] = [[], []];
    }
  };
}

/** A histogram whose every sample is on time. Code that sheds load takes an empty one for a loop that is stuck. */
export function monitorEventLoopDelay({ resolution = DEFAULT_RESOLUTION_MS } = {}): object {
  const ns = resolution * NS_PER_MS;
  const figures = { count: 1, min: ns, max: ns, mean: ns, exceeds: 0, stddev: 0 };
  const histogram = {
    ...figures,
    ...Object.fromEntries(Object.entries(figures).map(([name, value]) => [`${name}BigInt`, BigInt(value)])),
    enabled: false,
    percentiles: new Map([[100, ns]]),
    percentile: () => ns,
    percentileBigInt: () => BigInt(ns),
    enable: (): boolean => !histogram.enabled && (histogram.enabled = true),
    disable: (): boolean => histogram.enabled && !(histogram.enabled = false),
    reset(): void {},
    toJSON: () => figures,
    [Symbol.dispose]: (): void => void histogram.disable(),
  };
  return histogram;
}
