import fs from "node:fs";
import path from "node:path";
import { ROOT, cli } from "./cli";

/** Each of the spec's committed counterexamples fails with the patch of the same name, and all pass without. `npm run replay` tries their variants too. */
export function testPlantedBugs(spec: string) {
  const folder = path.join("corpus", spec);
  const bugs = fs.readdirSync(path.join(ROOT, folder)).flatMap((file) => /^(\d\d-.*)\.json$/.exec(file)?.[1] ?? []);

  test.each(bugs)("the counterexample of %s fails with its patch", (bug) => {
    const args = ["replay", path.join(folder, `${bug}.json`), "--patch", `models/planted/${bug}.patch`, "--json"];
    const { status, stdout, stderr } = cli(args);
    expect({ status, stderr }).toMatchObject({ status: 1 });
    expect(JSON.parse(stdout).failed).toBe(1);
  });

  test("every counterexample passes without a patch", () => {
    const { status, stdout, stderr } = cli(["replay", folder, "--exact", "--json"]);
    expect({ status, stdout, stderr }).toMatchObject({ status: 0 });
    expect(JSON.parse(stdout).passed).toBeGreaterThanOrEqual(bugs.length);
  });
}
