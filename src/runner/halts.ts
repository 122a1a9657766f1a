/** What it means for the run when its machine has stopped. */
import type { Halt } from "../sim/hooks";
import { ENDLESS_WORK, hang } from "../oracle/failures";
import { calledPackage } from "../types/absence";
import { BeyondLimits, UsageError } from "../types/errors";
import type { Failure } from "../types/history";
import type { Limits } from "../types/limits";
import type { InconclusiveReason } from "../types/outcome";
import type { Source } from "./source";

export const UNREPEATABLE: InconclusiveReason = {
  problem: "the same plan gave two different runs, so no result can be trusted or replayed",
  remedy:
    "Look for state that outlives a process (a changed built-in prototype, a variable that the model changes) " +
    "or for randomness that is not simulated, such as key-pair generation.",
};

const ENDLESS: Record<keyof Limits, { does: string; unit: string }> = {
  work: { does: "loops without end", unit: "units of work in one step" },
  calls: { does: "makes system calls without end", unit: "system calls in one step" },
  tasks: { does: "keeps the event loop busy without end", unit: "tasks in one step" },
  bytesWritten: { does: "writes without end", unit: "bytes written in one step" },
};

/** Gives the hang, or throws what is not the fault of the code under test. */
export function explainHalt(halt: Halt, who: string, limits: Limits, source: Source): Failure {
  if (halt.kind === "error") throw halt.error;
  if (halt.kind === "unrepeatable") throw new BeyondLimits(UNREPEATABLE.problem, UNREPEATABLE.remedy);
  if (halt.kind === "refused") {
    const neededBy = calledPackage(source.placesIn(halt.stack));
    throw new UsageError(
      `${halt.feature} is not simulated${neededBy ? `, and the package ${neededBy} needs it` : ""}`,
      halt.remedy ?? "Keep the spec to code that does not use it, or pass that code a stand-in.",
      source.placeIn(halt.stack),
    );
  }
  const { does, unit } = ENDLESS[halt.limit];
  const remedy = `If it does end, raise limits.${halt.limit} in the spec.`;
  const actual = `more than ${limits[halt.limit].toLocaleString("en-US")} ${unit}`;
  return { ...hang(`${who} ${does}`, actual, [remedy], halt.stack), signature: ENDLESS_WORK };
}
