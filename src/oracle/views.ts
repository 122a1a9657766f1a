/** Which of the views of a run without faults a scenario may recover, and the failure if it recovers another. */
import type { Guarantee } from "../spec/api";
import type { Failure } from "../types/history";
import type { Batch } from "./batch";
import { same } from "./compare";
import { showDifference } from "./difference";
import { WRONG_VIEW, abridge, showingAlike } from "./failures";
import { show } from "./show";

const STRONGEST_FIRST: readonly Guarantee[] = ["durable", "prefix", "opens"];

export function weakest(guarantees: readonly (Guarantee | undefined)[]): Guarantee {
  return STRONGEST_FIRST.findLast((guarantee) => guarantees.includes(guarantee)) ?? "durable";
}

export interface Aftermath {
  acked: number;
  guarantee: Guarantee;
  /** Changes that a damaged file may have cost. */
  rollback: number;
  /** All of the workload's changes were due, so the last view is the right one. */
  completed: boolean;
}

/**
 * `views` holds the view before the workload, at each `ack()`, and at the end. Gives the allowed positions in it.
 * `ahead` is how many changes can have been under way at once.
 */
export function allowedViews(
  views: readonly unknown[],
  { acked, guarantee, rollback, completed }: Aftermath,
  ahead = 1,
): number[] {
  const end = views.length - 1;
  const last = completed ? end : Math.min(acked, end - 1);
  let first = guarantee === "durable" ? last : 0;
  for (let lost = 0; first > 0 && rollback > 0; first--) {
    if (!same(views[first], views[first - 1]) && ++lost > rollback) break;
  }
  return Array.from({ length: Math.min(last + ahead, end) - first + 1 }, (_, offset) => first + offset);
}

/**
 * The steps among the `allowed` views that stand for several changes: those that are acknowledged one after another, and
 * under `prefix` those that a store has acknowledged first and written later. `joined` says whether an ack may be for the
 * same write as the one before it.
 */
export function batchesIn(
  views: readonly unknown[],
  allowed: readonly number[],
  guarantee: Guarantee,
  joined: (position: number) => boolean,
): Batch[] {
  const [first = 0, last = 0] = [allowed[0], allowed.at(-1)];
  const batches: Batch[] = [];
  let unwritten = 0;
  for (let position = 1; position <= last; position++) {
    const [before, after] = [views[position - 1], views[position]];
    if (same(before, after)) {
      unwritten += guarantee === "prefix" ? 1 : 0;
      continue;
    }
    let acks = 1;
    while (position + acks < views.length - 1 && joined(position + acks) && same(views[position + acks], after)) acks++;
    const required = Math.max(0, first - position + 1);
    if (acks > 1 && required < acks) batches.push({ before, after, changes: acks, required, inOrder: false });
    // The end is no ack, so it stands for no change of its own.
    const changes = unwritten + (position < views.length - 1 ? acks : 0);
    if (unwritten > 0 && changes > 1) batches.push({ before, after, changes, required, inOrder: true });
    position += acks - 1;
  }
  return batches;
}

export function describePosition(position: number, views: number): string {
  return position === 0 ? "before the workload" : position === views - 1 ? "at the end" : `at ack ${position}`;
}

/** `lost`: the view is one from before those that are allowed. */
export function wrongView(
  view: unknown,
  views: readonly unknown[],
  allowed: readonly number[],
  lost: boolean,
): Failure {
  const candidates = allowed.map((at) => ({ value: views[at], when: `as ${describePosition(at, views.length)}` }));
  const showValue = showingAlike();
  return {
    kind: lost ? "lost-write" : "wrong-state",
    signature: WRONG_VIEW,
    headline: lost ? "acknowledged data lost" : "recovered a state that the workload never acknowledged",
    allowed: abridge(candidates.map(({ value, when }) => ({ value: showValue(value), when }))),
    actual: show(view),
    notes: showDifference(candidates, view),
  };
}
