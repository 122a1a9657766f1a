import path from "node:path";
import { defineCommand } from "../command";
import { CAMPAIGN_FLAGS } from "../flags";
import { present } from "../present";

export const command = defineCommand({
  name: "merge",
  summary: "Join the reports of all shards: powercut merge [FILE | FOLDER]... [default: reports]",
  flags: { corpus: CAMPAIGN_FLAGS.corpus, reports: CAMPAIGN_FLAGS.reports, json: CAMPAIGN_FLAGS.json },
  examples: [["downloads", "Every shard-*-of-*.json below that folder"]],
  async run(targets, { corpus = "corpus", reports = "reports", json }) {
    const { readShards } = await import("../../campaign/shard-files.js");
    const { merge } = await import("../../campaign/merge.js");
    const shards = readShards(targets.length > 0 ? targets : [reports]);
    return present({ suite: "fuzz", json, patch: shards[0].patch, reports }, ({ onTest }) =>
      merge({ shards, corpus: path.resolve(corpus), onTest }),
    );
  },
});
