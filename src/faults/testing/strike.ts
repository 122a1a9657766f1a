/** Runs a script as one step with these faults, through the real injector. */
import { Activity } from "../../runner/activity";
import { Injector } from "../../runner/injector";
import type { FaultEvent } from "../../sim/events";
import type { Kernel } from "../../sim/kernel";
import { Scripted } from "../../sim/testing/scripted";
import { DATA_DIR } from "../../types/machine";
import type { StepRecord } from "../../types/outcome";
import type { Fault } from "../../types/plan";

const WRITE_OR_CREATE = 0o101;

export const open = (kernel: Kernel, path: string) =>
  kernel.call({ name: "open", path, flags: WRITE_OR_CREATE, mode: 0o666 }) as number;
export const write = (kernel: Kernel, fd: number, bytes: number) =>
  kernel.call({ name: "write", fd, data: Buffer.alloc(bytes, "x"), position: null });

export function strike(faults: Fault[], script: (kernel: Kernel) => void, shielded = false) {
  const run = new Scripted();
  const injector = (run.sim.hooks = new Injector(run.host, { placeOf: () => undefined, saturated: () => false }));
  const events: FaultEvent[] = [];
  run.sim.events.listen({ fault: (event) => events.push(event) });
  const process = run.start(script);
  const record: StepRecord = { status: "cut", calls: [], recovering: false, step: { op: "workload", process: 0 } };
  const activity = new Activity(() => "", process, {
    planned: { ...record.step, faults },
    record,
    shielded,
    advancesBefore: 0,
  });
  injector.begin(activity);
  run.runAll();
  injector.returned(activity);
  injector.closeFinished();
  const sizeOf = (path: string) => run.host.disk.contents(`${DATA_DIR}/${path}`)?.length;
  return { ...run, injector, process, events, sizeOf, struck: record.step.faults, calls: record.calls };
}
