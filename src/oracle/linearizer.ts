/**
 * Linearizability, just in time (Lowe, 2017). When an operation ends it must have taken effect, possibly after any of the
 * others that are still under way. So each candidate is extended by every such order that the results allow.
 *
 * An optional operation never ends. Having one left to apply rules nothing out, so of two candidates with one state, the one
 * that has applied only some of the other's optional operations stands for both (as in Knossos). Writes that overwrite each
 * other then leave one candidate each, and not one for each subset.
 */
import type { Operation } from "../types/history";
import { minus } from "../types/lists";
import type { Effects, Mismatch } from "./effects";
import { MAX_CANDIDATES, merge, tooManyCandidates, unite } from "./candidates";
import type { CandidateState } from "./candidates";

/** Bounds the time spent on one operation, as `MAX_CANDIDATES` bounds the memory. */
const MAX_APPLICATIONS = 10 * MAX_CANDIDATES;
/** Combinations of `choose` that the results rule out lead to no candidate, but they cost time too. */
const MAX_MISMATCHES = 20 * MAX_CANDIDATES;

/** Candidates, without those that another stands for. They must be added in order of how far ahead they are. */
class Antichain {
  readonly kept: CandidateState[] = [];
  private readonly byKey = new Map<string, number[]>();
  private readonly required: readonly Operation[];

  constructor(pending: readonly Operation[]) {
    this.required = pending.filter(({ optional }) => !optional);
  }

  /** False if another stands for it. `always` keeps it even so. */
  add(candidate: CandidateState, always = false): boolean {
    const { kept, byKey } = this;
    const { ahead, state } = candidate;
    const key = this.required.reduce((text, operation) => (ahead.includes(operation) ? "+" : "-") + text, state.key);
    const alike = byKey.get(key) ?? [];
    const at = always
      ? undefined
      : alike.find((index) => kept[index]?.ahead.every((operation) => ahead.includes(operation)));
    if (at === undefined) byKey.set(key, [...alike, kept.push(candidate) - 1]);
    else kept[at] = unite(kept[at] as CandidateState, candidate);
    return at === undefined;
  }
}

/** Without a spread, which is slow on Node 20. */
function withAhead(
  { state, alternatives, earlier, recent, reasons }: CandidateState,
  ahead: readonly Operation[],
): CandidateState {
  return { state, alternatives, earlier, recent, ahead, reasons };
}

const hasOptional = (pending: readonly Operation[]): boolean => pending.some(({ optional }) => optional);

/** Merges equal candidates, and drops those that another stands for. */
export function reduce(
  candidates: readonly CandidateState[],
  pending: readonly Operation[],
): readonly CandidateState[] {
  const merged = merge(candidates, pending);
  if (merged.length < 2 || !hasOptional(pending)) return merged;
  const antichain = new Antichain(pending);
  for (const candidate of merged.toSorted((a, b) => a.ahead.length - b.ahead.length)) antichain.add(candidate);
  return antichain.kept;
}

/** Every candidate that some order of some of `pending` leads to. `goal`, if given, is never followed by another. */
export function extend(
  effects: Effects,
  candidates: readonly CandidateState[],
  pending: readonly Operation[],
  goal?: { operation: Operation; mismatches: Mismatch[] },
): CandidateState[] {
  const antichain = hasOptional(pending) ? new Antichain(pending) : undefined;
  const given = antichain && new Set(candidates);
  const reached = antichain?.kept ?? [];
  let applications = 0;
  const mismatches = goal?.mismatches ?? [];
  const ignored: Mismatch[] = [];
  // Candidates are taken in the order of how many operations they are ahead by, so that equal ones always meet and merge.
  let arrivals: CandidateState[] = [];
  for (let depth = 0; depth <= pending.length; depth++) {
    const layer = merge([...arrivals, ...candidates.filter((candidate) => candidate.ahead.length === depth)], pending);
    arrivals = [];
    for (const candidate of layer) {
      if (!antichain) reached.push(candidate);
      else if (!antichain.add(candidate, given?.has(candidate))) continue;
      if (goal && candidate.ahead.includes(goal.operation)) continue;
      for (const operation of pending) {
        if (candidate.ahead.includes(operation)) continue;
        if (++applications > MAX_APPLICATIONS) throw tooManyCandidates();
        const ahead = [...candidate.ahead, operation];
        const heard = operation === goal?.operation ? mismatches : ignored;
        for (const next of effects.apply(operation, candidate, heard)) arrivals.push(withAhead(next, ahead));
        if (arrivals.length > MAX_APPLICATIONS || mismatches.length + ignored.length > MAX_MISMATCHES)
          throw tooManyCandidates();
      }
    }
  }
  return reached;
}

/** The candidates in which `operation`, one of `pending`, has taken effect. */
export function complete(
  effects: Effects,
  candidates: readonly CandidateState[],
  pending: readonly Operation[],
  operation: Operation,
  mismatches: Mismatch[],
): readonly CandidateState[] {
  if (pending.length === 1 && candidates.every((candidate) => candidate.ahead.length === 0)) {
    const reached: CandidateState[] = [];
    for (const candidate of candidates) {
      for (const next of effects.apply(operation, candidate, mismatches)) reached.push(next);
      if (reached.length > MAX_APPLICATIONS || mismatches.length > MAX_MISMATCHES) throw tooManyCandidates();
    }
    return merge(reached);
  }
  const finished = extend(effects, candidates, pending, { operation, mismatches })
    .filter((candidate) => candidate.ahead.includes(operation))
    .map((candidate) => withAhead(candidate, minus(candidate.ahead, operation)));
  return reduce(finished, pending);
}
