/**
 * Linearizability, just in time (Lowe, 2017). When an operation ends it must have taken effect, possibly after any of the
 * others that are still under way. So each world is extended by every such order that the results allow.
 */
import type { Operation } from "../types/history";
import type { Effects, Objection } from "./effects";
import { MAX_WORLDS, merge, tooManyWorlds } from "./world";
import type { World } from "./world";

/** Bounds the time spent on one operation, as `MAX_WORLDS` bounds the memory. */
const MAX_APPLICATIONS = 10 * MAX_WORLDS;
/** Combinations of `choose` that the results rule out lead to no world, but they cost time too. */
const MAX_OBJECTIONS = 20 * MAX_WORLDS;

/** Every world that some order of some of `pending` leads to. `goal`, if given, is never followed by another. */
export function extend(
  effects: Effects,
  worlds: readonly World[],
  pending: readonly Operation[],
  goal?: { operation: Operation; objections: Objection[] },
): World[] {
  const reached: World[] = [];
  let applications = 0;
  const objections = goal?.objections ?? [];
  const ignored: Objection[] = [];
  // Worlds are taken in the order of how many operations they are ahead by, so that equal ones always meet and merge.
  let arrivals: World[] = [];
  for (let depth = 0; depth <= pending.length; depth++) {
    const layer = merge([...arrivals, ...worlds.filter((world) => world.ahead.length === depth)], pending);
    arrivals = [];
    for (const world of layer) {
      reached.push(world);
      if (goal && world.ahead.includes(goal.operation)) continue;
      for (const operation of pending) {
        if (world.ahead.includes(operation)) continue;
        if (++applications > MAX_APPLICATIONS) throw tooManyWorlds();
        const ahead = [...world.ahead, operation];
        const heard = operation === goal?.operation ? objections : ignored;
        for (const next of effects.apply(operation, world, heard)) arrivals.push({ ...next, ahead });
        if (arrivals.length > MAX_APPLICATIONS || objections.length + ignored.length > MAX_OBJECTIONS)
          throw tooManyWorlds();
      }
    }
  }
  return reached;
}

/** The worlds in which `operation`, one of `pending`, has taken effect. */
export function complete(
  effects: Effects,
  worlds: readonly World[],
  pending: readonly Operation[],
  operation: Operation,
  objections: Objection[],
): readonly World[] {
  if (pending.length === 1 && worlds.every((world) => world.ahead.length === 0)) {
    const reached: World[] = [];
    for (const world of worlds) {
      for (const next of effects.apply(operation, world, objections)) reached.push(next);
      if (reached.length > MAX_APPLICATIONS || objections.length > MAX_OBJECTIONS) throw tooManyWorlds();
    }
    return merge(reached);
  }
  const finished = extend(effects, worlds, pending, { operation, objections })
    .filter((world) => world.ahead.includes(operation))
    .map((world) => ({ ...world, ahead: world.ahead.filter((other) => other !== operation) }));
  return merge(finished, pending);
}
