/** Why a command cannot be tested, found in its undisturbed runs. Each has its cause and its remedy. */
import type { Routine } from "../../sim/pump";
import { ENDLESS_WORK } from "../../oracle/failures";
import { clip, showError } from "../../oracle/show";
import { BeyondLimits, UsageError } from "../../types/errors";
import { blameAbsence } from "../absence-blame";
import type { RunConfig } from "../driver";
import type { Launch } from "./project";
import { ENDLESS, runUndisturbed, tellStatus } from "./run";
import type { Ran } from "./run";

const MAX_LINES_QUOTED = 4;
const MAX_QUOTED_CHARACTERS = 600;

const COMPLAINT = /\b(?:\w*error|\w*exception|fatal|cannot|invalid|unknown|not found|usage)\b/i;

/** A frame, which may be the simulation's own, or the mark for the lines that were left out of a stack. */
const STACK = /^\s+at |^\.\.\.$/;

/** From its complaint, if it made one, up to a stack. What follows a complaint is often that, or a help text. */
function lastWords(output: readonly string[]): string {
  const from = output.findIndex((line) => COMPLAINT.test(line) && !STACK.test(line));
  const end = output.findIndex((line, at) => at > from && STACK.test(line));
  const lines =
    from < 0
      ? output.filter((line) => !STACK.test(line)).slice(-MAX_LINES_QUOTED)
      : output.slice(from, end < 0 ? undefined : end).slice(0, MAX_LINES_QUOTED);
  return clip(lines.map((line) => line.trim()).join(" | "), MAX_QUOTED_CHARACTERS);
}

export const REMEDIES = {
  command:
    "It must succeed when nothing goes wrong. Try it by hand, and prepare what it needs with --setup. It has no network, an empty home folder, and only the variables that stand before its name, as in -- KEY=value node tool.js.",
  setup: "--setup runs without faults, so it must simply work. Try it by hand.",
  check:
    "--check must pass on the files both before the command and after it. Mend it, or prepare the files with --setup.",
} as const;

function* endless(config: RunConfig, launch: Launch, { hang }: Ran): Routine<UsageError> {
  const { title, input } = launch;
  const mayWait = input === undefined && hang?.signature !== ENDLESS_WORK;
  if (mayWait && (yield* runUndisturbed(config, { ...launch, input: "" }, "input")).status !== ENDLESS)
    return new UsageError(
      `"${title}" waits for input`,
      "Give it the flags that spare its questions, such as --yes, or give powercut --input FILE with the answers.",
    );
  return new UsageError(
    `"${title}" never ends: ${hang?.actual.includes("promise") ? "it keeps waiting, as a server or a watcher does" : hang?.actual}`,
    "Name a command that does its work and exits, with no watch mode. For a server, write a spec: see docs/servers.md.",
    hang?.stack === undefined ? undefined : config.source.placeIn(hang.stack),
  );
}

/** Throws unless it exited with 0. `config.from` is the disk on which it ran. */
export function* requireSuccess(config: RunConfig, launch: Launch, ran: Ran, remedy: string): Routine {
  const { status, thrown, error, output, after } = ran;
  if (status === 0) return;
  if (status === ENDLESS) throw yield* endless(config, launch, ran);
  const said = error ? showError(error) : lastWords(output);
  const headline = `"${launch.title}" ${tellStatus(status)}, with no fault injected`;
  const symptoms = { kind: "unexpected-exit", headline, actual: said, stack: error?.stack, notes: output } as const;
  const place = config.source.placesIn(error?.stack).length > 0 ? config.source.placeIn(error?.stack) : undefined;
  throw (
    config.source.misuseIn(thrown) ??
    blameAbsence(after.absences ?? [], symptoms) ??
    new UsageError(said ? `${headline}: ${said}` : headline, remedy, place)
  );
}

export const nothingToJudge = (what: string, { output }: Ran): BeyondLimits =>
  new BeyondLimits(
    `the command ${what}, so there is nothing to judge${output.length > 0 ? `. It printed: ${lastWords(output)}` : ""}`,
    "Give it the arguments that make it write, such as --write or --fix, and something to do. --setup can prepare that.",
  );
