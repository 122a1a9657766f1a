/**
 * Left alone, a thread or a child runs on after it has reported a change, so the disk at each ack holds later changes too. That hides the
 * views in between, and a report that comes before its save. Both show in a run in which each report is heard at once.
 */
import type { Routine } from "../../sim/pump";
import { same } from "../../oracle/compare";
import { leavesOf } from "../../oracle/leaves";
import type { Fit } from "../../oracle/pattern";
import { allowedViews } from "../../oracle/views";
import type { Aftermath } from "../../oracle/views";
import { Controls } from "./controls";
import type { Variance } from "./controls";
import { ReferenceRun } from "./reference-run";

export class PromptOrder {
  private constructor(
    readonly controls: Controls,
    readonly views: readonly unknown[],
  ) {}

  /** Nothing, unless the workload has threads or children, and its acks then see other views than the `usual` ones. */
  static *learn({ plan, options, outcome }: ReferenceRun, usual: readonly unknown[]): Routine<PromptOrder | undefined> {
    if (usual.length < 3 || !outcome.steps[0]?.calls.some(({ contested, children }) => contested || children))
      return undefined;
    const reference = yield* ReferenceRun.record(plan, { ...options, narrate: false, prompt: true });
    const views = reference.broken ? undefined : yield* reference.views();
    return Array.isArray(views) && !same(views, usual) ? new PromptOrder(new Controls(reference), views) : undefined;
  }

  /** The threads may be any number of changes ahead of the acks. */
  *fit(view: unknown, aftermath: Aftermath, variance: Variance): Routine<Fit> {
    const { controls, views } = this;
    const allowed = allowedViews(views, aftermath, Infinity);
    if (allowed.some((position) => same(view, views[position]))) return "fits";
    if (aftermath.completed || views.some((older) => same(view, older))) return "differs";
    for (const position of allowed)
      if ((yield* controls.fit(view, position, variance, false)) === "fits") return "fits";
    // Several threads may each have got to a step of their own, in a mix that this one order never had.
    const known = new Set(leavesOf(views));
    return controls.reference.workers > 1 && leavesOf(view).every((leaf) => known.has(leaf)) ? "unclear" : "differs";
  }
}
