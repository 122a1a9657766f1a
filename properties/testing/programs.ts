import fs from "node:fs";
import path from "node:path";

/** The full path of a program on PATH. A missing one fails the test: it is never skipped. */
export function program(name: string) {
  const found = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, name));
  const file = found.find((each) => fs.existsSync(each));
  if (!file) throw new Error(`${name} is not on PATH. Install it, or run "source .ci/tools.sh".`);
  return file;
}
