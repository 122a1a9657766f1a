import { command as fuzz } from "./commands/fuzz";
import { campaignOptions } from "./flags";
import { applyMode, queueOf, shardOf } from "./fleet-flags";
import { parse } from "./parse";

function optionsOf(line: string) {
  const { mode, flags } = applyMode(parse(["fuzz", ...line.split(" ")], [fuzz])!.flags);
  return { ...campaignOptions([], flags), mode, shard: shardOf(flags), queue: queueOf(flags) };
}

test.each<[string, object]>([
  ["--quick", { mode: "quick", seed: 1, runs: 200, timeMs: Infinity }],
  ["--quick --runs 500 --shard 2/5", { seed: 1, runs: 500, shard: { index: 2, count: 5 } }],
  ["--nightly", { mode: "nightly", runs: Infinity, timeMs: 1_800_000 }],
  ["--nightly --time 2h --seed 18234567890", { timeMs: 7_200_000, seed: 18_234_567_890 }],
  ["--queue redis://cache --wait 5s", { queue: { waitMs: 5000 } }],
])("%s", (line, options) => {
  expect(optionsOf(line)).toMatchObject(options);
});

test.each([
  ["--quick --nightly", /Choose one/],
  ["--nightly --shard 1/2", /--shard needs --seed/],
  ["--seed 1 --shard 0/2", /from 1 to N/],
  ["--seed 1 --shard 3/2", /from 1 to N/],
  ["--seed 1 --shard 2", /Give I\/N/],
  ["--seed 1 --shard 1/5000", /at most 1024/],
  ["--wait 5s", /without --queue/],
])("%s is refused", (line, message) => {
  expect(() => optionsOf(line)).toThrow(message);
});
