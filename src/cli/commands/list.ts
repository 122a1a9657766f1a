import path from "node:path";
import { listSpecs } from "../../campaign/listing";
import { printableJson, shortPath } from "../../report/text";
import { EXIT, defineCommand, text, toggle } from "../command";
import { table } from "../table";

export const command = defineCommand({
  name: "list",
  summary: "Show the specs: powercut list [FILE | FOLDER | NAME]... [default: models]",
  flags: {
    corpus: text("Where counterexamples are saved [default: corpus]"),
    json: toggle("Print one JSON document and nothing else"),
  },
  examples: [
    ["", "Every spec in models/"],
    [". --json", "Every spec in the project, for a script"],
  ],
  async run(targets, { corpus = "corpus", json }) {
    const specs = (await listSpecs(targets, path.resolve(corpus))).map((spec) => ({
      ...spec,
      file: shortPath(spec.file),
    }));
    const rows = specs.map(({ name, kind, faults, counterexamples, file }) => [
      name,
      kind,
      faults.join() || "none",
      String(counterexamples),
      file,
    ]);
    console.log(json ? printableJson({ specs }) : table([["NAME", "KIND", "FAULTS", "SAVED", "FILE"], ...rows]));
    return EXIT.pass;
  },
});
