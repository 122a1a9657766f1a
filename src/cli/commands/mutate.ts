import path from "node:path";
import chalk from "chalk";
import { scoreOf } from "../../mutation/result";
import type { MutationResult } from "../../mutation/result";
import { PLAIN } from "../../report/story";
import { tellTest } from "../../report/terminal";
import { printable, shortPath } from "../../report/text";
import { UsageError } from "../../types/errors";
import { EXIT, defineCommand, list, text, toggle } from "../command";
import { CAMPAIGN_FLAGS, campaignOptions } from "../flags";
import { FLEET_FLAGS, applyMode, shardOf } from "../fleet-flags";
import { MUTATE_REPORT, writeMutationFiles } from "../mutation-files";
import { interruption } from "../signals";

const DEFAULT_RUNS = "1000";

function percentage(value: string): number {
  const number = /^\d+(\.\d+)?%?$/.test(value) ? parseFloat(value) : NaN;
  if (number <= 100) return number;
  throw new UsageError(`--min-score is "${value}"`, "Give a percentage from 0 to 100.");
}

function exitCodeOf({ mutants, interrupted, baseline }: MutationResult, minScore: number): number {
  if (baseline.tests.some(({ status }) => status === "fail")) return EXIT.bug;
  if (interrupted) return EXIT.interrupted;
  const { score, counts } = scoreOf(mutants);
  if (mutants.length === 0 || score < minScore) return EXIT.bug;
  return counts.untried > 0 && counts.killed + counts.survived === 0 ? EXIT.inconclusive : EXIT.pass;
}

export const command = defineCommand({
  name: "mutate",
  summary: "Score specs by the small bugs that they catch: powercut mutate [FILE | FOLDER | NAME]... [default: models]",
  flags: {
    mutate: list("Files, folders or globs to mutate, such as src/kv.ts:10-40,lib/**,!lib/log.ts [default: all]"),
    "min-score": text("Exit 1 if a lower percentage is killed [default: 0]"),
    survivors: toggle("Try only the mutants that the last report does not list as killed"),
    ...CAMPAIGN_FLAGS,
    quick: FLEET_FLAGS.quick,
    nightly: FLEET_FLAGS.nightly,
    shard: text("Try only this share of the mutants, such as 2/8"),
    runs: text(`Runs for each spec; a mutant gets those that reach it [default: ${DEFAULT_RUNS}]`),
    corpus: text("Where counterexamples are read; none is saved [default: corpus]"),
  },
  examples: [
    ["kv --min-score 90", "All the code that one spec loads"],
    ["kv --mutate src/kv.ts --survivors", "One file, and only what was not killed last time"],
  ],
  async run(targets, given) {
    const flags = { ...given, ...applyMode(given).flags };
    const { json, patch, reports = "reports" } = flags;
    const [{ mutate }, { parsePatterns }, { readKills }, { formatMutationJson }, terminal] = await Promise.all([
      import("../../mutation/mutate.js"),
      import("../../mutation/patterns.js"),
      import("../../mutation/earlier.js"),
      import("../../report/mutation-json.js"),
      import("../../report/mutation-terminal.js"),
    ]);
    const minScore = percentage(flags["min-score"] ?? "0");
    const paint = process.env.NO_COLOR ? PLAIN : chalk;
    const say = (line: string): void => void (json || console.log(line));
    const result = await mutate({
      // With --time alone a campaign has no end, and no survivor would get through its runs.
      ...campaignOptions(targets, { runs: DEFAULT_RUNS, ...flags }),
      shard: shardOf(flags),
      patterns: flags.mutate === undefined ? [] : parsePatterns(flags.mutate),
      earlierKills: flags.survivors ? readKills(path.resolve(reports, MUTATE_REPORT)) : new Map(),
      signal: interruption(),
      onTest: (test) => say(tellTest(test, "fuzz", { paint, patch })),
      onMutants: (mutants, files) => say(terminal.tellStart(mutants, files)),
      onRound: (progress) => say(terminal.tellRound(progress)),
    });
    const report = formatMutationJson(result, minScore);
    process.stdout.write(json ? report : `${terminal.tellMutation(result, minScore, paint)}\n`);
    // A report without mutants would only cost --survivors what it knows.
    const page = result.mutants.length > 0 && (await writeMutationFiles(result, report, reports));
    if (page) say(`Report: ${printable(shortPath(path.resolve(page)))}`);
    return exitCodeOf(result, minScore);
  },
});
