import path from "node:path";
import { FAMILIES } from "../faults";
import { command as fuzz } from "./commands/fuzz";
import { command as mutate } from "./commands/mutate";
import { command as replay } from "./commands/replay";
import { campaignOptions } from "./flags";
import { parse } from "./parse";

function optionsOf(line: string) {
  const { targets, flags } = parse(line.split(" "), [fuzz, replay])!;
  return campaignOptions(targets, flags);
}

test("fuzz has its defaults", () => {
  expect(optionsOf("fuzz")).toMatchObject({
    targets: [],
    runs: 1000,
    timeMs: Infinity,
    families: FAMILIES,
    fs: "posix",
    keepGoing: false,
  });
});

test.each<[string, object]>([
  ["fuzz --runs 10,000", { runs: 10_000 }],
  ["fuzz --runs=1e5", { runs: 100_000 }],
  ["fuzz --runs 1 --runs 2", { runs: 2 }],
  ["fuzz --runs 2 --runs 1", { runs: 1 }],
  ["fuzz --seed -7", { seed: -7 }],
  ["fuzz --time 1.5m", { timeMs: 90_000, runs: Infinity }],
  ["fuzz --time 90 --runs 5", { timeMs: 90_000, runs: 5 }],
  ["fuzz --faults kill,powerLoss", { families: ["kill", "powerLoss"] }],
  ["fuzz --faults kill --faults=powerLoss,clock", { families: ["kill", "powerLoss", "clock"] }],
  ["fuzz --keep-going --no-keep-going", { keepGoing: false }],
  ["fuzz --faults none", { families: [] }],
  ["fuzz --keep-going a --json 007 -- -b", { keepGoing: true, targets: ["a", "007", "-b"] }],
  ["fuzz --corpus saved", { corpus: path.resolve("saved") }],
])("%s", (line, options) => {
  expect(optionsOf(line)).toMatchObject(options);
});

test("a second --mutate adds to the first", () => {
  const { flags } = parse("mutate --mutate src/a,src/b --mutate !src/b/log.ts".split(" "), [mutate])!;
  expect(flags.mutate).toBe("src/a,src/b,!src/b/log.ts");
});

test.each([
  ["fuz", /"fuz" is no command\n +Did you mean "fuzz"/],
  ["fuzz --keepGoing", /Did you mean "--keep-going"/],
  ["replay --runs 5", /replay has no flag --runs/],
  ["fuzz --runs", /--runs has no value/],
  ["fuzz --corpus=", /--corpus has no value/],
  ["fuzz --no-corpus", /--corpus has no value/],
  ["fuzz --json=yes", /--json takes no value/],
  ["fuzz --runs 0", /--runs is "0"\n +Give a whole number from 1 up/],
  ["fuzz --runs 1,5", /--runs is "1,5"/],
  ["fuzz --seed 1.5", /--seed is "1.5"/],
  ["fuzz --workers 1000", /from 1 to 256/],
  ["fuzz --time soon", /Give a duration/],
  ["fuzz --faults powerloss", /Did you mean "powerLoss"/],
  ["fuzz --faults kill,none", /"none" alone/],
  ["fuzz --faults kill --faults=", /--faults has no value/],
  ["replay --patch a.diff --patch b.diff", /--patch is given more than once/],
  ["fuzz --fs zfs", /posix or ext4/],
])("%s is refused", (line, message) => {
  expect(() => optionsOf(line)).toThrow(message);
});
