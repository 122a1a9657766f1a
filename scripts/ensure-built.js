// Installs and builds when that is needed, so that any npm script works as the first command in a fresh clone.
// All that it prints goes to standard error. With nothing to do it costs one stat for each source file.
const { spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

const root = path.resolve(__dirname, "..");
const at = (...parts) => path.join(root, ...parts);
const INSTALL_STAMP = at("node_modules", ".powercut-installed");
const BUILD_STAMP = at("dist", ".built");
const BUILD_INFO = at("dist", ".tsbuildinfo");
const NOT_BUILT = /\.test\.ts$|(^|[\\/])(fixtures|testing)([\\/]|$)/;

const digest = (data) => createHash("sha1").update(data).digest("hex");
const stampIs = (file, value) => fs.existsSync(file) && fs.readFileSync(file, "utf8") === value;

function run(what, command, args, remedy) {
  console.error(`powercut: ${what}...`);
  const shell = process.platform === "win32" && command === "npm";
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], shell });
  if (status === 0) return;
  console.error(`powercut: ${what} failed${error ? ` (${error.message})` : ""}. ${remedy}`);
  process.exit(2);
}

function ensureInstalled() {
  const lock = fs.readFileSync(at("package-lock.json"));
  if (stampIs(INSTALL_STAMP, digest(lock))) return;
  if (!matchesLock(JSON.parse(lock).packages)) {
    const args = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
    run("installing dependencies", "npm", args, 'Mend what npm reports above, then run "npm ci".');
  }
  fs.writeFileSync(INSTALL_STAMP, digest(lock));
}

/** Whether somebody has already run npm for this lock file. npm records what it installed. */
function matchesLock(wanted) {
  const record = at("node_modules", ".package-lock.json");
  if (!fs.existsSync(record)) return false;
  const installed = JSON.parse(fs.readFileSync(record, "utf8")).packages;
  return Object.entries(wanted).every(
    ([place, { version, optional }]) => place === "" || optional || installed[place]?.version === version,
  );
}

function ensureBuilt() {
  const sources = fs.readdirSync(at("src"), { recursive: true }).filter((f) => f.endsWith(".ts") && !NOT_BUILT.test(f));
  const inputs = [at("tsconfig.json"), ...sources.sort().map((file) => at("src", file))];
  const state = digest(inputs.map((file) => `${file} ${fs.statSync(file).mtimeMs}`).join("\n"));
  if (stampIs(BUILD_STAMP, state)) return;
  // Types are checked by "npm run typecheck"; leaving that out makes the first command start in seconds.
  const compiler = require.resolve("typescript/bin/tsc", { paths: [root] });
  run(
    "building",
    process.execPath,
    [compiler, "--noCheck", "--incremental", "--tsBuildInfoFile", BUILD_INFO],
    "Mend the errors above.",
  );
  // The package that holds it asks for Node 22 for the sake of its JavaScript, so users get this one file instead.
  fs.copyFileSync(
    require.resolve("@sqlite.org/sqlite-wasm/sqlite3.wasm", { paths: [root] }),
    at("dist", "sqlite3.wasm"),
  );
  removeOrphans(new Set(sources.map((file) => file.replace(/\.ts$/, ""))));
  fs.writeFileSync(BUILD_STAMP, state);
}

function removeOrphans(modules) {
  for (const file of fs.readdirSync(at("dist"), { recursive: true })) {
    const module = /^(.*?)(\.d\.ts|\.js)$/.exec(file)?.[1];
    if (module !== undefined && !modules.has(module)) fs.rmSync(at("dist", file), { force: true });
  }
}

if (!process.argv.includes("--no-install")) ensureInstalled();
ensureBuilt();
