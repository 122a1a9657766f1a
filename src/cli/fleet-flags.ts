/** The flags for CI and for many machines. */
import { parseAddress } from "../campaign/queue/address";
import type { QueueOptions } from "../campaign/queue/dispatcher";
import { UsageError } from "../types/errors";
import type { Mode, Shard } from "../types/result";
import { text, toggle } from "./command";
import type { Values } from "./command";
import type { CAMPAIGN_FLAGS } from "./flags";
import { duration } from "./values";

const MAX_SHARDS = 1024;
const DEFAULT_WAIT = "1m";
const QUICK = { seed: "1", runs: "200" };
const NIGHTLY = { time: "30m" };

export const FLEET_FLAGS = {
  quick: toggle(`For each change: the corpus, then --seed ${QUICK.seed} --runs ${QUICK.runs}`),
  nightly: toggle(`For each night: nightly specs too, and a fresh seed for --time ${NIGHTLY.time}`),
  shard: text('Make only this share of the runs, such as 2/8. See "powercut merge"'),
  queue: text('Hand the runs to "powercut worker" through this Redis, such as redis://localhost:6379'),
  wait: text(`With --queue: give up when no worker has worked for this long [default: ${DEFAULT_WAIT}]`),
};

type Flags = Values<typeof CAMPAIGN_FLAGS & typeof FLEET_FLAGS>;

/** A mode is a set of defaults: a flag that is given wins. */
export function applyMode(flags: Flags): { mode: Mode | undefined; flags: Flags } {
  if (flags.quick && flags.nightly) throw new UsageError("--quick and --nightly were both given", "Choose one.");
  if (flags.quick) return { mode: "quick", flags: { ...QUICK, ...flags } };
  return flags.nightly ? { mode: "nightly", flags: { ...NIGHTLY, ...flags } } : { mode: undefined, flags };
}

export function shardOf({ shard, seed }: Flags): Shard | undefined {
  if (shard === undefined) return undefined;
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(shard)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count || count > MAX_SHARDS)
    throw new UsageError(
      `--shard is "${shard}"`,
      `Give I/N, such as 2/8, with I from 1 to N and N at most ${MAX_SHARDS}.`,
    );
  if (seed === undefined)
    throw new UsageError("--shard needs --seed", "Give every shard the same one, such as the number of the CI run.");
  return { index, count };
}

export function queueOf({ queue, wait }: Flags): Omit<QueueOptions, "onNotice"> | undefined {
  if (queue !== undefined) return { address: parseAddress(queue), waitMs: duration("wait", wait ?? DEFAULT_WAIT) };
  if (wait !== undefined)
    throw new UsageError("--wait has no meaning without --queue", "To limit a campaign, use --time.");
  return undefined;
}
