/** The `powercut` command. */
import path from "node:path";
import { printable, shortPath } from "../report/text";
import { chooseConditions } from "../types/conditions";
import { BeyondLimits, UsageError } from "../types/errors";
import { EXIT } from "./command";
import { COMMANDS } from "./command-list";
import { tuneGarbageCollector } from "./garbage-collector";
import { parse } from "./parse";
import { wasInterrupted } from "./signals";

/** An address that was typed in the wrong place would be quoted with its password. */
const withoutPassword = (text: string): string => text.replace(/(rediss?:\/+).*@/gis, "$1***@");

function explain(error: unknown): number {
  if (error instanceof UsageError || error instanceof BeyondLimits) {
    const place =
      error instanceof UsageError && error.place
        ? `${path.isAbsolute(error.place) ? shortPath(error.place) : error.place}: `
        : "";
    console.error(`powercut: ${printable(withoutPassword(place + error.problem))}\n  ${printable(error.remedy)}`);
    return error instanceof UsageError ? EXIT.usage : EXIT.inconclusive;
  }
  console.error("powercut: this is a bug in powercut, not in your code. Please report it, with the spec and the seed.");
  console.error(error);
  return EXIT.engineBug;
}

export async function main(args: readonly string[]): Promise<void> {
  // Workers share the process's time zone, and no verdict may depend on the host's.
  process.env.TZ = "UTC";
  tuneGarbageCollector();
  // A reader that has gone, as `head` does, is no reason to lose the exit code.
  process.stdout.on("error", () => undefined);
  let invocation: ReturnType<typeof parse>;
  let code: number;
  try {
    invocation = parse(args, COMMANDS);
    chooseConditions((invocation?.flags.conditions as string | undefined)?.split(",") ?? []);
    code = invocation ? await invocation.command.run(invocation.targets, invocation.flags) : EXIT.pass;
  } catch (error) {
    code = explain(error);
  }
  const interrupted = (await wasInterrupted()) && !invocation?.command.runsUntilStopped;
  process.exitCode = interrupted && code !== EXIT.bug && code !== EXIT.engineBug ? EXIT.interrupted : code;
}
