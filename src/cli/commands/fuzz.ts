import { fuzz } from "../../campaign/fuzz";
import { defineCommand } from "../command";
import { CAMPAIGN_FLAGS, campaignOptions } from "../flags";
import { present } from "../present";

export const command = defineCommand({
  name: "fuzz",
  summary: "Look for bugs: powercut fuzz [FILE | FOLDER | NAME]... [default: models]",
  flags: CAMPAIGN_FLAGS,
  examples: [
    ["--runs 10000", "Every spec in models/"],
    ["kv --seed 1 --faults kill", "One spec, kills only"],
  ],
  run(targets, flags) {
    const options = campaignOptions(targets, flags);
    const { json, patch, reports = "reports" } = flags;
    return present({ suite: "fuzz", json, patch, reports }, (live) => fuzz({ ...options, ...live }));
  },
});
