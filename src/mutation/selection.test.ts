import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chooseFiles } from "./selection";

test("specs, their parts, stand-ins and packages are left alone; code beside a spec is not", () => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "powercut-test-"));
  const spared = [
    "models/kv.model.ts",
    "models/kv/deep/part.ts",
    "src/db.scenario.mjs",
    "args.ts",
    "git.js",
    "node_modules/p/index.js",
    "package.json",
  ];
  const mutated = ["models/beside.js", "src/db/index.ts"];
  const at = (name: string) => path.join(root, name);
  try {
    for (const name of [...spared, ...mutated]) {
      fs.mkdirSync(path.dirname(at(name)), { recursive: true });
      fs.writeFileSync(at(name), name === "args.ts" ? 'import { fc } from "powercut";' : "");
    }
    const chosen = chooseFiles([...spared, ...mutated].map(at), new Set([at("git.js")]), [], (file) =>
      fs.readFileSync(file, "utf8"),
    );
    expect([...chosen.keys()]).toEqual(mutated.map(at));
  } finally {
    fs.rmSync(root, { recursive: true });
  }
});
