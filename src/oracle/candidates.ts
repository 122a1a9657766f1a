/**
 * A candidate state is one explanation of the history so far: the model's state that it leads to, and the states that a
 * fault may yet bring back. A command whose result is indeterminate splits a candidate, and a later result removes those
 * that it contradicts. Equal candidates are merged, so their number stays small.
 */
import { BeyondLimits } from "../types/errors";
import type { Operation } from "../types/history";
import type { State } from "./rules";

export const MAX_CANDIDATES = 5000;

/** The state as it would be had an indeterminate command gone the other way, and the event that may make it the real one. */
export interface IndeterminateResult {
  state: State;
  surfacesAt: "restart" | "powerLoss";
  reason: string;
}

export interface CandidateState {
  state: State;
  alternatives: readonly IndeterminateResult[];
  /** Every state since the last power loss, if a `prefix` guarantee may need them. */
  earlier: readonly State[];
  /** The states before each of the last few changes, newest first, if corruption may need them. */
  recent: readonly (readonly State[])[];
  /** Operations still under way that have already taken effect here. */
  ahead: readonly Operation[];
  /** What it assumes that other candidates do not. */
  reasons: readonly string[];
}

export const tooManyCandidates = (): BeyondLimits =>
  new BeyondLimits(
    `the model may be in more than ${MAX_CANDIDATES} states at once, which is more than the engine can track`,
    "Lower processes or clients, give choose() fewer options, or let observe and the results show more of the state.",
  );

export function distinct(states: readonly State[]): readonly State[] {
  return states.length < 2 ? states : [...new Map(states.map((state) => [state.key, state])).values()];
}

/** Drops alternatives that add nothing. Of two with one state, the one that can surface sooner stays. */
export function distinctAlternatives(
  alternatives: readonly IndeterminateResult[],
  main: State,
): readonly IndeterminateResult[] {
  if (alternatives.length === 0) return alternatives;
  const byKey = new Map<string, IndeterminateResult>();
  for (const alternative of alternatives) {
    if (byKey.get(alternative.state.key)?.surfacesAt !== "restart") byKey.set(alternative.state.key, alternative);
  }
  byKey.delete(main.key);
  if (byKey.size > MAX_CANDIDATES) throw tooManyCandidates();
  return [...byKey.values()];
}

export function unite(a: CandidateState, b: CandidateState): CandidateState {
  const generations = Math.max(a.recent.length, b.recent.length);
  return {
    state: a.state,
    alternatives:
      a.alternatives === b.alternatives
        ? a.alternatives
        : distinctAlternatives([...a.alternatives, ...b.alternatives], a.state),
    earlier: a.earlier === b.earlier ? a.earlier : distinct([...a.earlier, ...b.earlier]),
    recent:
      generations === 0
        ? a.recent
        : Array.from({ length: generations }, (_, age) =>
            distinct([...(a.recent[age] ?? []), ...(b.recent[age] ?? [])]),
          ),
    ahead: a.ahead,
    reasons: a.reasons,
  };
}

/** Candidates that no later result can tell apart become one, which allows whatever either did. */
export function merge(
  candidates: readonly CandidateState[],
  pending: readonly Operation[] = [],
): readonly CandidateState[] {
  if (candidates.length < 2) return candidates;
  const byKey = new Map<string, CandidateState>();
  for (const candidate of candidates) {
    let key = candidate.state.key;
    for (const operation of pending) key = (candidate.ahead.includes(operation) ? "+" : "-") + key;
    const equal = byKey.get(key);
    byKey.set(key, equal ? unite(equal, candidate) : candidate);
    if (byKey.size > MAX_CANDIDATES) throw tooManyCandidates();
  }
  return [...byKey.values()];
}
