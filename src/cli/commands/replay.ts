import { replay } from "../../campaign/replay";
import { defineCommand, text } from "../command";
import { SUITE_FLAGS, suiteOptions } from "../flags";
import { present } from "../present";

export const command = defineCommand({
  name: "replay",
  summary: "Run saved counterexamples: powercut replay [FILE | FOLDER]... [default: corpus]",
  flags: {
    corpus: text("What to replay when nothing is named [default: corpus]"),
    reports: text("Also write reports to this folder"),
    ...SUITE_FLAGS,
  },
  examples: [["corpus/kv", "Every counterexample of one spec"]],
  run(named, flags) {
    const { json, patch, reports, corpus = "corpus" } = flags;
    const options = { ...suiteOptions(flags), targets: named.length > 0 ? named : [corpus] };
    return present({ suite: "replay", json, patch, reports }, (live) => replay({ ...options, ...live }));
  },
});
