/** The `powercut` command. */
import path from "node:path";
import chalk from "chalk";
import { reasonOf, writeWhole } from "../campaign/files";
import { fuzz } from "../campaign/fuzz";
import { replay } from "../campaign/replay";
import { formatJson } from "../report/json";
import { PLAIN, tellSummary, tellTest } from "../report/terminal";
import { printable, shortPath } from "../report/text";
import { BeyondLimits, UsageError } from "../types/errors";
import type { SuiteResult, TestResult } from "../types/result";
import { parse } from "./parse";
import type { Invocation } from "./parse";

const EXIT = { pass: 0, bug: 1, usage: 2, inconclusive: 3, engineBug: 70, interrupted: 130 } as const;

function exitCodeOf({ tests, interrupted }: SuiteResult): number {
  if (tests.some((test) => test.status === "fail")) return EXIT.bug;
  if (interrupted) return EXIT.interrupted;
  return tests.some((test) => test.status === "inconclusive") ? EXIT.inconclusive : EXIT.pass;
}

/** Files are written whole and synchronously, so neither signal can leave half of one. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  // npm passes a Ctrl-C on to a child that has had it already, so a second signal must not be taken for impatience.
  for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => controller.abort());
  return controller.signal;
}

async function run({ json, reports, ...invocation }: Invocation): Promise<number> {
  const style = { paint: process.env.NO_COLOR ? PLAIN : chalk, patch: invocation.options.patch };
  const onTest = (test: TestResult): void => void (json || console.log(tellTest(test, invocation.command, style)));
  const live = { signal: interruption(), onTest };
  const result = await (invocation.command === "fuzz"
    ? fuzz({ ...invocation.options, ...live })
    : replay({ ...invocation.options, ...live }));
  const report = formatJson(result);
  process.stdout.write(json ? report : `${tellSummary(result)}\n`);
  try {
    if (reports !== undefined) writeWhole(path.join(reports, `${result.suite}.json`), report);
  } catch (error) {
    console.error(
      printable(
        `powercut: the report could not be written to ${reports} (${reasonOf(error)}). Name another folder with --reports.`,
      ),
    );
  }
  return exitCodeOf(result);
}

function explain(error: unknown): number {
  if (error instanceof UsageError || error instanceof BeyondLimits) {
    const place =
      error instanceof UsageError && error.place
        ? `${path.isAbsolute(error.place) ? shortPath(error.place) : error.place}: `
        : "";
    console.error(`powercut: ${printable(place + error.problem)}\n  ${printable(error.remedy)}`);
    return error instanceof UsageError ? EXIT.usage : EXIT.inconclusive;
  }
  console.error("powercut: this is a bug in powercut, not in your code. Please report it, with the spec and the seed.");
  console.error(error);
  return EXIT.engineBug;
}

export async function main(args: readonly string[]): Promise<void> {
  // Workers share the process's time zone, and no verdict may depend on the host's.
  process.env.TZ = "UTC";
  // A reader that has gone, as `head` does, is no reason to lose the exit code.
  process.stdout.on("error", () => undefined);
  try {
    const invocation = parse(args);
    process.exitCode = invocation ? await run(invocation) : EXIT.pass;
  } catch (error) {
    process.exitCode = explain(error);
  }
}
