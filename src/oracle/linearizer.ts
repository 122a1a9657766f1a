/**
 * Linearizability, just in time (Lowe, 2017). When an operation ends it must have taken effect, possibly after any of the
 * others that are still under way. So each candidate is extended by every such order that the results allow.
 */
import type { Operation } from "../types/history";
import type { Effects, Mismatch } from "./effects";
import { MAX_CANDIDATES, merge, tooManyCandidates } from "./candidates";
import type { CandidateState } from "./candidates";

/** Bounds the time spent on one operation, as `MAX_CANDIDATES` bounds the memory. */
const MAX_APPLICATIONS = 10 * MAX_CANDIDATES;
/** Combinations of `choose` that the results rule out lead to no candidate, but they cost time too. */
const MAX_MISMATCHES = 20 * MAX_CANDIDATES;

/** Every candidate that some order of some of `pending` leads to. `goal`, if given, is never followed by another. */
export function extend(
  effects: Effects,
  candidates: readonly CandidateState[],
  pending: readonly Operation[],
  goal?: { operation: Operation; mismatches: Mismatch[] },
): CandidateState[] {
  const reached: CandidateState[] = [];
  let applications = 0;
  const mismatches = goal?.mismatches ?? [];
  const ignored: Mismatch[] = [];
  // Candidates are taken in the order of how many operations they are ahead by, so that equal ones always meet and merge.
  let arrivals: CandidateState[] = [];
  for (let depth = 0; depth <= pending.length; depth++) {
    const layer = merge([...arrivals, ...candidates.filter((candidate) => candidate.ahead.length === depth)], pending);
    arrivals = [];
    for (const candidate of layer) {
      reached.push(candidate);
      if (goal && candidate.ahead.includes(goal.operation)) continue;
      for (const operation of pending) {
        if (candidate.ahead.includes(operation)) continue;
        if (++applications > MAX_APPLICATIONS) throw tooManyCandidates();
        const ahead = [...candidate.ahead, operation];
        const heard = operation === goal?.operation ? mismatches : ignored;
        for (const next of effects.apply(operation, candidate, heard)) arrivals.push({ ...next, ahead });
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
    .map((candidate) => ({ ...candidate, ahead: candidate.ahead.filter((other) => other !== operation) }));
  return merge(finished, pending);
}
