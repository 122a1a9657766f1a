import path from "node:path";
import { printable, shellWord, shortPath } from "../../report/text";
import { UsageError } from "../../types/errors";
import { EXIT, defineCommand } from "../command";
import { dialectOf } from "../starter/dialect";
import { startersFor } from "../starter/templates";
import { writeStarters } from "../starter/write";

export const command = defineCommand({
  name: "init",
  summary: "Write a first spec, and a small store to try it on: powercut init [FOLDER] [default: models]",
  flags: {},
  examples: [["", "In the language and module syntax of the project"]],
  async run([named = "models", ...rest]) {
    if (rest.length > 0) throw new UsageError("init takes one folder", "Put a name that has spaces in quotes.");
    const folder = path.resolve(named);
    const { spec, store } = startersFor(dialectOf(folder));
    writeStarters(folder, [spec, store]);
    const [specFile = "", storeFile = ""] = [spec, store].map(({ name }) => shortPath(path.join(folder, name)));
    const lines = [
      `Wrote ${specFile}, a spec, and ${storeFile}, a small store with a bug for it to find.`,
      "",
      `  1  npx powercut fuzz ${shellWord(specFile)}`,
      `  2  Fix the bug as the comment in ${storeFile} says, and see npx powercut replay pass.`,
      "  3  Import your own code in the spec. Commit corpus/, and have git ignore reports/.",
    ];
    console.log(lines.map(printable).join("\n"));
    return EXIT.pass;
  },
});
