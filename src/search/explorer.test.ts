import { familiesOf } from "../faults";
import type { LoadedSpec } from "../runner/loaded-spec";
import { loadModel, loadScenario } from "../runner/testing/load";
import { pump } from "../sim/pump";
import type { Plan } from "../types/plan";
import { Explorer } from "./explorer";

const ALL =
  'survives: { kill: "opens", powerLoss: "opens", ioError: "opens", corruption: { rollback: 999 }, clock: true }';

async function draw(spec: LoadedSpec, runs: number, seed = 1, families = spec.settings.families) {
  const explorer = new Explorer(spec, { seed, fs: "posix", families });
  const planner = await pump(explorer.planner(0));
  const plans: Plan[] = [];
  for (let run = 0; run < runs; run++) {
    plans.push(planner.plan(run));
    planner.learn(await pump(spec.run(plans[run]!)));
  }
  return { plans, explorer };
}

test("a model's plans depend on the seed alone", async () => {
  const spec = await loadModel(ALL);
  const { plans } = await draw(spec, 5);
  expect((await draw(spec, 5)).plans).toEqual(plans);
  expect((await draw(spec, 5, 2)).plans).not.toEqual(plans);
});

test("a short campaign draws every family that is asked for, and no other", async () => {
  const spec = await loadModel(ALL);
  const drawn = async (...args: [any?]) => new Set((await draw(spec, 10, 1, ...args)).plans.flatMap(familiesOf));
  expect(await drawn()).toEqual(new Set(spec.settings.families));
  expect(await drawn(["ioError"])).toEqual(new Set(["ioError"]));
});

test("faults are aimed at calls that have been seen", async () => {
  const { plans } = await draw(await loadModel(), 20);
  const faults = plans.flatMap(({ steps }) => steps.flatMap(({ faults = [] }) => faults));
  const struck = new Set(faults.flatMap(({ at }) => (typeof at === "object" ? at.syscall : [])));
  expect(struck).toContain("rename");
  expect(["access", "open", "fstat", "read", "write", "close", "rename"]).toEqual(expect.arrayContaining([...struck]));
});

async function killedAt(keys = "") {
  const { plans, explorer } = await draw(await loadScenario(keys), 12);
  const listed = plans.slice(0, explorer.exhaustiveAt).flatMap(({ steps }) => steps[0]!.faults ?? []);
  return listed.map(({ at }) => (typeof at === "object" ? `${at.syscall} ${at.nth}` : at)).sort();
}

test("a scenario's first runs kill it once before each call that writes, and as it returns", async () => {
  expect(await killedAt()).toEqual(["open 1", "rename 1", "return", "write 1"]);
});

test("of calls that only read, those before an ack or a wait are crash points", async () => {
  const workload = `workload: async ({ dir, ack }) => {
    const look = () => (fs.statSync(dir), fs.statSync(dir));
    look(); ack(); look(); await new Promise((done) => setTimeout(done, 5000)); look(); fs.mkdirSync(dir + "/d");
  }`;
  expect(await killedAt(workload)).toEqual(["mkdir 1", "return", "stat 2", "stat 4"]);
});
