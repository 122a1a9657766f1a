// The temp folder is another file system in some runs, and a spec may name its mounts.
import fs from "node:fs";
import path from "node:path";
import { cli, fuzz, project } from "./testing/cli";
import { testVerdicts } from "./testing/specs";
import { storeModel as model, storeScenario as scenario } from "./testing/stores";

const viaTemp = (onError: string) => `const put = (dir, data) => {
  fs.writeFileSync("/tmp/next", JSON.stringify(data));
  try { fs.renameSync("/tmp/next", dir + "/db"); } catch (error) { ${onError}; }
}`;
const [THROWS, COPIES] = [viaTemp("throw error"), viaTemp('fs.copyFileSync("/tmp/next", dir + "/db")')];
const OPEN =
  'open: ({ dir }) => ({ ...plain(dir), set: (key, value) => put(dir, { ...load(dir + "/db", {}), [key]: value }) })';
const WORKLOAD = "workload: ({ dir, ack }) => [1, 2].forEach((a) => (put(dir, { a }), ack()))";
const ONE = "machine: { mounts: [] }";

testVerdicts(
  {
    "a model that renames from the temp folder fails": [model(OPEN, THROWS), "fail", /EXDEV[^]*Rename across mounts/],
    "unless there is one file system": [model(`${OPEN}, ${ONE}`, THROWS), "pass"],
    "so does a scenario": [scenario(WORKLOAD, THROWS), "fail", /EXDEV/],
    "a copy in place of the rename is cut by a kill": [scenario(WORKLOAD, COPIES), "fail", /EXDEV[^]*KILLED/],
    "which one file system never shows": [scenario(`${WORKLOAD}, ${ONE}`, COPIES), "pass"],
    "a rename onto a mounted file fails": [
      model('setup: ({ dir }) => save(dir + "/db", {}), machine: { mounts: ["db"] }'),
      "fail",
      /EBUSY[^]*Rename of a mount point/,
    ],
    "a mounted folder is no harm": [model('machine: { mounts: ["."] }'), "pass"],
  },
  25,
);

test("a scenario that goes another way on each machine is swept whole on both", () => {
  const sweep = (keys: string) => {
    const source = scenario(`${WORKLOAD}, ${keys}`, viaTemp('save(dir + "/db", data)'));
    return fuzz(".", [], { cwd: project({ "a.scenario.mjs": source }) }).test;
  };
  const [both, one] = [sweep(""), sweep(ONE)];
  for (const each of [both, one])
    expect(each).toMatchObject({ status: "pass", exhaustive: true, sweep: { complete: true } });
  expect(both.distinct_states).toBeGreaterThan(one.distinct_states);
});

test("a counterexample keeps the mount only if its failure needs it", () => {
  const cwd = project({ "a.model.mjs": model(OPEN, THROWS) });
  const [{ replay }] = fuzz(".", ["--runs", "25"], { cwd }).test.failures;
  const { mounts, ...rest } = JSON.parse(fs.readFileSync(path.resolve(cwd, replay), "utf8"));
  expect([mounts, cli(["replay", replay], { cwd }).status]).toEqual([["/tmp"], 1]);
  fs.writeFileSync(path.resolve(cwd, replay), JSON.stringify(rest));
  expect(cli(["replay", replay], { cwd }).status).toBe(0);

  const wrong = model(
    `open: ({ dir }) => ({ ...plain(dir), set: (key, value) => update(dir, key, value + 1) }), survives: {}`,
  );
  for (const seed of ["1", "2", "3", "4"]) {
    const folder = project({ "a.model.mjs": wrong });
    const [failure] = fuzz(".", ["--runs", "5", "--seed", seed], { cwd: folder }).test.failures;
    expect(fs.readFileSync(path.resolve(folder, failure.replay), "utf8")).not.toContain("mounts");
  }
});

test.each(["/", "../beside", "/proc/self", "C:\\\\data", ""])("a mount at %j is exit 2", (mount) => {
  const cwd = project({ "a.model.mjs": model(`machine: { mounts: [${JSON.stringify(mount)}] }`) });
  expect(fuzz(".", [], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/machine\.mounts\[0\][^]*inside dir/),
  });
});
