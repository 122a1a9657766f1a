/** Simpler forms of one step, apart from its arguments. The likeliest to help come first. */
import type { Choices, Fault, Step, Switch } from "../types/plan";

const without = <T>(items: readonly T[], index: number): T[] => items.toSpliced(index, 1);

function milderChoices(choices: Choices): number[][] {
  if (!Array.isArray(choices)) return [];
  const answers = choices as readonly number[];
  return answers.flatMap((answer, index) => (answer === 0 ? [] : [answers.with(index, 0), without(answers, index)]));
}

/** Zero, the system's own durations, round numbers, then a half and nearly all. */
function shorter(ms: number, scalesMs: readonly number[]): number[] {
  const size = Math.abs(ms);
  const powers = Array.from({ length: Math.ceil(Math.log10(size + 1)) }, (_, exponent) => 10 ** exponent);
  const landmarks = [0, ...powers, ...scalesMs.flatMap((scale) => [scale, scale + 1])].sort((a, b) => a - b);
  const rounded = Number(size.toPrecision(1));
  return [...new Set([...landmarks, rounded])]
    .filter((other) => other < size)
    .map((other) => other * Math.sign(ms) || 0);
}

function simplerFaults(fault: Fault, scalesMs: readonly number[]): Fault[] {
  const afterwards = (other: Fault & { kind: "kill" | "powerLoss" | "pause" }): Fault[] =>
    other.at === "return" ? [] : [{ ...other, at: "return" }];
  switch (fault.kind) {
    case "kill":
      return [...afterwards(fault), ...(fault.pages ? [{ ...fault, pages: fault.pages > 1 ? 1 : undefined }] : [])];
    case "powerLoss":
      return [
        ...afterwards(fault),
        ...(fault.details?.length ? [{ ...fault, details: [] }] : []),
        ...milderChoices(fault.image).map((image) => ({ ...fault, image })),
        ...milderChoices(fault.details ?? []).map((details) => ({ ...fault, details })),
      ];
    case "pause":
      return [...afterwards(fault), ...shorter(fault.ms, scalesMs).map((ms) => ({ ...fault, ms }))];
    case "reset":
      return [];
    case "delay":
      return shorter(fault.ms, scalesMs).map((ms) => ({ ...fault, ms }));
    case "ioError":
      return fault.code === "EIO" ? [] : [{ ...fault, code: "EIO" }];
    case "diskFull":
      return [
        ...[1, 2].filter((shortages) => shortages < fault.shortages).map((shortages) => ({ ...fault, shortages })),
        ...[0, 1].filter((room) => room < fault.room).map((room) => ({ ...fault, room })),
        ...(fault.preallocated ? [{ ...fault, preallocated: undefined }] : []),
      ];
  }
}

function simplerSwitches(made: Switch): Switch[] {
  if (made.hold === "process" || made.hold === "chunks") return [];
  return [1, 2, Math.floor(made.tasks / 2)]
    .filter((tasks) => tasks > 0 && tasks < made.tasks)
    .map((tasks) => ({ ...made, tasks }));
}

export function* simplerSteps(step: Step, scalesMs: readonly number[]): Generator<Step> {
  const { faults = [], switches = [] } = step;
  for (const index of faults.keys()) yield { ...step, faults: without(faults, index) };
  for (const index of switches.keys()) yield { ...step, switches: without(switches, index) };
  // Two switches of one process can undo each other, so that neither can go alone.
  for (let index = 1; index < switches.length; index++) yield { ...step, switches: switches.toSpliced(index - 1, 2) };
  for (const [index, fault] of faults.entries()) {
    for (const other of simplerFaults(fault, scalesMs)) yield { ...step, faults: faults.with(index, other) };
  }
  for (const [index, made] of switches.entries()) {
    for (const other of simplerSwitches(made)) yield { ...step, switches: switches.with(index, other) };
  }
  if (step.op === "command") {
    if (step.eager) yield { ...step, eager: false };
    if (step.client > 0) yield { ...step, client: 0 };
    if (step.process > 0) yield { ...step, process: 0 };
  }
  if ((step.op === "open" || step.op === "recover") && step.reusePid) yield { ...step, reusePid: false };
  if (step.op === "open" && step.unobserved) yield { ...step, unobserved: false };
  if (step.op === "wait" || step.op === "jump") for (const ms of shorter(step.ms, scalesMs)) yield { ...step, ms };
  if (step.op === "corrupt") {
    if (step.damage !== "empty") yield { ...step, damage: "empty", choices: [] };
    for (const choices of milderChoices(step.choices)) yield { ...step, choices };
  }
}
