/**
 * Where a workload's changes overlap, a fault may leave any of them done and the others not begun. This looks for an order
 * in which they run one at a time, without faults, and give the view in question at an ack. The search is best first: it
 * goes on from the moment whose view is most like that one.
 */
import type { Routine } from "../../sim/pump";
import type { SerialPlan } from "../../sim/serial-order";
import { fitsBatch } from "../../oracle/batch";
import { keyOf, same } from "../../oracle/compare";
import { leavesOf, wordsIn } from "../../oracle/leaves";
import type { Bag } from "../../oracle/leaves";
import { best } from "../../oracle/pattern";
import type { Fit } from "../../oracle/pattern";
import { allowedViews, batchesIn } from "../../oracle/views";
import type { Aftermath } from "../../oracle/views";
import { Controls } from "./controls";
import type { Variance } from "./controls";
import { ReferenceRun } from "./reference-run";

const MAX_ORDERS = 300;
const MAX_ORDERS_KEPT = 1000;
/** Views that are compared up to times and random ids, which takes control runs. */
const MAX_LOOSE_COMPARISONS = 8;
const MAX_GATHER_US = 1_000_000;
/** Work that polls for other work never ends when it runs alone, so a serial run gets only this multiple of the usual. */
const EFFORT_FACTOR = 20;
const SPARE_EFFORT = 1000;

interface Branch {
  plan: SerialPlan & { choices: number[] };
  /** The run that it departs from, after that many acks. */
  from?: { run: ReferenceRun; acks: number };
  distance: number;
}

interface Candidate {
  controls: Controls;
  position: number;
  distance: number;
}

/** How many changes can be under way with the one after `acked`: all up to the next moment at which nothing waits. */
function reachOf({ waiting, end }: ReferenceRun, acked: number): number {
  let last = acked + 1;
  while (last < end && (waiting[last] ?? 0) > 0) last++;
  return Math.min(last - acked, Math.max(...waiting) + 1);
}

export class SerialSearch {
  private readonly runs = new Map<string, Controls>();

  constructor(private readonly baseline: ReferenceRun) {}

  /** The workload in one serial order, with its control runs. */
  *run(serial: SerialPlan): Routine<Controls> {
    const key = JSON.stringify(serial);
    const known = this.runs.get(key);
    if (known) return known;
    const { plan, options, outcome } = this.baseline;
    const effort = SPARE_EFFORT + EFFORT_FACTOR * (outcome.calls + outcome.tasks);
    const settings = { ...options.settings, limits: { ...options.settings.limits, calls: effort, tasks: effort } };
    const controls = new Controls(
      yield* ReferenceRun.record(plan, { ...options, settings, narrate: false }, { serial }),
    );
    if (this.runs.size >= MAX_ORDERS_KEPT) this.runs.clear();
    this.runs.set(key, controls);
    return controls;
  }

  /** Whether some change is acknowledged while another is under way. */
  *changesOverlap(): Routine<boolean> {
    if (!this.baseline.overlaps || this.baseline.end < 3) return false;
    for (const { plan } of this.roots()) {
      const { reference } = yield* this.run(plan);
      if (!reference.broken && reference.waiting.some((count) => count > 0)) return true;
    }
    return false;
  }

  *find(view: unknown, aftermath: Aftermath, variance: Variance): Routine<Fit> {
    const distanceTo = yield* this.measure(view, variance);
    const branches = this.roots();
    const visited = new Set<string>();
    const candidates = new Map<string, Candidate>();
    const leaves = new Set<string>();
    let [orders, lastNews, loose] = [0, 0, 0];
    let fit: Fit = "differs";
    for (let branch; fit !== "fits" && orders < MAX_ORDERS && (branch = branches.pop()); orders++) {
      const controls = yield* this.run(branch.plan);
      const { reference } = controls;
      if (reference.broken) continue;
      if (branch.from) reference.inherit(branch.from.run, branch.from.acks);
      const views = yield* reference.views();
      if (!Array.isArray(views)) continue;
      const allowed = allowedViews(views, aftermath, reachOf(reference, aftermath.acked));
      if (allowed.some((position) => same(view, views[position]))) return "fits";
      const batches = batchesIn(views, allowed, aftermath.guarantee, () => true);
      fit = best([fit, ...batches.map((batch) => fitsBatch(view, batch))]);
      const distances = views.map(distanceTo);
      for (const position of allowed) {
        const [key, distance] = [keyOf(views[position]), distances[position] as number];
        if (candidates.has(key)) continue;
        candidates.set(key, { controls, position, distance });
        if (distance === 0 && loose++ < MAX_LOOSE_COMPARISONS)
          fit = best([fit, yield* controls.fit(view, position, variance, false)]);
      }
      const known = leaves.size;
      for (const leaf of leavesOf(views)) leaves.add(leaf);
      if (leaves.size > known) lastNews = orders;
      branches.push(...this.branchesOf(reference, branch.plan, views, distances, allowed.at(-1) as number, visited));
      // The nearest comes last, and of those the one that has got furthest.
      branches.sort((a, b) => b.distance - a.distance || a.plan.choices.length - b.plan.choices.length);
    }
    const nearest = [...candidates.values()]
      .sort((a, b) => a.distance - b.distance)
      .slice(0, MAX_LOOSE_COMPARISONS / 2);
    for (const { controls, position } of nearest) {
      if (fit !== "fits") fit = best([fit, yield* controls.fit(view, position, variance)]);
    }
    if (fit !== "differs" || branches.length === 0) return fit;
    // Orders are left, but if new ones have long brought no new value, then a value that none had is in none.
    return lastNews < orders / 2 && leavesOf(view).some((leaf) => !leaves.has(leaf)) ? "differs" : "unclear";
  }

  private roots(): Branch[] {
    const { snapshots, end } = this.baseline;
    const tookUs = (snapshots[end - 1]?.nowUs ?? 0) - (snapshots[0]?.nowUs ?? 0);
    const gathering = this.baseline.outcome.timers > 0 ? [Math.min(tookUs, MAX_GATHER_US)] : [];
    return [...gathering, 0].map((gatherUs) => ({ plan: { choices: [], gatherUs }, distance: 0 }));
  }

  /** The other options at each of the run's later choice points that no other order has led to. */
  private branchesOf(
    run: ReferenceRun,
    { choices, gatherUs }: Branch["plan"],
    views: readonly unknown[],
    distances: readonly number[],
    lastAllowed: number,
    visited: Set<string>,
  ): Branch[] {
    return run.choices.flatMap(({ options, chosen, boundaries: acks, waiting, matters }, index) => {
      if (index < choices.length || !matters || acks >= lastAllowed) return [];
      const state = `${gatherUs} ${acks} ${waiting} ${this.baseline.drewRandomness ? "" : keyOf(views[acks])}`;
      if (visited.size === visited.add(state).size) return [];
      const taken = run.choices.slice(0, index).map((point) => point.chosen);
      return Array.from({ length: options - 1 }, (_, step) => ({
        plan: { choices: [...taken, (chosen + options - 1 - step) % options], gatherUs },
        from: { run, acks },
        distance: distances[acks] as number,
      }));
    });
  }

  /** Counts the words in which a view differs from `view`. Those that vary with time and chance are left out. */
  private *measure(view: unknown, variance: Variance): Routine<(other: unknown) => number> {
    const controls = yield* this.run({ choices: [], gatherUs: 0 });
    const stable = new Set<string>();
    for (let position = 0; position <= controls.reference.end; position++) {
      const looks = [yield* controls.reference.look(position), yield* controls.sample(1, position, variance)];
      const [own, other] = looks.map((look) => wordsIn(look && "view" in look ? look.view : []));
      for (const word of own?.keys() ?? []) if (other?.has(word)) stable.add(word);
    }
    const wanted = wordsIn(view);
    const between = (found: Bag): number =>
      [...stable].reduce((sum, word) => sum + Math.abs((wanted.get(word) ?? 0) - (found.get(word) ?? 0)), 0);
    return (other) => between(wordsIn(other));
  }
}
