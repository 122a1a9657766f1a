// What a run costs that opens a database and commits five times, beside the same on a real disk. See docs/sqlite.md.
// The real side needs a Node that has node:sqlite: this one, or the one that --node names.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const yargs = require("yargs/yargs");
const { median, printTable } = require("./figures");

const { runs, rounds, node } = yargs(process.argv.slice(2))
  .options({
    runs: { type: "number", default: 5000 },
    rounds: { type: "number", default: 3 },
    node: { type: "string", default: process.execPath },
  })
  .strict()
  .parseSync();

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "powercut-bench-"));
const at = (file) => path.join(__dirname, file);

/** Milliseconds a run for a whole process, its start included. Its CPU time counts every thread. */
function measure(binary, args) {
  const usage = path.join(scratch, "usage");
  const options = { env: { ...process.env, USAGE_FILE: usage }, stdio: ["ignore", "ignore", "inherit"] };
  const began = performance.now();
  execFileSync(binary, ["--no-warnings", "--require", at("sqlite/usage.js"), ...args], options);
  return { wall: (performance.now() - began) / runs, cpu: Number(fs.readFileSync(usage, "utf8")) / runs };
}

const flags = [`--runs=${runs}`, "--workers=1", "--seed=1", `--corpus=${scratch}`, `--reports=${scratch}`];
const simulated = (mode) =>
  measure(process.execPath, [at("../bin/powercut.js"), "fuzz", at(`sqlite/${mode}.scenario.js`), ...flags]);
const real = (mode) => measure(node, [at("sqlite/real.js"), mode, `${runs}`, scratch]);

try {
  const rows = ["delete", "wal"].flatMap((mode) =>
    Object.entries({ powercut: simulated, "A real disk": real }).map(([name, side]) => {
      const results = Array.from({ length: rounds }, () => side(mode));
      return [`${name}, ${mode}`, ...["cpu", "wall"].map((key) => median(results.map((each) => each[key])).toFixed(1))];
    }),
  );
  printTable([["", "CPU ms a run", "Wall ms a run"], ...rows]);
} finally {
  fs.rmSync(scratch, { recursive: true });
}
