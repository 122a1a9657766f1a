// How many of Node's own tests pass in the simulation. See docs/node-tests.md.
//
//   node bench/node-tests.js TEST-FOLDER [PATTERN]
//
// TEST-FOLDER is `test` of Node's source, in the major version that runs this. With PATTERN, only the tests whose names
// match it run, whatever the rules say of them, and each failure is shown in full.
const { spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pump } = require("../dist/sim/pump");
const { LoadedSpec } = require("../dist/runner/loaded-spec");
const { printTable } = require("./figures");

const GROUPS = ["fs", "net", "timers", "child-process"];
const OWN_FILES = path.join(__dirname, "node-tests");
const REAL_TIMEOUT_MS = 30_000;
const MAX_REASON_CHARACTERS = 160;
/** Root is never denied anything, so real tests run as nobody. */
const USER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

/** A test whose text matches one of these is left out. */
const NEEDS = {
  flags: /^\/\/ Flags:/m,
  internals: /['"]internal\/|process\.binding\(/,
  signals: /\bSIG[A-Z]{3,}/,
  "other hosts":
    /common\/(dns|internet)|(host:|listen\(|[cC]onnect\w*\().*'((?!127\.|0\.0\.0\.0)\d+(\.\d+){3}|[\w.]+\.(com|org))'/,
};

/** It must fail on both sides, or a pass would mean nothing. */
const CONTROL = ["control.js", 'require("../common").mustCall();'];

/** Copies the tests to a folder that is kept for as long as they, Node and our `common` stay the same. */
function prepare(source) {
  const common = path.join(OWN_FILES, "common");
  const hash = createHash("sha1").update(process.version + source + fs.readdirSync(`${source}/parallel`));
  for (const name of fs.readdirSync(common)) hash.update(fs.readFileSync(path.join(common, name)));
  const root = path.join(fs.realpathSync(os.tmpdir()), `powercut-node-tests-${hash.digest("hex").slice(0, 8)}`);
  if (!fs.existsSync(`${root}/real.json`)) {
    const copying = { recursive: true, verbatimSymlinks: true };
    for (const name of ["parallel", "fixtures"]) fs.cpSync(`${source}/${name}`, `${root}/test/${name}`, copying);
    fs.cpSync(common, `${root}/test/common`, copying);
    for (const name of ["index", "fixtures"]) {
      const names = Object.keys(require(`${common}/${name}`));
      const text = `import all from "./${name}.js"; export default all; export const { ${names} } = all;`;
      fs.writeFileSync(`${root}/test/common/${name}.mjs`, text);
    }
    for (const name of fs.readdirSync(`${root}/test/parallel`).filter((name) => /\.m?js$/.test(name))) {
      const file = `${root}/test/parallel/${name}`;
      const text = fs.readFileSync(file, "utf8");
      if (text.includes("'node:test'")) fs.writeFileSync(file, text.replaceAll("'node:test'", "'../common/test.js'"));
    }
    fs.writeFileSync(`${root}/test/parallel/${CONTROL[0]}`, CONTROL[1]);
    fs.writeFileSync(`${root}/package.json`, "{}");
    if (USER.uid) spawnSync("chown", ["-R", `${USER.uid}:${USER.gid}`, root]);
    fs.writeFileSync(`${root}/real.json`, "{}");
  }
  fs.copyFileSync(`${OWN_FILES}/child.model.js`, `${root}/child.model.js`);
  return root;
}

/** Whether it passes on real Node, and how many of its parts it skips there. The answer is kept. */
function runReal(root, name) {
  const known = JSON.parse(fs.readFileSync(`${root}/real.json`, "utf8"));
  if (known[name]) return known[name];
  const env = { PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`, HOME: root };
  const options = { ...USER, cwd: root, env, timeout: REAL_TIMEOUT_MS, maxBuffer: Infinity, killSignal: "SIGKILL" };
  const { status, stdout, stderr } = spawnSync(process.execPath, [`${root}/test/parallel/${name}`], options);
  // A test may leave folders that cannot be entered.
  spawnSync("chmod", ["-R", "u+rwx", `${root}/test/.tmp`]);
  spawnSync("rm", ["-rf", `${root}/test/.tmp`]);
  const output = `${stdout}${stderr}`;
  known[name] = status === 0 ? { skips: output.split("Skipped: ").length - 1 } : { problem: reasonIn(output) };
  fs.writeFileSync(`${root}/real.json`, JSON.stringify(known, null, 1));
  return known[name];
}

/** What went wrong, if anything did. */
async function runSimulated(root, name, skips) {
  // Anew for each test, since only the first processes of a spec are sure to keep their patches to themselves.
  const spec = await LoadedSpec.load(`${root}/child.model.js`);
  const steps = [{ op: "command", name: "run", args: { name, skips }, process: 0, client: 0 }];
  try {
    const { failure, inconclusive } = await pump(spec.run({ seed: 1, fs: "posix", steps }));
    return failure ? `${failure.actual}` : inconclusive?.problem;
  } catch (refusal) {
    return refusal.message;
  }
}

const reasonIn = (text) =>
  (/\w*Error\b.*/.exec(text)?.[0] ?? text.trim().split("\n")[0]).slice(0, MAX_REASON_CHARACTERS);

async function main(source, pattern) {
  const root = prepare(path.resolve(source));
  const names = fs.readdirSync(`${root}/test/parallel`).filter((name) => /\.m?js$/.test(name));
  if (runReal(root, CONTROL[0]).problem === undefined || !(await runSimulated(root, CONTROL[0], 0)))
    throw new Error("A test that must fail has passed.");

  async function check(name) {
    const text = fs.readFileSync(`${root}/test/parallel/${name}`, "utf8");
    const need = Object.keys(NEEDS).find((need) => NEEDS[need].test(text));
    if (need && (!pattern || need === "other hosts")) return need;
    const real = runReal(root, name);
    if (real.problem !== undefined) return "real Node";
    const problem = await runSimulated(root, name, real.skips);
    if (problem !== undefined) console.log(`${name}: ${pattern ? `${problem}\n` : reasonIn(problem)}`);
    return problem === undefined ? "pass" : "fail";
  }

  const leftOut = [...Object.keys(NEEDS), "real Node"];
  const rows = [["", "Pass", "Selected", "Share", ...leftOut.map((reason) => `Left out: ${reason}`)]];
  for (const group of pattern ? [pattern] : GROUPS) {
    const wanted = new RegExp(pattern ?? `^test-${group}[-.]`);
    const results = [];
    for (const name of names.filter((name) => wanted.test(name))) results.push(await check(name));
    const count = (result) => results.filter((each) => each === result).length;
    const selected = count("pass") + count("fail");
    rows.push([
      group,
      count("pass"),
      selected,
      `${((100 * count("pass")) / selected).toFixed(1)}%`,
      ...leftOut.map(count),
    ]);
  }
  printTable(rows);
  console.log(`\nThe results on real Node are kept in ${root}/real.json.`);
}

if (process.argv[2] === undefined) {
  console.error("Usage: node bench/node-tests.js TEST-FOLDER [PATTERN]");
  process.exitCode = 2;
} else void main(...process.argv.slice(2));
