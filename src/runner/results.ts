/** Copies a result out of its process, and objects to the parts of it that no comparison could see into. */
import { snapshotResult } from "../oracle/copy";
import { UsageError } from "../types/errors";
import type { Driver } from "./driver";

/** `who` names the function of the spec that returned it. */
export const copyResult =
  (driver: Driver, who: string) =>
  (value: unknown): unknown =>
    snapshotResult(value, (found) => {
      const problem = `the result of ${who} holds ${found}, whose contents cannot be compared`;
      if (found === "a promise") throw new UsageError(problem, "Await it, and return its value.");
      // The code itself may be at fault, as when a lookup of "toString" finds Object's. So the result is still judged.
      if (!driver.verdict.unchecked.some((known) => known.problem === problem))
        driver.verdict.unchecked.push({ problem, remedy: "Return plain data: the fields that matter, or nothing." });
    });
