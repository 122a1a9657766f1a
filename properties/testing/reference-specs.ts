import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CLI_TIMEOUT_MS, ROOT, fuzz } from "./cli";

/** Each spec, given with all its families, passes one short campaign in which each of them strikes. */
export function testSpecsPass(specs: Record<string, string[]>, runs: number, flags: string[] = []) {
  let result: ReturnType<typeof fuzz> | undefined;
  test.each(Object.entries(specs))("%s passes with every family fired", (spec, families) => {
    const { status, stderr, report } = (result ??= fuzz(Object.keys(specs), ["--runs", `${runs}`, ...flags]));
    const own = report?.tests.find(({ file }: { file: string }) => file === spec);
    expect({ status, stderr, own }).toMatchObject({ status: 0, own: { status: "pass", runs } });
    expect(Object.keys(own.faults_fired).sort()).toEqual(families.toSorted());
    for (const family of families) expect(own.faults_fired[family]).toBeGreaterThan(0);
  });
}

/** Each of the spec's committed counterexamples fails with the patch of the same name, and all pass without. `npm run replay` tries their variants too. */
export function testPlantedBugs(spec: string) {
  const folder = path.join("corpus", spec);
  const names = fs.readdirSync(path.join(ROOT, folder)).map((file) => path.basename(file, ".json"));
  const bugs = names.filter((name) => /^\d\d-/.test(name));

  let verdicts: Record<"patched" | "unpatched", Record<string, string>> | undefined;
  const replayAll = () => {
    const args = [path.join(__dirname, "replay-planted.js"), ...names.map((name) => path.join(folder, `${name}.json`))];
    return JSON.parse(execFileSync(process.execPath, args, { cwd: ROOT, encoding: "utf8", timeout: CLI_TIMEOUT_MS }));
  };

  test.each(bugs)("the counterexample of %s fails with its patch", (bug) => {
    expect((verdicts ??= replayAll()).patched[bug]).toBe("fail");
  });

  test("every counterexample passes without a patch", () => {
    expect((verdicts ??= replayAll()).unpatched).toEqual(Object.fromEntries(names.map((name) => [name, "pass"])));
  });
}
