// Each call of the lock, beside what it may return.
import { fc, type ModelContext, type ModelSpec, type Outcome } from "powercut";
import { grant, grounds, holds, isTokenOf, LEASE_MS, type Expected, type Lease } from "./expected";
import { acquire, FOREIGN_LOCKS, leaveForeignLock, unlessLost, view } from "./system";
import type { Acquired, System, View } from "./system";

type Spec = ModelSpec<Expected, System, View>;

/** Throwing rejects a result as `false` does, and puts the reason into the story. */
function ensure(condition: boolean, promise: string): asserts condition {
  if (!condition) throw new Error(`broken promise: ${promise}`);
}

export function acceptAcquire(lease: Lease) {
  return (state: Expected, _args: object, outcome: Outcome<Acquired>, context: ModelContext): boolean => {
    const allowed = grounds(state, lease, context);
    if (outcome.status === "unknown") {
      if (allowed.length > 0) grant(state, null, context);
      return true;
    }
    if (outcome.status === "threw") return false;
    const { value } = outcome;
    ensure(typeof value !== "string", "a dead owner's lock can be taken");
    const rival = allowed.includes("available") ? null : state.holder;
    // A refusal needs grounds as much as a grant does. That is the lock's liveness.
    if ("blockedBy" in value) {
      ensure(rival?.process === value.blockedBy, "a refusal names the holder");
      ensure(lease.mayBeRunning(rival, context.time), "an expired lock can be taken");
      return true;
    }
    ensure(allowed.length > 0, "a fresh lock is respected");
    ensure(allowed.includes(value.ground) && value.from === (rival?.process ?? null), "a grant says whom it displaced");
    ensure(value.token > state.lastToken, "tokens rise");
    grant(state, value.token, context);
    return true;
  };
}

export function lockCommands(command: Parameters<Spec["commands"]>[0], lease: Lease): ReturnType<Spec["commands"]> {
  return {
    acquire: command({ run: acquire, accept: acceptAcquire(lease) }),
    refresh: command({
      run: ({ lock }) => unlessLost(() => lock.refresh()),
      accept: (state, _args, outcome, { process, time }) => {
        const held = holds(state, process);
        if (held && state.holder) state.holder.since = time;
        if (outcome.status !== "returned") return outcome.status === "unknown";
        ensure(held === (outcome.value !== "lost"), "the holder can refresh, and nobody else");
        return outcome.value === "lost" || isTokenOf(state, outcome.value);
      },
    }),
    release: command({
      run: ({ lock }) => unlessLost(() => lock.release()) ?? "released",
      model: (state, _args, { process }) => {
        if (!holds(state, process)) return "lost";
        state.holder = null;
        return "released";
      },
    }),
    isHeld: command({
      run: ({ lock }) => lock.isHeld(),
      model: (state, _args, { process }) => holds(state, process),
    }),
    foreignLock: command({
      args: {
        text: fc.constantFrom(...(Object.keys(FOREIGN_LOCKS) as (keyof typeof FOREIGN_LOCKS)[])),
        // Mostly old, or these locks would keep the contenders out for much of a run.
        ageMs: fc.constantFrom(LEASE_MS, 0, LEASE_MS - 1000, 2 * LEASE_MS, -LEASE_MS / 2, -2 * LEASE_MS),
      },
      run: (system, { text, ageMs }) => leaveForeignLock(system, FOREIGN_LOCKS[text], ageMs),
      model: (state, { ageMs }, { time }) => {
        if (state.holder) return false;
        const since = { earliest: time.earliest - ageMs, latest: time.latest - ageMs };
        state.holder = { process: null, alive: true, token: null, since };
        return true;
      },
    }),
  };
}

export const observe: Spec["observe"] = {
  run: view,
  accept: (state, seen) => {
    if (seen === "free") return state.holder === null;
    if (seen === "foreign") return state.holder?.process === null;
    return state.holder?.process === seen.process && isTokenOf(state, seen.token);
  },
};
