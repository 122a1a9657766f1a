/** The command line, as options for a campaign or a replay. */
import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import yargs from "yargs/yargs";
import type { FuzzOptions } from "../campaign/fuzz";
import type { ReplayOptions } from "../campaign/replay";
import { suggest } from "../spec/suggest";
import { UsageError } from "../types/errors";
import { FAMILIES } from "../types/plan";
import { duration, families, profile, wholeNumber } from "./values";

const DEFAULT_RUNS = 1000;
const MAX_WORKERS = 256;
const MAX_DEFAULT_WORKERS = 8;
const RANDOM_SEEDS = 2 ** 31;

export type Invocation = { json: boolean; reports: string | undefined } & (
  { command: "fuzz"; options: FuzzOptions } | { command: "replay"; options: ReplayOptions }
);

const text = (describe: string) => ({ type: "string", requiresArg: true, describe }) as const;

const SHARED_FLAGS = {
  workers: text("Threads to use [default: one for each core, at most 8]"),
  patch: text("A unified diff, applied to the code as it is loaded"),
  json: { type: "boolean", describe: "Print one JSON document and nothing else" },
} as const;

const FUZZ_FLAGS = {
  runs: text(`Runs for each spec [default: ${DEFAULT_RUNS}]`),
  seed: text("The same seed gives the same report [default: a fresh one]"),
  time: text("Stop after this long in all, such as 90s"),
  faults: text("Narrow survives to these families, such as kill,powerLoss, or to none"),
  fs: text("What a power loss may do: posix or ext4 [default: posix]"),
  corpus: text("Where counterexamples are saved [default: corpus]"),
  reports: text("Where the JSON report is written [default: reports]"),
  "keep-going": { type: "boolean", describe: "Go on after a failure, and report each different one" },
  ...SHARED_FLAGS,
} as const;

const REPLAY_FLAGS = {
  corpus: text("What to replay when nothing is named [default: corpus]"),
  reports: text("Also write the JSON report to this folder"),
  ...SHARED_FLAGS,
} as const;

const FLAGS: Readonly<Record<string, Record<string, { type: string }>>> = { fuzz: FUZZ_FLAGS, replay: REPLAY_FLAGS };

/** Nothing, if the user asked for help or the version, which has then been printed. */
export function parse(args: readonly string[]): Invocation | undefined {
  const parsed: Record<string, unknown> & { _: (string | number)[] } = yargs([...args])
    .scriptName("powercut")
    .parserConfiguration({
      "camel-case-expansion": false,
      "dot-notation": false,
      "duplicate-arguments-array": false,
      "parse-positional-numbers": false,
    })
    .command("fuzz", "Look for bugs: powercut fuzz [FILE | FOLDER | NAME]... [default: models]", (fuzz) =>
      fuzz
        .options(FUZZ_FLAGS)
        .example("$0 fuzz --runs 10000", "Every spec in models/")
        .example("$0 fuzz kv --seed 1 --faults kill", "One spec, kills only"),
    )
    .command("replay", "Run saved counterexamples: powercut replay [FILE | FOLDER]... [default: corpus]", (replay) =>
      replay.options(REPLAY_FLAGS),
    )
    .epilogue("Exit codes: 0 pass, 1 a bug, 2 wrong usage or a spec that cannot be loaded, 3 inconclusive.")
    .alias("help", "h")
    .version(version())
    .detectLocale(false)
    .wrap(Math.min(120, process.stdout.columns || 120))
    .exitProcess(false)
    .fail((message) => {
      throw new UsageError(
        message.replace(/^Not enough arguments following: (.*)/, "--$1 has no value"),
        'See "powercut --help".',
      );
    })
    .parseSync();
  if (parsed.help || parsed.version) return undefined;

  const [command, ...targets] = parsed._.map(String);
  if (command !== "fuzz" && command !== "replay") {
    throw new UsageError(
      command === undefined ? "no command was given" : `"${command}" is no command`,
      suggest(command ?? "", Object.keys(FLAGS)),
    );
  }
  const known = Object.keys(FLAGS[command] ?? {});
  const stranger = Object.keys(parsed).find((flag) => ![...known, "_", "$0"].includes(flag));
  if (stranger !== undefined)
    throw new UsageError(
      `${command} has no flag --${stranger}`,
      suggest(
        `--${stranger}`,
        known.map((flag) => `--${flag}`),
      ),
    );

  const flags = parsed as Partial<Record<keyof typeof FUZZ_FLAGS, string>>;
  for (const [flag, { type }] of Object.entries(FLAGS[command] ?? {})) {
    if (type === "string" && (parsed[flag] === "" || parsed[flag] === false))
      throw new UsageError(`--${flag} has no value`, 'See "powercut --help".');
    // yargs would take any value but "true" for false.
    if (type === "boolean" && args.some((word) => new RegExp(`^--${flag}=(?!(true|false)$)`).test(word)))
      throw new UsageError(`--${flag} takes no value`, `Write --${flag} alone, or leave it out.`);
  }
  const json = parsed.json === true;
  const corpus = path.resolve(flags.corpus ?? "corpus");
  const workers =
    flags.workers === undefined
      ? Math.min(MAX_DEFAULT_WORKERS, availableParallelism())
      : wholeNumber("workers", flags.workers, 1, MAX_WORKERS);
  const shared = { workers, patch: flags.patch };
  if (command === "replay")
    return {
      command,
      json,
      reports: flags.reports,
      options: { ...shared, targets: targets.length > 0 ? targets : [corpus] },
    };

  const most = Number.MAX_SAFE_INTEGER;
  const options: FuzzOptions = {
    ...shared,
    targets,
    corpus,
    runs:
      flags.runs !== undefined
        ? wholeNumber("runs", flags.runs, 1, most)
        : flags.time === undefined
          ? DEFAULT_RUNS
          : Infinity,
    timeMs: flags.time === undefined ? Infinity : duration("time", flags.time),
    seed: flags.seed === undefined ? randomInt(RANDOM_SEEDS) : wholeNumber("seed", flags.seed, -most, most),
    families: flags.faults === undefined ? FAMILIES : families(flags.faults),
    fs: profile(flags.fs ?? "posix"),
    keepGoing: parsed["keep-going"] === true,
  };
  return { command, json, reports: flags.reports ?? "reports", options };
}

function version(): string {
  return (JSON.parse(readFileSync(path.join(__dirname, "../../package.json"), "utf8")) as { version: string }).version;
}
