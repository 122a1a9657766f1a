/**
 * Changes can overlap in ways that no order of calls shows: in child processes, behind timers, or where one fails and the
 * others go on. If each of them adds one entry to the view, then any of those entries may be there without the others.
 */
import { entriesChanged, fitsBatch } from "../../oracle/batch";
import type { Fit } from "../../oracle/pattern";
import type { Aftermath } from "../../oracle/views";
import type { ReferenceRun } from "./reference-run";

export function fitsIndependentChanges(
  view: unknown,
  { pending, end }: ReferenceRun,
  views: readonly unknown[],
  { acked, guarantee, completed }: Aftermath,
): Fit {
  // The acks around the fault, out to those at which nothing else was under way.
  let [first, last] = [Math.min(acked, end - 1), Math.min(acked + 1, end - 1)];
  while (first > 0 && (pending[first] ?? 0) > 0) first--;
  while (last < end - 1 && (pending[last] ?? 0) > 0) last++;
  const changes = last - first;
  // A server or a heartbeat is under way too, but only work dwindles from one ack to the next.
  const surely = pending.slice(first + 1, last).some((count, index) => count > (pending[first + 2 + index] ?? 0));
  if (completed || changes < 2 || (guarantee !== "durable" && !surely)) return "differs";
  const batch = { before: views[first], after: views[last], changes, required: 0, inOrder: false };
  const fit = fitsBatch(view, { ...batch, required: guarantee === "durable" ? acked - first : 0 });
  const entries = entriesChanged(batch.before, batch.after, changes);
  const oneEach =
    (entries.every((count) => count === changes) || entries.reduce((sum, count) => sum + count, 0) === changes) &&
    views.slice(first + 1, last).every((between) => fitsBatch(between, batch) === "fits");
  if (fit === "fits" && oneEach) return "fits";
  return surely && fit !== "differs" ? "unclear" : "differs";
}
