/** The calls that steps have really made in this block of runs. Faults and switches are aimed at these, never guessed. */
import type { CallRecord, RunOutcome } from "../types/outcome";
import type { Step } from "../types/plan";
import type { Dice } from "../types/random";

/** Different ways in which one kind of step has gone. Each is as likely to be aimed at, so rare paths get their share. */
const MAX_ROUTES = 12;
const MAX_ROUTE_CALLS = 5000;

interface Route {
  signature: number;
  calls: readonly CallRecord[];
  seen: number;
}

/** The keys of other steps begin with a NUL, which no command's name does. */
function keyOf(step: Step, recovering: boolean): string {
  if (step.op === "command") return step.name;
  return step.op === "workload" ? `\0${step.process}` : (recovering ? "\0recovering " : "\0") + step.op;
}

function signatureOf(calls: readonly CallRecord[]): number {
  let hash = calls.length;
  for (const { syscall, pages, overlaps } of calls) {
    hash =
      (Math.imul(hash, 31) +
        syscall.length * 7 +
        syscall.charCodeAt(2) +
        Math.min(pages, 2) * 131 +
        (overlaps ? 977 : 0)) |
      0;
  }
  return hash;
}

export class Atlas {
  private readonly routes = new Map<string, Route[]>();

  learn({ steps }: RunOutcome): void {
    for (const { status, step, calls, recovering } of steps) {
      if (calls.length === 0 || status === "cut" || status === "failed") continue;
      const key = keyOf(step, recovering);
      const routes = this.routes.get(key) ?? [];
      this.routes.set(key, routes);
      const signature = signatureOf(calls);
      const known = routes.find((route) => route.signature === signature);
      if (known) known.seen += 1;
      else {
        if (routes.length === MAX_ROUTES)
          routes.splice(
            routes.findIndex((route) => route.seen === Math.min(...routes.map((r) => r.seen))),
            1,
          );
        routes.push({ signature, calls: calls.slice(0, MAX_ROUTE_CALLS), seen: 1 });
      }
    }
  }

  /** The calls of one way in which such a step has gone: half the time by how common it is, else any. */
  callsOf(step: Step, dice: Dice, recovering = false): readonly CallRecord[] {
    const routes = this.routes.get(keyOf(step, recovering)) ?? this.routes.get(keyOf(step, !recovering));
    if (!routes) return [];
    return (dice.chance(0.5) ? dice.pick(routes) : dice.weighted(routes, (route) => route.seen)).calls;
  }

  /** The calls of each way in which such a step has gone. */
  pathsOf(step: Step): (readonly CallRecord[])[] {
    return (this.routes.get(keyOf(step, false)) ?? []).map(({ calls }) => calls);
  }

  /** Whether such a step has ever made a call. */
  knows(step: Step): boolean {
    return this.routes.has(keyOf(step, true)) || this.routes.has(keyOf(step, false));
  }

  /** How much such a step has to offer a fault. */
  faultWeight(step: Step): number {
    const routes = this.routes.get(keyOf(step, false));
    return !routes
      ? 0.3
      : routes.some((route) => route.calls.some((call) => call.writes && call.syscall !== "send"))
        ? 5
        : 1.5;
  }
}
