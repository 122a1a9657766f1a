/**
 * A scenario learns what an ack stands for from the disk at that moment. If the ack comes before the save, it learns that
 * nothing was promised. The sign of that is an ack that changed nothing, and a change that lands after the last ack.
 */
import type { Routine } from "../../sim/pump";
import { entriesChanged } from "../../oracle/batch";
import { same } from "../../oracle/compare";
import { isBlank, wordsIn } from "../../oracle/leaves";
import type { Snapshot } from "../driver";
import { Controls } from "./controls";
import { ReferenceRun } from "./reference-run";
import type { Variation } from "./reference-run";

/** A later flush can cover up an early ack, so the workload is also stopped at a few, to see what lands by itself. */
const MAX_STOPS = 3;
/** A save behind an unref'd timer never lands, unless something else keeps its process alive. */
const KEEP_ALIVE_MS = 600_000;

export interface EarlyAck {
  ack: number;
  /** No ack changed anything, and the workload had returned before the change landed. So the acks can mean only that one. */
  certain: boolean;
}

/** Whether the view at the end differs from that at the last ack, by more than the time at which `recover` ran. */
function* changesLate(controls: Controls): Routine<boolean> {
  const { reference } = controls;
  const last = yield* reference.look(reference.end);
  if ("broken" in last) return false;
  const beganUs = (reference.snapshots.at(-1) as Snapshot).nowUs;
  return (yield* controls.fit(last.view, reference.end - 1, { in: "recover", beganUs })) === "differs";
}

/** The views at the last ack and at the end of a varied run, if a change lands between the two. */
function* lateChangeIn(
  { plan, options, end }: ReferenceRun,
  variation: Variation,
): Routine<[unknown, unknown] | undefined> {
  const run = yield* ReferenceRun.record(plan, { ...options, narrate: false }, variation);
  const acks = variation.stopAtAck ?? end - 1;
  if (run.broken || run.end !== acks + 1 || !(yield* changesLate(new Controls(run)))) return undefined;
  const [before, after] = [yield* run.look(acks), yield* run.look(run.end)];
  return "view" in before && "view" in after ? [before.view, after.view] : undefined;
}

function wordsAdded(before: unknown, after: unknown): string {
  const had = wordsIn(before);
  return [...wordsIn(after)]
    .filter(([word, count]) => count > (had.get(word) ?? 0))
    .map(([word]) => word)
    .sort()
    .join();
}

/** Whether the first change after some idle acks has an entry for each of them, beside those for its own. */
function coversIdleAcks(views: readonly unknown[], firstIdle: number): boolean {
  const next = views.findIndex((view, at) => at > firstIdle && !same(view, views[firstIdle]));
  const idle = next - firstIdle;
  // The ack of a final flush is for no entry of its own.
  const counts = next < 0 ? [] : idle > 1 && next === views.length - 2 ? [idle + 1, idle] : [idle + 1];
  return counts.some((count) => entriesChanged(views[firstIdle], views[next], count).includes(count));
}

/** `sequential`: no change is acknowledged while another is under way. */
export function* findEarlyAck(
  controls: Controls,
  views: readonly unknown[],
  sequential: boolean,
): Routine<EarlyAck | undefined> {
  const { reference } = controls;
  const acks = Array.from({ length: reference.end - 1 }, (_, index) => index + 1);
  if (acks.length === 0) return undefined;
  const unchanged = (ack: number): boolean =>
    same(views[ack], views[ack - 1]) || (isBlank(views[ack]) && isBlank(views[ack - 1]));
  if (yield* changesLate(controls)) {
    if (acks.every(unchanged)) return { ack: 1, certain: reference.returnsAtLastAck };
    for (const ack of acks) {
      const onlyTimes = (yield* controls.fit(views[ack], ack - 1, { in: "workload", far: false }, false)) === "fits";
      if (unchanged(ack) || onlyTimes) return { ack, certain: false };
    }
    if (!reference.returnsAtLastAck) return undefined;
    // What `open` wrote, or a part of each change, can hide that the rest is late. Work that is the same after any ack is not.
    const afterFirst = sequential && acks.length > 1 && (yield* lateChangeIn(reference, { stopAtAck: 1 }));
    const trails = afterFirst && wordsAdded(...afterFirst) !== wordsAdded(views.at(-2), views.at(-1));
    return acks.length === 1 || trails ? { ack: 1, certain: false } : undefined;
  }
  // An ack straight after one that changed something may be for the same write.
  const followsChange = (ack: number): boolean =>
    ack > 1 && !reference.wroteBefore(ack) && (!unchanged(ack - 1) || followsChange(ack - 1));
  const idle = acks.filter((ack) => unchanged(ack) && !followsChange(ack));
  const followsOneEntry = (ack: number): boolean =>
    ack > 1 && entriesChanged(views[ack - 2], views[ack - 1], 1).join() === "1";
  const covered = acks
    .filter((ack) => idle.includes(ack) || (unchanged(ack) && followsOneEntry(ack)))
    .find((ack) => !reference.wroteBefore(ack) && coversIdleAcks(views, ack));
  if (covered) return { ack: covered, certain: false };
  for (const ack of sequential ? idle.filter((each) => each < acks.length).slice(0, MAX_STOPS) : []) {
    if (yield* lateChangeIn(reference, { stopAtAck: ack })) return { ack, certain: false };
  }
  const last = acks.length;
  const lapses = unchanged(last) && (yield* lateChangeIn(reference, { keepAliveMs: KEEP_ALIVE_MS }));
  return lapses ? { ack: last, certain: false } : undefined;
}
