/** The list of fault families, and what the rest of the engine looks up in it. */
import { ensure } from "../types/errors";
import type { Family, Fault, FaultStep, Plan, Step } from "../types/plan";
import type { FaultFamily, FaultKind, FaultStepKind } from "./family";
import * as listed from "./list";

export const FAULT_FAMILIES: readonly FaultFamily[] = Object.values(listed).sort((a, b) => a.rank - b.rank);
export const FAMILIES: readonly Family[] = FAULT_FAMILIES.map(({ name }) => name);

function tableOf<Kind>(part: "kinds" | "steps"): ReadonlyMap<string, Kind & { family: Family }> {
  const entries = FAULT_FAMILIES.flatMap((family) =>
    Object.entries(family[part] ?? {}).map(
      ([name, kind]) => [name, { ...(kind as Kind), family: family.name }] as const,
    ),
  );
  const table = new Map(entries);
  ensure(table.size === entries.length, "no two families have a fault of the same name");
  return table;
}

export const FAULT_KINDS = tableOf<FaultKind>("kinds");
export const FAULT_STEP_KINDS = tableOf<FaultStepKind>("steps");

function found<T>(entry: T | undefined, name: string): T {
  ensure(entry, `some family has "${name}"`);
  return entry;
}

export const familyNamed = (name: Family): FaultFamily =>
  found(
    FAULT_FAMILIES.find((family) => family.name === name),
    name,
  );
export const kindOf = ({ kind }: Fault): FaultKind & { family: Family } => found(FAULT_KINDS.get(kind), kind);
export const stepKindOf = ({ op }: FaultStep): FaultStepKind & { family: Family } =>
  found(FAULT_STEP_KINDS.get(op), op);
export const isFaultStep = (step: Step): step is FaultStep => FAULT_STEP_KINDS.has(step.op);

const familyOfStep = (step: Step): Family | undefined => FAULT_STEP_KINDS.get(step.op)?.family;

export function familiesOf(plan: Plan): Family[] {
  const used = plan.steps.flatMap((step) => [
    familyOfStep(step),
    ...(step.faults ?? []).map((fault) => kindOf(fault).family),
  ]);
  return FAMILIES.filter((family) => used.includes(family));
}

/** The plan without the faults of any other family. */
export function keepFamilies(plan: Plan, families: readonly Family[]): Plan {
  const kept = (family: Family | undefined): boolean => family === undefined || families.includes(family);
  const steps = plan.steps
    .filter((step) => kept(familyOfStep(step)))
    .map((step) =>
      step.faults ? { ...step, faults: step.faults.filter((fault) => kept(kindOf(fault).family)) } : step,
    );
  return { ...plan, steps };
}
