// What the lock promises, as one holder and one number. It knows nothing of files, turns or pids.
import type { ModelContext } from "powercut";

export const LEASE_MS = 30 * 60_000;
/** `Date.now()` and file times are rounded. */
const ROUNDING_MS = 2;

type Interval = ModelContext["time"];

export interface Holder {
  /** Null for another program, of which the lock can tell nothing but the age. */
  process: number | null;
  alive: boolean;
  /** Null if a fault hid it. */
  token: number | null;
  /** The lease began at some moment of this interval. */
  since: Interval;
}

export interface Expected {
  holder: Holder | null;
  /** The highest token that any contender has been given. */
  lastToken: number;
}

/** What can be said of a lease at some moment of `now`. Near its end both are true. */
export interface Lease {
  mayBeRunning(holder: Holder, now: Interval): boolean;
  mayBeOver(holder: Holder, now: Interval): boolean;
}

export const steadyClock: Lease = {
  mayBeRunning: ({ since }, now) =>
    now.earliest - since.latest < LEASE_MS + ROUNDING_MS && since.earliest - now.latest < LEASE_MS + ROUNDING_MS,
  mayBeOver: ({ since }, now) =>
    now.latest - since.earliest > LEASE_MS - ROUNDING_MS || since.latest - now.earliest > LEASE_MS - ROUNDING_MS,
};

/** A jump can end a lease at any moment, or prolong it. All else still holds. */
export const jumpingClock: Lease = { mayBeRunning: () => true, mayBeOver: () => true };

export const free = (): Expected => ({ holder: null, lastToken: 0 });

export const holds = ({ holder }: Expected, process: number): boolean => holder?.process === process && holder.alive;

/** Whether `token` can be the holder's. */
export const isTokenOf = ({ holder, lastToken }: Expected, token: number): boolean =>
  holder?.token === null ? token > lastToken : holder?.token === token;

/** The grounds on which the process may take the lock now. */
export function grounds(state: Expected, lease: Lease, { process, time }: ModelContext): string[] {
  const { holder } = state;
  if (holder === null || holds(state, process)) return ["available"];
  return [...(holder.alive ? [] : ["dead"]), ...(lease.mayBeOver(holder, time) ? ["expired"] : [])];
}

export function grant(state: Expected, token: number | null, { process, time }: ModelContext): void {
  state.holder = { process, alive: true, token, since: time };
  state.lastToken = token ?? state.lastToken;
}

/** The file stays, and with it the lease: without /proc, a dead owner whose pid is in use again looks alive. */
export function onExit({ holder }: Expected, { process }: ModelContext): void {
  if (holder?.process === process) holder.alive = false;
}
