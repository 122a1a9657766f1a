// Kills, hangs, slow starts and second copies of the bootstrap and the supervisor. The intervals are the defaults.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { NO_PID, RUN, STATE, makeRoot, withWorker, writeFiles } from "./root";
import { SUPERVISOR_REFUSES } from "./failed-starts";
import { READY, STARTS, TERMINATED, Program, denied, listening, replaced, says } from "./program";
import type { Cases } from "../simulator";

const MAX_SOCKET_PATH_BYTES = 103;
const EMBEDDED = { program: join(__dirname, "as-library.ts"), ipc: false };
const KILLED = replaced("SIGKILL");

const signalling = (signal: string): string => `sending ${signal}`;

/** A root in which the path of the bootstrap's socket is that long. */
function deepRoot(dir: string, socketBytes: number): string {
  const root = `${makeRoot(dir)}/`.padEnd(socketBytes - `/${RUN}/bootstrap-0123456789ab.sock`.length, "x");
  mkdirSync(root);
  return root;
}

export const CASES: Cases = {
  async "a supervisor that gets SIGINT stops its service, and is replaced"(dir) {
    const program = await Program.begin(makeRoot(dir, withWorker()));
    process.kill(program.ready.pid, "SIGINT");
    await program.at(2);
    await program.stops(
      { 0: [READY, STARTS], 1: [TERMINATED, replaced(0), READY, STARTS], 2: [TERMINATED, "exit 0"] },
      "SIGINT",
    );
    program.holds(STATE, {
      services: { "mail.worker": { pid: null, port: 5300, status: "stopped", autostart: true } },
    });
  },

  async "an orphan that ignores SIGTERM is killed, and a supervisor that is stopping gives 503"(dir) {
    const program = await Program.begin(makeRoot(dir, withWorker({ ignoresSigterm: true })));
    process.kill(program.ready.pid, "SIGKILL");
    await program.at(7);
    program.bootstrap.disconnect();
    await program.at(8);
    await program.isRefused("POST /services/mail.worker/restart", 503, "stopping");
    await program.ends({
      0: [READY, STARTS],
      1: [KILLED, signalling("SIGTERM"), TERMINATED],
      6: [signalling("SIGKILL"), READY, STARTS],
      7: [TERMINATED],
      12: ["exit 0"],
    });
  },

  // A probe is sent 10 s after the end of the last, and times out after 5 s.
  async "a hung supervisor is replaced only after three failed probes in a row"(dir) {
    const program = await Program.begin(makeRoot(dir));
    // Two probes fail, and the one at 40 s starts the count again.
    program.hang(program.ready.pid, 35_000);
    await program.at(45);
    program.hang(program.ready.pid);
    await program.at(86);
    await program.stops({
      0: [READY],
      85: ["3 probes", KILLED, READY],
      86: ["exit 0"],
    });
  },

  async "a supervisor that hangs at its start or at its end is killed"(dir) {
    const program = new Program(makeRoot(dir, { ...withWorker(), "slow-supervisor": "Infinity" }));
    await program.at(601);
    program.hang(program.ready.pid);
    await program.at(602);
    await program.stops({
      600: ["not ready", KILLED, READY, STARTS],
      612: [signalling("SIGTERM"), TERMINATED, "exit 0"],
    });
  },

  async "what a killed bootstrap leaves is ended"(dir) {
    const first = await Program.begin(makeRoot(dir));
    first.hang(first.ready.pid);
    await first.at(2);
    first.bootstrap.kill("SIGKILL");
    await first.exited;
    first.write(withWorker());
    const second = new Program(first.root);
    await second.at(11);
    // This time the supervisor notices, and takes its service with it.
    second.bootstrap.kill("SIGKILL");
    await second.at(12);
    await second.ends({
      0: [signalling("SIGTERM")],
      10: [signalling("SIGKILL"), READY, STARTS],
      11: ["exit SIGKILL", TERMINATED],
    });
  },

  async "an orphan that is still starting is waited for, and ended"(dir) {
    const program = await Program.begin(makeRoot(dir, { ...withWorker(), "slow-service": "3000" }));
    process.kill(program.ready.pid, "SIGKILL");
    await program.at(4);
    await program.stops({
      0: [READY],
      1: [KILLED],
      3: [STARTS, signalling("SIGTERM"), TERMINATED, READY, STARTS],
      4: [TERMINATED, "exit 0"],
    });
  },

  async "an orphan that starts too late finds its record gone, and never serves"(dir) {
    const program = await Program.begin(makeRoot(dir, { ...withWorker(), "slow-service": "8000" }));
    process.kill(program.ready.pid, "SIGKILL");
    await program.at(9);
    await program.stops({
      0: [READY],
      1: [KILLED],
      6: [READY, STARTS],
      8: [says("ENOENT", `${RUN}/service-`)],
      9: [TERMINATED, "exit 0"],
    });
  },

  async "a record whose process is neither surely alive nor surely dead stops the start"(dir) {
    // Its socket neither answers nor refuses, so the pid is not signalled and not given up for dead.
    const record = `${RUN}/supervisor-a`;
    const unclear = makeRoot(dir, { [`${record}.${NO_PID}`]: "", [`${record}.sock`]: "-> supervisor-a.sock" });
    await new Program(unclear).ends({ 70: [says(NO_PID, "does not end"), "exit 1"] });

    const stuck = await Program.begin(
      makeRoot(dir, { [`${record}.pending`]: "", [`${RUN}/supervisor-b.${NO_PID}`]: "" }),
    );
    stuck.chmod(RUN, 0o555);
    await stuck.ends({ 10: [denied(`${record}.pending`), "exit 1"] });

    // As when a process dies between the probe and the signal.
    const root = makeRoot(dir, { [`${record}.${NO_PID}`]: "" });
    const socket = createServer((probe) => probe.on("error", () => undefined).destroy());
    await once(socket.listen(`${root}/${record}.sock`), "listening");
    const late = await Program.begin(root);
    socket.close();
    await late.at(2);
    await late.stops({ 0: [signalling("SIGTERM")], 1: [READY], 2: ["exit 0"] });
  },

  async "starts that fail after a first success are tried for ever, with a growing pause"(dir) {
    const program = await Program.begin(makeRoot(dir));
    program.chmod(RUN, 0o555);
    process.kill(program.ready.pid, "SIGKILL");
    await program.at(90);
    program.bootstrap.kill();
    const failed = denied(`${RUN}/supervisor-`, "supervisor ended");
    // The pause doubles from 0.1 s, up to 30 s.
    const later = Object.fromEntries([2, 4, 7, 13, 26, 52, 82].map((second) => [second, [failed]]));
    await program.ends({ 0: [READY], 1: [KILLED, failed, failed, failed, failed], ...later, 90: ["exit 0"] });
  },

  async "a second start is refused, however deep the root"(dir) {
    // Without a channel to its parent, as from a shell.
    const program = await Program.begin(deepRoot(dir, 2 * MAX_SOCKET_PATH_BYTES), { ipc: false });
    await new Program(program.root).ends({ 0: ["already running in ROOT", "exit 78"] });
    const inUse = says(9999, "EADDRINUSE");
    await new Program(makeRoot(dir)).ends({ 0: [inUse, ...SUPERVISOR_REFUSES] });
    await program.stops({ 0: [READY], 1: ["exit 0"] });
  },

  async "the port that --port 0 took is kept across a restart"(dir) {
    const program = await Program.begin(makeRoot(dir), { flags: "--port 0" });
    const { port, instance } = program.ready;
    await program.gets("GET /ports", { core: { supervisor: port }, extensions: {}, services: {} });
    await program.gets("POST /restart", { restarting: true });
    await program.at(2);
    assert.notEqual(program.ready.instance, instance);
    await program.stops({ 0: [listening(port)], 1: [replaced(0), listening(port)], 2: ["exit 0"] });
  },

  async "as a library it leaves no listener, file or process behind"(dir) {
    const left = (files: number): string[] => [`0 listeners, ${files} files in run/`, "exit 0"];
    const tooLong = says("Refusal", `ROOT/${RUN}/bootstrap-`, "too long");
    await new Program(deepRoot(dir, MAX_SOCKET_PATH_BYTES + 1), EMBEDDED).ends({
      0: [tooLong, ...left(0)],
    });

    const root = deepRoot(dir, MAX_SOCKET_PATH_BYTES);
    writeFiles(root, { "slow-supervisor": "Infinity" });
    const program = new Program(root, EMBEDDED);
    await program.at(601);
    await new Program(root, EMBEDDED).ends({ 0: [says("Refusal", "already running"), ...left(3)] });
    await program.stops({
      600: ["not ready", KILLED],
      601: ["resolved", ...left(0)],
    });
  },
};
