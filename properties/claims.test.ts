/** The output says only what was done. */
import fs from "node:fs";
import path from "node:path";
import { ROOT, cli, fuzz, project } from "./testing/cli";
import { adding, model, scenario } from "./testing/specs";

/** What the terminal and each report say about one spec. */
function outputsOf(source: string, flags: string[] = []) {
  const cwd = project({ "a.scenario.mjs": source });
  const { stdout } = cli(["fuzz", ".", "--seed", "1", "--workers", "1", "--runs", "100", ...flags], { cwd });
  const [json, junit, html] = ["json", "junit.xml", "html"].map((ending) =>
    fs.readFileSync(path.join(cwd, `reports/fuzz.${ending}`), "utf8"),
  );
  return { texts: [stdout, junit!, html!], test: JSON.parse(json!).tests[0] };
}

describe("a scenario's pass", () => {
  test("names what was only sampled, and no site of a family that was off", () => {
    const { texts, test } = outputsOf(
      scenario('survives: { powerLoss: "opens" }, recover: ({ dir }) => fs.readdirSync(dir)'),
    );
    expect(test).toMatchObject({ status: "pass", exhaustive: true });
    for (const text of texts) expect(text).toContain("each crash point of a fault-free run; only sampled disk images,");
  });

  test("claims no crash point if only the clock was disturbed", () => {
    const { texts, test } = outputsOf(scenario("survives: { clock: true }"));
    expect([test.status, test.exhaustive]).toEqual(["pass", undefined]);
    for (const text of texts) expect(text).not.toContain("crash point");
  });
});

describe("a headline", () => {
  const IN_PLACE =
    'workload: ({ dir, ack }) => [1, 2].forEach((n) => (fs.writeFileSync(dir + "/count", `${n}`), ack()))';

  test("cites the promise that was broken, unless check took its place", () => {
    for (const text of outputsOf(scenario(IN_PLACE)).texts) expect(text).toContain("(kill; promised durable)");
    const { texts, test } = outputsOf(scenario(`${IN_PLACE}, check: (view, { acked }) => assert(view >= acked)`));
    for (const text of [...texts, test.failures[0].story]) expect(text).toMatch(/^(?![^]*promised)[^]*\(kill\)/);
    expect(test.failures).toMatchObject([{ faults: ["kill"], expected: "a view that check accepts" }]);
  });

  test("names the restart that lost data without a fault", () => {
    const forgetful = `open: () => ({ count: 0 }), ${adding("run: (store) => void store.count++")},
      observe: { run: (store) => store.count, model: (state) => state.count }, survives: {}`;
    expect(outputsOf(model(forgetful)).texts[0]).toContain("acknowledged data lost (a restart, no fault)");
  });

  test("names no fault of a saved plan that did not strike", () => {
    const cwd = project({ "a.scenario.mjs": scenario(IN_PLACE) });
    expect(fuzz(".", ["--corpus", "corpus"], { cwd }).test.failures).toMatchObject([{ faults: ["kill"] }]);
    fs.writeFileSync(path.join(cwd, "a.scenario.mjs"), scenario("workload() { throw new Error(); }"));
    expect(cli(["replay", "--workers", "1"], { cwd }).stdout).toContain("the workload threw (no fault)");
  });
});

describe("--faults", () => {
  const cwd = project({
    "a.model.mjs": model(),
    "b.model.mjs": model("survives: { clock: true }"),
    "c.model.mjs": model('survives: { kill: "durable", clock: true }'),
  });
  const REFUSAL = /names powerLoss, which the spec "counter" does not have in survives\s.*choose from: kill, none/;

  test.each(["fuzz", "fuzz --quick --shard 2/2", "fuzz --nightly", "mutate"])(
    "%s refuses a family that no spec has",
    (command) => {
      const { status, stderr } = cli([...command.split(" "), "a.model.mjs", "--faults", "kill,powerLoss"], { cwd });
      expect([status, stderr]).toEqual([2, expect.stringMatching(REFUSAL)]);
    },
  );

  test("so does check", async () => {
    const { check } = jest.requireActual(path.join(ROOT, "dist/index.js"));
    await expect(check(path.join(cwd, "a.model.mjs"), { faults: ["powerLoss"] })).rejects.toThrow(REFUSAL);
  });

  test("a family that only some specs lack is noted for each of them, also after a merge", () => {
    const notes = (report: any) => report.tests.map((test: any) => test.notes.join());
    const flags = ["--runs", "20", "--faults", "kill,clock", "--shard", "1/1", "--reports", "reports"];
    const expected = [
      expect.stringMatching(/names clock, .* so it was not injected/),
      expect.stringContaining("names kill,"),
      "",
    ];
    expect(notes(fuzz(".", flags, { cwd }).report)).toEqual(expected);
    expect(notes(JSON.parse(cli(["merge", "--json"], { cwd }).stdout))).toEqual(expected);
    expect(notes(fuzz(".", ["--runs", "20"], { cwd }).report)).toEqual(["", "", ""]);
  });
});
