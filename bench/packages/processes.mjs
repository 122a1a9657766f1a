// The first example in the README of each package that works on processes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

const require = createRequire(import.meta.url);
const MANIFEST = JSON.stringify({ name: "app", version: "1.0.0", scripts: { build: 'node -p "6 * 7"' } });
const OFFLINE = "offline=true\nupdate-notifier=false\nlogs-max=0\n";

function npmProject() {
  fs.writeFileSync("package.json", MANIFEST);
  fs.writeFileSync(".npmrc", OFFLINE);
}

export default {
  async "cross-spawn"() {
    const { spawn: crossSpawn, spawnSync } = await import("cross-spawn");
    npmProject();
    const args = ["list", "--json", "-depth", "0"];
    const [status] = await once(crossSpawn("npm", args, { stdio: "inherit" }), "close");
    return [status, spawnSync("npm", args, { stdio: "inherit" }).status];
  },
  async execa() {
    const { execa } = await import("execa");
    npmProject();
    return (await execa`npm run build`).stdout;
  },
  async "foreground-child"() {
    const { foregroundChild } = await import("foreground-child");
    fs.writeFileSync("note.txt", "hello\n");
    return new Promise((done) => foregroundChild("cat", ["note.txt"], (status) => (done(status), false)));
  },
  async shelljs() {
    const shell = require("shelljs");
    shell.mkdir("stuff", "out");
    shell.ShellString("BUILD_VERSION\n").to("stuff/a.js");
    shell.rm("-rf", "out/Release");
    shell.cp("-R", "stuff/", "out/Release");
    shell.cd("out/Release");
    for (const file of shell.ls("*.js")) shell.sed("-i", "BUILD_VERSION", "v0.1.2", file);
    return [Boolean(shell.which("node")), shell.cat("a.js").stdout, shell.exec('node -p "6 * 7"').code];
  },
  async "signal-exit"() {
    const { onExit } = await import("signal-exit");
    onExit((code, signal) => console.log("process exited", code, signal));
  },
  async tinyexec() {
    const { x } = await import("tinyexec");
    fs.writeFileSync("note.txt", "hello\n", { mode: 0o600 });
    const { stdout, exitCode } = await x("ls", ["-l"]);
    return [exitCode, /^-rw------- .* 6 .* note.txt$/m.test(stdout)];
  },
  async "tree-kill"() {
    const idle = "console.log(1), setInterval(() => {}, 1000)";
    const parent = `require("child_process").spawn("node", ["-e", "${idle}"], { stdio: "inherit" })`;
    const child = spawn("node", ["-e", parent]);
    await once(child.stdout, "data");
    require("tree-kill")(child.pid);
    // The pipe closes only once the grandchild is dead too.
    await once(child, "close");
    return "closed";
  },
  async which() {
    const which = require("which");
    return [path.basename(await which("node")), which.sync("no-such-tool", { nothrow: true })];
  },
};
