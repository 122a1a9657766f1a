/**
 * A scenario learns what an ack stands for from the disk at that moment. If the ack comes before the save, it learns that
 * nothing was promised. The sign of that is an ack that changed nothing, and a change that lands after the last ack.
 */
import type { Routine } from "../../machine/pump";
import { same } from "../../oracle/compare";
import { isBlank } from "../../oracle/leaves";
import type { Snapshot } from "../driver";
import { Controls } from "./controls";
import { ReferenceRun } from "./reference-run";

/** A later flush can cover up an early ack, so the workload is also stopped at a few, to see what lands by itself. */
const MAX_STOPS = 3;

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

function* stoppedAt(ack: number, { plan, options }: ReferenceRun): Routine<{ view: unknown } | undefined> {
  const stopped = yield* ReferenceRun.record(plan, { ...options, narrate: false }, { stopAtAck: ack });
  if (stopped.broken || stopped.end !== ack + 1 || !(yield* changesLate(new Controls(stopped)))) return undefined;
  const look = yield* stopped.look(stopped.end);
  return "view" in look ? look : undefined;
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
    // Each ack may be one change ahead of the disk, the first being hidden by what `open` wrote.
    const settled = sequential && acks.length > 1 && (yield* stoppedAt(1, reference));
    return settled && same(settled.view, views[2]) ? { ack: 1, certain: false } : undefined;
  }
  // An ack straight after one that changed something may be for the same write.
  const followsChange = (ack: number): boolean =>
    ack > 1 && !reference.wroteBefore(ack) && (!unchanged(ack - 1) || followsChange(ack - 1));
  const idle = sequential ? acks.filter((ack) => ack < acks.length && unchanged(ack) && !followsChange(ack)) : [];
  for (const ack of idle.slice(0, MAX_STOPS)) if (yield* stoppedAt(ack, reference)) return { ack, certain: false };
  return undefined;
}
