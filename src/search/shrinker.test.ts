import type { LoadedSpec } from "../runner/loaded-spec";
import { loadModel } from "../runner/testing/load";
import { pump } from "../sim/pump";
import type { Fault, Plan, Step } from "../types/plan";
import { Explorer } from "./explorer";
import { shrink } from "./shrinker";
import { variantsOf } from "./variants";

async function findAndShrink(spec: LoadedSpec, hurried = false) {
  const explorer = new Explorer(spec, { seed: 1, fs: "posix", families: spec.settings.families });
  const planner = await pump(explorer.planner(0));
  const { args } = explorer;
  args.shrinkable = true;
  for (let run = 0; run < 100; run++) {
    const plan = planner.plan(run);
    const { failure, ...outcome } = await pump(spec.run(plan));
    if (failure) return pump(shrink(spec, plan, { ...outcome, failure }, { args, hurried: () => hurried }));
    planner.learn(outcome);
  }
  throw new Error("no run failed");
}

const BIG_ONES_FAIL = 'if (by >= 321) throw new Error("too big"); write(dir, read(dir) + by);';

test("steps, faults and arguments that the failure does not need are gone", async () => {
  const { steps } = await findAndShrink(await loadModel("", BIG_ONES_FAIL));
  expect(steps).toMatchObject([{ name: "add", args: { by: 321 } }]);
  expect(steps[0]!.faults ?? []).toEqual([]);
});

test("the one fault that it needs stays", async () => {
  const { steps } = await findAndShrink(await loadModel('survives: { kill: "durable", powerLoss: "durable" }'));
  expect(steps.flatMap(({ faults = [] }) => faults)).toMatchObject([{ kind: "powerLoss" }]);
  expect(steps.filter(({ op }) => op === "command")).toHaveLength(1);
});

test("in a hurry it gives a plan that still fails", async () => {
  const spec = await loadModel("", BIG_ONES_FAIL);
  const plan = await findAndShrink(spec, true);
  expect(plan.steps.length).toBeGreaterThan(1);
  expect((await pump(spec.run(plan))).failure?.actual).toBe("Error: too big");
});

test("a fault whose call has gone is tried at the calls that its step now makes", async () => {
  const spec = await loadModel();
  const faults: Fault[] = [{ kind: "kill", at: { syscall: "link", nth: 1 } }];
  const step: Step = { op: "command", name: "add", args: { by: 1 }, process: 0, client: 0, faults };
  const plan: Plan = { seed: 1, fs: "posix", steps: [step] };
  const plans = await pump(variantsOf(plan, await pump(spec.run(plan)), 100, (each) => spec.run(each)));
  expect([...plans].map(({ steps }) => steps[0]!.faults![0]!.at)).toContainEqual({ syscall: "rename", nth: 1 });
});
