import { fuzz } from "../../campaign/fuzz";
import { defineCommand } from "../command";
import { CAMPAIGN_FLAGS, campaignOptions } from "../flags";
import { FLEET_FLAGS, applyMode, queueOf, shardOf } from "../fleet-flags";
import { present } from "../present";

export const command = defineCommand({
  name: "fuzz",
  summary: "Look for bugs: powercut fuzz [FILE | FOLDER | NAME]... [default: models]",
  flags: { ...CAMPAIGN_FLAGS, ...FLEET_FLAGS },
  examples: [
    ["--runs 10000", "Every spec in models/"],
    ["kv --seed 1 --faults kill", "One spec, kills only"],
    ["--quick", "The same few runs each time, for a pull request"],
    ["--nightly --seed 7 --shard 2/8", "One machine's share of a night"],
  ],
  run(targets, given) {
    const { mode, flags } = applyMode(given);
    const options = {
      ...campaignOptions(targets, flags),
      mode,
      skipsNightly: mode !== "nightly",
      shard: shardOf(flags),
    };
    const queueOptions = queueOf(flags);
    const { json, patch, reports = "reports" } = flags;
    return present({ suite: "fuzz", json, patch, reports }, async (live, onNotice) => {
      if (!queueOptions) return fuzz({ ...options, ...live });
      const { QueueDispatcher } = await import("../../campaign/queue/dispatcher.js");
      const queue = await QueueDispatcher.open({ ...queueOptions, onNotice });
      try {
        return await fuzz({ ...options, ...live, dispatch: (pool, assignment) => queue.dispatch(pool, assignment) });
      } finally {
        queue.close();
      }
    });
  },
});
