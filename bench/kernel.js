// The fast machine against the BigInt interpreter, and the scheduler on programs of growing size.
// Exits 1 if any of them gives a wrong result.
const assert = require("node:assert/strict");
const os = require("node:os");
const path = require("node:path");
const { buildSync } = require("esbuild");
const seedrandom = require("seedrandom");
const kernel = require("../dist/systems/kernel");
const { median, printTable } = require("./figures");

const MACHINE_TRIALS = 9;
const SCHEDULER_TRIALS = 3;
const SCALES = [1, 3, 10];

/** The interpreter is part of a spec, so the build leaves it out. */
function loadInterpreter() {
  const entryPoints = [path.join(__dirname, "../models/kernel/interpreter.ts")];
  const { outputFiles } = buildSync({ entryPoints, format: "cjs", write: false, target: "node20" });
  const module = {};
  new Function("module", outputFiles[0].text)(module);
  return module.exports;
}

/** CPU time, garbage collection included, which other programs disturb less than they do the clock. */
function milliseconds(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

const print = (rows) => printTable([Object.keys(rows[0]), ...rows.map(Object.values)]);
const rounded = (number) => Number(number.toPrecision(3));

/** Takes turns, so that a busy spell slows both alike. Each call starts from the program as JSON gives it. */
function compareMachines(name, built, image) {
  const program = JSON.parse(JSON.stringify(built));
  const result = kernel.runProgram(program, image);
  assert.deepEqual(result, interpret(program, image));
  assert.deepEqual(result.mem, kernel.walkTree(image));
  const [fast, plain] = [[], []];
  for (let trial = 0; trial < MACHINE_TRIALS; trial++) {
    fast.push(milliseconds(() => kernel.runProgram(program, image)));
    plain.push(milliseconds(() => interpret(program, image)));
  }
  return {
    program: name,
    cycles: result.cycles,
    "fast ms": rounded(median(fast)),
    "BigInt ms": rounded(median(plain)),
    "fast cycles/s": rounded((1000 * result.cycles) / median(fast)),
    "BigInt cycles/s": rounded((1000 * result.cycles) / median(plain)),
    ratio: rounded(median(plain) / median(fast)),
  };
}

function timeScheduler(scale) {
  const shape = { ...kernel.STANDARD_SHAPE, rounds: scale * kernel.STANDARD_SHAPE.rounds };
  const operations = kernel.naiveOperations(shape);
  const ms = median(Array.from({ length: SCHEDULER_TRIALS }, () => milliseconds(() => kernel.schedule(operations))));
  const { program, lowerBound } = kernel.schedule(operations);
  const image = kernel.buildImage(shape, seedrandom("bench"));
  const { mem, cycles } = kernel.runProgram(program, image);
  assert.deepEqual(mem, kernel.walkTree(image));
  const slots = operations.length;
  return { scale, slots, ms: rounded(ms), "ns/slot": rounded((1e6 * ms) / slots), cycles, lowerBound };
}

const { interpret } = loadInterpreter();
const image = kernel.buildImage(kernel.STANDARD_SHAPE, seedrandom("bench"));
console.log(`Node ${process.version}, ${os.cpus().length} x ${os.cpus()[0]?.model}`);
console.log(`\nThe standard workload, decoding included (median of ${MACHINE_TRIALS})`);
print([
  compareMachines("naive", kernel.buildNaiveKernel(kernel.STANDARD_SHAPE), image),
  compareMachines("packed", kernel.schedule(kernel.naiveOperations(kernel.STANDARD_SHAPE)).program, image),
]);
console.log(`\nThe scheduler on the naive kernel, with more rounds (median of ${SCHEDULER_TRIALS})`);
print(SCALES.map(timeScheduler));
