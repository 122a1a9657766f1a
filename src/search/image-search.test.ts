import { explore, shrinkLastRun } from "../campaign/blocks";
import { familyNamed } from "../faults";
import type { LossCheckpoint } from "../runner/model/power-loss-fork";
import { loadModel } from "../runner/testing/load";
import { pump } from "../sim/pump";
import type { RunOutcome } from "../types/outcome";
import type { Plan } from "../types/plan";
import { Explorer } from "./explorer";
import { ImageSearch } from "./image-search";

const SURVIVES = 'survives: { powerLoss: "prefix" }';
const add = (by: number) => ({ op: "command", name: "add", args: { by }, process: 0, client: 0 }) as const;
const LOSS = { kind: "powerLoss", at: "return", image: [] } as const;
const PLAN: Plan = { seed: 1, fs: "posix", steps: [add(1), { ...add(20), faults: [LOSS] }, add(300)] };

async function checkpointOf(spec: Awaited<ReturnType<typeof loadModel>>) {
  const checkpoints: LossCheckpoint[] = [];
  const outcome = await pump(spec.run(PLAN, { checkpoints }));
  expect(outcome.failure).toBeUndefined();
  expect(checkpoints).toHaveLength(1);
  return { outcome, checkpoints };
}

test("a fork has the verdict of the plan that it stands for, on every image", async () => {
  const spec = await loadModel(SURVIVES);
  const { checkpoints } = await checkpointOf(spec);
  const images = familyNamed("powerLoss").sweep!.images!("return");
  const verdicts = new Set<string | undefined>();
  for (let next = images.next(); !next.done;) {
    const { steps, questions, outcome } = await pump(spec.fork(PLAN, checkpoints[0]!, next.value, new Set()));
    const whole = await pump(spec.run({ ...PLAN, steps }));
    expect([steps.length, outcome!.starts, outcome!.fired]).toEqual([2, 1, { powerLoss: 1 }]);
    expect(outcome!.failure?.actual).toBe(whole.failure?.actual);
    verdicts.add(whole.failure?.kind);
    next = images.next({ questions });
  }
  expect(verdicts).toEqual(new Set([undefined, "wrong-state"]));
});

test("a state is recovered from once, and a crash point is gone through once", async () => {
  const spec = await loadModel(`${SURVIVES}, observe: undefined`);
  const { outcome, checkpoints } = await checkpointOf(spec);
  const passed: RunOutcome[] = [];
  const fork = jest.spyOn(spec, "fork");
  const search = new ImageSearch(spec, (each) => passed.push(each));
  await pump(search.after(PLAN, outcome, checkpoints));
  const images = fork.mock.calls.length;
  expect(passed.length).toBeGreaterThan(2);
  expect(passed.length).toBeLessThan(images);
  expect(search.wanted).toBe(false);
  await pump(search.after(PLAN, { ...outcome, calls: 1e6 }, checkpoints));
  expect([search.wanted, fork.mock.calls.length]).toEqual([true, images]);
});

test("a failure that a fork finds is an ordinary plan, and its arguments shrink", async () => {
  // Only the image in which the first of the files, and no other, is empty.
  const run = `for (const name of "abcdefgh") fs.appendFileSync(dir + "/" + name, "x"); write(dir, by)`;
  const spec = await loadModel(
    `survives: { powerLoss: "opens" },
    setup: ({ dir }) => [..."abcdefgh"].forEach((name) => fs.writeFileSync(dir + "/" + name, "")),
    open({ dir }) {
      const [first, ...others] = [..."abcdefgh"].map((name) => fs.readFileSync(dir + "/" + name, "utf8"));
      if (first === "" && others.every((text) => text.startsWith("x"))) throw new Error("the first is missing");
      return dir;
    },
    observe: undefined`,
    run,
  );
  const config = { seed: 1, fs: "posix", families: ["powerLoss"] } as const;
  const explorer = new Explorer(spec, config);
  const fork = jest.spyOn(spec, "fork");
  const { unshrunkFailures } = await pump(explore(explorer, { config, from: 0, to: 100 }, false, () => false));
  const { run: last, finding } = unshrunkFailures[0]!;
  expect(finding.plan).not.toBe(fork.mock.lastCall![0]);
  expect(finding.plan.seed).toBe(fork.mock.lastCall![0].seed);
  const block = { config, from: 0, to: last + 1, failing: structuredClone(finding.plan) };
  expect(await pump(shrinkLastRun(explorer, block, () => false))).toMatchObject({
    finding: { plan: { steps: [{ args: { by: 0 }, faults: [{ kind: "powerLoss" }] }] } },
  });
});
