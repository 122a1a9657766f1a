// The same test by hand: fc.commands over a fresh memfs Volume, with a throw for a crash.
// Usage: node baseline.js RUNS. Prints how many commands ran and how many crashes struck.
const assert = require("node:assert");
const { isDeepStrictEqual } = require("node:util");
const fc = require("fast-check");
const { Volume } = require("memfs");
const openStore = require("./store");

const DIR = "/data";
const CALLS = ["existsSync", "readFileSync", "openSync", "writeSync", "fsyncSync", "closeSync", "renameSync"];
const CALLS_IN_SAVE = 5;
const MAX_COMMANDS = 40;
const CRASH = Symbol("crash");
const counts = { commands: 0, kills: 0 };

function start(world) {
  const fs = {};
  const life = (world.life = { callsLeft: Infinity });
  for (const name of CALLS) {
    fs[name] = (...args) => {
      if (life.callsLeft-- <= 0) throw CRASH;
      return world.volume[name](...args);
    };
  }
  world.store = openStore(fs, DIR);
}

function change(model, world, crashAt, act, next) {
  world.life.callsLeft = crashAt ?? Infinity;
  try {
    act(world.store);
    model.data = next;
  } catch (error) {
    if (error !== CRASH) throw error;
    counts.kills += 1;
    start(world);
    const seen = world.store.all();
    assert(isDeepStrictEqual(seen, model.data) || isDeepStrictEqual(seen, next), "neither old nor new");
    model.data = seen;
  }
}

const command = (run) => ({
  check: () => true,
  run(model, world) {
    counts.commands += 1;
    run(model, world);
  },
});

const key = fc.constantFrom("a", "b", "c", "d");
// About two kills a run, as on the other side.
const crash = fc.oneof(
  { weight: 6, arbitrary: fc.constant(undefined) },
  { weight: 1, arbitrary: fc.nat(CALLS_IN_SAVE - 1) },
);
const commands = [
  fc
    .tuple(key, fc.nat(), crash)
    .map(([key, value, at]) =>
      command((model, world) =>
        change(model, world, at, (store) => store.set(key, value), { ...model.data, [key]: value }),
      ),
    ),
  fc.tuple(key, crash).map(([key, at]) =>
    command((model, world) => {
      const { [key]: _gone, ...rest } = model.data;
      change(model, world, at, (store) => store.remove(key), rest);
    }),
  ),
  key.map((key) =>
    command((model, world) => {
      if (world.store.get(key) !== model.data[key]) throw new Error("wrong value");
    }),
  ),
];

fc.assert(
  fc.property(fc.commands(commands, { maxCommands: MAX_COMMANDS, size: "max" }), (steps) => {
    const model = { data: {} };
    const world = { volume: new Volume() };
    world.volume.mkdirSync(DIR);
    start(world);
    fc.modelRun(() => ({ model, real: world }), steps);
    start(world);
    if (!isDeepStrictEqual(world.store.all(), model.data)) throw new Error("lost at the end");
  }),
  { numRuns: Number(process.argv[2]), seed: 1 },
);
console.log(JSON.stringify(counts));
