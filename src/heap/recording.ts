/**
 * While modules load for a checkpoint, this collects the state that no walk over properties would find: variables in
 * closures, private fields, and what bound functions, proxies and weak collections hold.
 */
import type { FuelCounter } from "../sim/kernel";

/** Gives variable number `index`, or with `~index` assigns `value` to it. */
export type VariableAccess = (index: number, value?: unknown) => unknown;

export interface Variables {
  access: VariableAccess;
  count: number;
  /** So many of the first ones may be assigned later. */
  mutable: number;
}

export class Recording {
  readonly variables: Variables[] = [];
  /** Each points one file's guards at another process's fuel. */
  readonly fuelSetters: ((counter: FuelCounter) => void)[] = [];
  /** What each bound function, proxy or weak collection holds. */
  readonly contents = new Map<object, unknown[]>();
  /** Objects that the engine's own closures change. */
  readonly engineState: object[] = [];
  /** Objects that the engine has made for loaded code, and does not itself assign to. */
  readonly exported: unknown[] = [];
  /** Why what has loaded cannot be restored, if it cannot. */
  obstacle: string | undefined;

  capture(count: number, mutable: number, access: VariableAccess): void {
    this.variables.push({ access, count, mutable });
  }

  guards(setter: (counter: FuelCounter) => void): void {
    this.fuelSetters.push(setter);
  }

  holds(holder: object, ...values: unknown[]): void {
    const known = this.contents.get(holder);
    if (known) known.push(...values);
    else this.contents.set(holder, values);
  }

  refuse(obstacle: string): void {
    this.obstacle ??= obstacle;
  }
}

/** Set only during `record`. Loading is synchronous, so one for the thread is enough. */
export const active: { recording: Recording | undefined } = { recording: undefined };

export function record(load: () => void): Recording {
  const recording = (active.recording = new Recording());
  try {
    load();
  } finally {
    active.recording = undefined;
  }
  return recording;
}

/** Marks state that only a closure of the engine holds, so that a checkpoint restores it. */
export function restorable<T extends object>(state: T): T {
  active.recording?.engineState.push(state);
  return state;
}

/** Marks a builtin module or a global, which a checkpoint then need not compare unless it has been written. */
export function exported<T>(value: T): T {
  active.recording?.exported.push(value);
  return value;
}

/** A proxy of the engine's, whose handler keeps no state. Any other proxy prevents a checkpoint. */
export function statelessProxy<T extends object>(target: T, handler: ProxyHandler<T>): T {
  const proxy = new Proxy(target, handler);
  active.recording?.holds(proxy);
  active.recording?.engineState.push(target);
  return proxy;
}
