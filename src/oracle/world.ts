/** One explanation of the history so far: the state that it leads to, and the states that a fault may yet bring back. */
import { BeyondLimits } from "../types/errors";
import type { Operation } from "../types/history";
import type { State } from "./rules";

export const MAX_WORLDS = 5000;

/** The state as it would be had a doubtful command gone the other way, and the event that may make it the real one. */
export interface Shadow {
  state: State;
  surfacesAt: "restart" | "powerLoss";
  reason: string;
}

export interface World {
  state: State;
  shadows: readonly Shadow[];
  /** Every state since the last power loss, if a `prefix` guarantee may need them. */
  earlier: readonly State[];
  /** The states before each of the last few changes, newest first, if corruption may need them. */
  recent: readonly (readonly State[])[];
  /** Operations still under way that have already taken effect here. */
  ahead: readonly Operation[];
  /** What it assumes that other worlds do not. */
  reasons: readonly string[];
}

export const tooManyWorlds = (): BeyondLimits =>
  new BeyondLimits(
    `the model may be in more than ${MAX_WORLDS} states at once, which is more than the engine can track`,
    "Lower processes or clients, give choose() fewer options, or let observe and the results show more of the state.",
  );

export function distinct(states: readonly State[]): readonly State[] {
  return states.length < 2 ? states : [...new Map(states.map((state) => [state.key, state])).values()];
}

/** Drops shadows that add nothing. Of two with one state, the one that can surface sooner stays. */
export function distinctShadows(shadows: readonly Shadow[], main: State): readonly Shadow[] {
  if (shadows.length === 0) return shadows;
  const byKey = new Map<string, Shadow>();
  for (const shadow of shadows) {
    if (byKey.get(shadow.state.key)?.surfacesAt !== "restart") byKey.set(shadow.state.key, shadow);
  }
  byKey.delete(main.key);
  if (byKey.size > MAX_WORLDS) throw tooManyWorlds();
  return [...byKey.values()];
}

function unite(a: World, b: World): World {
  const generations = Math.max(a.recent.length, b.recent.length);
  return {
    ...a,
    shadows: a.shadows === b.shadows ? a.shadows : distinctShadows([...a.shadows, ...b.shadows], a.state),
    earlier: a.earlier === b.earlier ? a.earlier : distinct([...a.earlier, ...b.earlier]),
    recent: Array.from({ length: generations }, (_, age) =>
      distinct([...(a.recent[age] ?? []), ...(b.recent[age] ?? [])]),
    ),
  };
}

/** Worlds that no later result can tell apart become one, which allows whatever either did. */
export function merge(worlds: readonly World[], pending: readonly Operation[] = []): readonly World[] {
  if (worlds.length < 2) return worlds;
  const byKey = new Map<string, World>();
  for (const world of worlds) {
    let key = world.state.key;
    for (const operation of pending) key = (world.ahead.includes(operation) ? "+" : "-") + key;
    const twin = byKey.get(key);
    byKey.set(key, twin ? unite(twin, world) : world);
    if (byKey.size > MAX_WORLDS) throw tooManyWorlds();
  }
  return [...byKey.values()];
}
