/** The kills in an earlier report, for `--survivors`. */
import fs from "node:fs";
import { reasonOf } from "../campaign/files";
import { withoutBom } from "../loader/text";
import { UsageError } from "../types/errors";
import type { Kill } from "./result";

interface Reported {
  id?: unknown;
  status?: unknown;
  killed_by?: { spec?: unknown; run?: unknown; counterexample?: unknown; kind?: unknown; message?: unknown };
}

export function readKills(file: string): Map<string, Kill> {
  let report: { suite?: unknown; mutants?: (Reported | null)[] } | null;
  const refuse = (problem: string): never => {
    throw new UsageError(`--survivors needs an earlier report, and ${problem}`, "Run once without --survivors.", file);
  };
  try {
    report = JSON.parse(withoutBom(fs.readFileSync(file, "utf8"))) as typeof report;
  } catch (error) {
    return refuse(`this cannot be read (${reasonOf(error)})`);
  }
  if (report?.suite !== "mutate" || !Array.isArray(report.mutants)) return refuse("this is none");
  const kills = new Map<string, Kill>();
  for (const mutant of report.mutants) {
    if (mutant?.status !== "killed" || !mutant.killed_by) continue;
    const { spec, run, counterexample, kind, message } = mutant.killed_by;
    const by = typeof run === "number" ? run : String(counterexample);
    kills.set(String(mutant.id), { spec: String(spec), by, kind: String(kind), message: String(message) });
  }
  return kills;
}
