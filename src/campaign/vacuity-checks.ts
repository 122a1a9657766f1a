/** Vacuity checks: the reasons why a campaign without a failure has not really looked. */
import { familyNamed } from "../faults";
import type { InconclusiveReason } from "../types/outcome";
import type { Family } from "../types/plan";
import type { SpecFacts } from "./jobs";
import { endingsOf } from "./tally";
import type { Tally } from "./tally";

const MORE_RUNS = "Raise --runs, or leave the family out of survives.";
const NO_CALLS =
  "The code made no system call. Check that the spec reaches the code that uses the disk, or set survives: {}.";

function neverFired(family: Family, tally: Tally): InconclusiveReason[] {
  const { needsNoCalls, neverStruck } = familyNamed(family);
  const needsDisk = !needsNoCalls;
  if (tally.fired[family] && (tally.calls > 0 || !needsDisk)) return [];
  const problem = `${family} faults were asked for, and none ever struck${tally.fired[family] ? " at a system call" : ""}`;
  if (needsDisk && tally.calls === 0) return [{ problem, remedy: NO_CALLS }];
  return [{ problem, remedy: neverStruck ? `${neverStruck} ${MORE_RUNS}` : MORE_RUNS }];
}

function neverCompleted(command: string, tally: Tally): InconclusiveReason[] {
  const times = (...statuses: string[]): number =>
    statuses.reduce((sum, status) => sum + endingsOf(tally, command, status), 0);
  if (times("returned", "threw") > 0) return [];
  const was = (how: string, remedy: string): InconclusiveReason[] => [
    { problem: `the command "${command}" ${how}`, remedy },
  ];
  if (times("programming error") > 0)
    return was("always threw a TypeError, and so did its model", "Look for a misspelt argument or field in both.");
  if (times("refused") > 0)
    return was("was always refused", "Add a command or a wait that lets it succeed, or shorten the list of refusals.");
  if (times("cut", "failed") > 0)
    return was("was always cut short", "Raise --runs, and check that it does not end its own process.");
  if (times("skipped") > 0) return was("was always skipped", "Loosen its when, or add a command that makes it hold.");
  return was("never ran", "Raise --runs.");
}

function neverAcked(
  { learns, durable }: SpecFacts,
  families: readonly Family[],
  { acks }: Tally,
): InconclusiveReason[] {
  if (acks.count > 0) return [];
  if (acks.taken) {
    const remedy = "Look for an error that is dropped on the way to ack(). If the workload needs none, do not take it.";
    return [{ problem: "the workload takes ack, and no run ever reached it", remedy }];
  }
  const idle = durable.filter(
    (family) => families.includes(family) && (family === "powerLoss" || family === "ioError"),
  );
  if (!learns || idle.length === 0) return [];
  return [
    {
      problem: `"durable" is promised for ${idle.join(" and ")}, but nothing is acknowledged, so the loss of everything would pass`,
      remedy: 'Call ack() when a change counts as done, or promise "prefix" to test only that changes are whole.',
    },
  ];
}

export function checkCampaign(facts: SpecFacts, families: readonly Family[], tally: Tally): InconclusiveReason[] {
  const { inconclusive, inconclusiveRuns, runs } = tally;
  if (inconclusive)
    return [{ ...inconclusive, problem: `in ${inconclusiveRuns} of ${runs} runs, ${inconclusive.problem}` }];
  if (runs === 0) return [{ problem: "no run was made", remedy: "Raise --time." }];
  const unfired = families.flatMap((family) => neverFired(family, tally));
  const inconclusiveReasons = [
    ...unfired,
    ...facts.commands.flatMap((name) => neverCompleted(name, tally)),
    ...neverAcked(facts, families, tally),
  ];
  for (const [name, times] of tally.situations) {
    if (times > 0) continue;
    inconclusiveReasons.push({
      problem: `the situation "${name}" never occurred`,
      remedy:
        "Raise --runs, or add commands and arguments that lead there; check that --faults leaves in what it needs.",
    });
  }
  if (facts.learns && !tally.viewsDiffer) {
    inconclusiveReasons.push({
      problem: "recover gave the same view before, during and after the workload, so it cannot show a lost change",
      remedy: "Return what the workload changes, or add a check that says what must hold.",
    });
  }
  if (families.length > 0 && tally.compared === 0) {
    inconclusiveReasons.push({
      problem: "faults were injected, but nothing was ever compared with the model",
      remedy: "Add observe, or a command that returns what is stored.",
    });
  }
  // A spec that stores or compares nothing has been told so, and would only be told again that it notices nothing.
  for (const { families: concerned, ...inconclusive } of tally.compared > 0 && unfired.length === 0
    ? tally.unchecked.values()
    : []) {
    if (!concerned || families.some((family) => concerned.includes(family))) inconclusiveReasons.push(inconclusive);
  }
  return inconclusiveReasons;
}
