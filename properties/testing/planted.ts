import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CLI_TIMEOUT_MS, ROOT, cli } from "./cli";

/** Each of the spec's committed counterexamples fails with the patch of the same name, and all pass without. `npm run replay` tries their variants too. */
export function testPlantedBugs(spec: string) {
  const folder = path.join("corpus", spec);
  const bugs = fs.readdirSync(path.join(ROOT, folder)).flatMap((file) => /^(\d\d-.*)\.json$/.exec(file)?.[1] ?? []);

  let verdicts: Record<string, string> | undefined;
  const replayAll = () => {
    const args = [path.join(__dirname, "replay-planted.js"), ...bugs.map((bug) => path.join(folder, `${bug}.json`))];
    return JSON.parse(execFileSync(process.execPath, args, { cwd: ROOT, encoding: "utf8", timeout: CLI_TIMEOUT_MS }));
  };

  test.each(bugs)("the counterexample of %s fails with its patch", (bug) => {
    expect((verdicts ??= replayAll())[bug]).toBe("fail");
  });

  test("every counterexample passes without a patch", () => {
    const { status, stdout, stderr } = cli(["replay", folder, "--exact", "--json"]);
    expect({ status, stdout, stderr }).toMatchObject({ status: 0 });
    expect(JSON.parse(stdout).passed).toBeGreaterThanOrEqual(bugs.length);
  });
}
