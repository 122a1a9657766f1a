/** A signal loses no failure, and gives the documented exit code. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BIN, cli, project } from "./testing/cli";
import { adding, model } from "./testing/specs";

/** It backtracks for hours, and no guard runs inside it. */
const STALL = '/^(a+)+$/.test("a".repeat(60) + "!")';
const FLAGS = ["--seed", "1", "--workers", "1", "--json"];

const savedIn = (cwd: string, corpus = "corpus") => {
  const folder = path.join(cwd, corpus, "counter");
  return fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => `${corpus}/counter/${name}`) : [];
};

async function interrupt(args: string[], cwd: string, signal: NodeJS.Signals, ready: () => boolean) {
  const child = spawn(process.execPath, args, { cwd });
  const closed = once(child, "close");
  let stdout = "";
  child.stdout.on("data", (chunk) => (stdout += chunk));
  while (!ready() && child.exitCode === null) await sleep(20);
  child.kill(signal);
  const [status] = await closed;
  return { status, stdout };
}

describe("while a failure is being shrunk", () => {
  // Drawn numbers fail at once. The shrinker soon tries 0, and that run stalls.
  const run = `run(file, { n }) { if (n === 0) ${STALL}; throw new Error("broken"); }`;
  const spec = model(adding(`args: { n: fc.noBias(fc.nat(1e9)) }, ${run}`));
  const stop = async (signal: NodeJS.Signals, flags: string[] = []) => {
    const cwd = project({ "a.model.mjs": spec });
    const saved = () => savedIn(cwd).some((file) => file.endsWith(".json"));
    return { cwd, ...(await interrupt([BIN, "fuzz", ".", ...FLAGS, ...flags], cwd, signal, saved)) };
  };
  const replayed = (cwd: string) => cli(["replay", "--exact", "--workers", "1"], { cwd }).status;

  test.each<[NodeJS.Signals, string[]]>([
    ["SIGINT", []],
    ["SIGTERM", ["--keep-going"]],
  ])("%s %j reports it, with a counterexample that replays", async (signal, flags) => {
    const { cwd, status, stdout } = await stop(signal, flags);
    const { failed, tests } = JSON.parse(stdout);
    expect({ status, failed }).toEqual({ status: 1, failed: 1 });
    expect(tests[0].notes).toContainEqual(expect.stringContaining("not fully shrunk (it was interrupted)"));
    expect(savedIn(cwd)).toEqual(tests[0].failures.map(({ replay }: { replay: string }) => replay).sort());
    expect(replayed(cwd)).toBe(1);
  });

  test("SIGKILL leaves a counterexample that replays", async () => {
    expect(replayed((await stop("SIGKILL")).cwd)).toBe(1);
  });

  test("an interrupted shard hands it to merge", async () => {
    const { cwd } = await stop("SIGINT", ["--shard", "1/1"]);
    const { status, stdout } = cli(["merge", "--corpus", "merged", "--json"], { cwd });
    expect(savedIn(cwd, "merged")).toEqual([JSON.parse(stdout).tests[0].failures[0].replay]);
    expect(status).toBe(1);
  });
});

describe("while a spec loads", () => {
  /** Notes when the first worker thread has been made, by which time the command is under way. */
  const PRELOAD = 'process.on("worker", () => require("node:fs").writeFileSync("started", ""));';
  const counterexample = { format: "powercut-counterexample", version: 1, spec: "a.model.mjs", name: "counter" };
  const files = {
    "a.model.mjs": `${STALL};\n${model()}`,
    "saved.json": JSON.stringify({ ...counterexample, seed: 1, fs: "posix", steps: [] }),
    "preload.cjs": PRELOAD,
  };

  // Together, since most of them wait out the seconds that an interrupted job is given.
  test.concurrent.each<[string, NodeJS.Signals]>([
    ["fuzz .", "SIGINT"],
    ["fuzz . --quick --shard 1/2", "SIGTERM"],
    ["replay saved.json", "SIGINT"],
    ["mutate .", "SIGTERM"],
    ["list .", "SIGINT"],
    ["list .", "SIGTERM"],
  ])("%s exits 130 on %s, and writes no report", async (command, signal) => {
    const cwd = project(files);
    const args = ["--require", "./preload.cjs", BIN, ...command.split(" ")];
    const { status } = await interrupt(args, cwd, signal, () => fs.existsSync(path.join(cwd, "started")));
    expect({ status, reports: fs.existsSync(path.join(cwd, "reports")) }).toEqual({ status: 130, reports: false });
  });

  test.concurrent("a worker ends with 0, before it has looked for its queue", async () => {
    const server = net
      .createServer((socket) => socket.destroy())
      .listen(0, "127.0.0.1")
      .unref();
    await once(server, "listening");
    const { port } = server.address() as net.AddressInfo;
    const cwd = project({ ...files, "models/a.model.mjs": files["a.model.mjs"] });
    const args = ["--require", "./preload.cjs", BIN, "worker", "counter", "--queue", `redis://127.0.0.1:${port}`];
    expect((await interrupt(args, cwd, "SIGTERM", () => fs.existsSync(path.join(cwd, "started")))).status).toBe(0);
    server.close();
  });
});
