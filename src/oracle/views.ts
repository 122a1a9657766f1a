/** Judges what a scenario recovered against the views that a run without faults taught. */
import type { Guarantee } from "../spec/api";
import type { Failure } from "../types/history";
import { same } from "./compare";
import { showDifference } from "./difference";
import { WRONG_VIEW, abridge } from "./failures";
import { show } from "./show";
import { sameWhereStable } from "./stable";

const STRONGEST_FIRST: readonly Guarantee[] = ["durable", "prefix", "opens"];

export function weakest(guarantees: readonly (Guarantee | undefined)[]): Guarantee {
  return STRONGEST_FIRST.findLast((guarantee) => guarantees.includes(guarantee)) ?? "durable";
}

export interface Aftermath {
  acked: number;
  guarantee: Guarantee;
  /** Changes that a damaged file may have cost. */
  rollback: number;
  /** The workload ran to its end and nothing but corruption followed, so the last view is the right one. */
  completed: boolean;
}

/** `views` holds the view before the workload, at each `ack()`, and at the end. Gives the allowed positions in it. */
export function allowedViews(
  views: readonly unknown[],
  { acked, guarantee, rollback, completed }: Aftermath,
): number[] {
  const end = views.length - 1;
  const last = completed ? end : Math.min(acked, end - 1);
  let first = guarantee === "durable" ? last : 0;
  for (let lost = 0; first > 0; first--) {
    if (!same(views[first], views[first - 1]) && ++lost > rollback) break;
    if (rollback === 0) break;
  }
  return Array.from({ length: Math.min(last + 1, end) - first + 1 }, (_, offset) => first + offset);
}

export function describeMoment(position: number, views: number): string {
  return position === 0 ? "before the workload" : position === views - 1 ? "at the end" : `at ack ${position}`;
}

/** `twins` are the same views under another clock and other random numbers, where the run may have had those. */
export function judgeView(
  view: unknown,
  views: readonly unknown[],
  aftermath: Aftermath,
  twins = views,
): Failure | undefined {
  if (aftermath.guarantee === "opens") return undefined;
  const fits = (position: number): boolean =>
    sameWhereStable(view, views[position], twins[position] ?? views[position]);
  const allowed = allowedViews(views, aftermath);
  if (allowed.some(fits)) return undefined;
  const oldest = allowed[0] ?? 0;
  const lost = views.some((_, position) => position < oldest && fits(position));
  const candidates = allowed.map((at) => ({ value: views[at], when: `as ${describeMoment(at, views.length)}` }));
  return {
    kind: lost ? "lost-write" : "wrong-state",
    signature: WRONG_VIEW,
    headline: lost ? "acknowledged data lost" : "recovered a state that the workload never acknowledged",
    allowed: abridge(candidates.map(({ value, when }) => ({ value: show(value), when }))),
    actual: show(view),
    notes: showDifference(candidates, view),
  };
}
