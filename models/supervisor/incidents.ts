// What may befall the bootstrap and the supervisor: kills, hangs, slow starts and rivals. The intervals are the defaults.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { NO_PID, RUN, STATE, makeRoot, withWorker, writeFiles } from "./prepared";
import { SUPERVISOR_REFUSES } from "./refusals";
import { READY, STARTS, TERMINATED, Trial, denied, listening, replaced } from "./trial";
import type { Case } from "./trial";

const MAX_SOCKET_PATH_BYTES = 103;
const EMBEDDED = { program: join(__dirname, "embedder.ts"), ipc: false };
const KILLED = replaced("SIGKILL");

const evicting = (signal: string): string => `sending ${signal} to the process PID, left from an earlier run`;

/** A root in which the path of the bootstrap's socket is that long. */
function deepRoot(dir: string, socketBytes: number): string {
  const root = `${makeRoot(dir)}/`.padEnd(socketBytes - `/${RUN}/bootstrap-0123456789ab.sock`.length, "x");
  mkdirSync(root);
  return root;
}

export const INCIDENTS: Record<string, Case> = {
  async signalledSupervisor(dir) {
    const trial = await Trial.begin(makeRoot(dir, withWorker()));
    process.kill(trial.ready.pid, "SIGINT");
    await trial.at(2);
    await trial.stops(
      { 0: [READY, STARTS], 1: [TERMINATED, replaced(0), READY, STARTS], 2: [TERMINATED, "exit 0"] },
      "SIGINT",
    );
    trial.holds(STATE, { services: { "mail.worker": { pid: null, port: 5300, status: "stopped", autostart: true } } });
  },

  async stubbornOrphan(dir) {
    const trial = await Trial.begin(makeRoot(dir, withWorker({ stubborn: true })));
    process.kill(trial.ready.pid, "SIGKILL");
    await trial.at(7);
    trial.bootstrap.disconnect();
    await trial.at(8);
    await trial.isRefused(
      "POST /services/mail.worker/restart",
      503,
      "the supervisor is stopping. Try again once it is back",
    );
    await trial.ends({
      0: [READY, STARTS],
      1: [KILLED, evicting("SIGTERM"), TERMINATED],
      6: [evicting("SIGKILL"), READY, STARTS],
      7: [TERMINATED],
      12: ["exit 0"],
    });
  },

  // A probe is sent 10 s after the end of the last, and times out after 5 s.
  async hungSupervisor(dir) {
    const trial = await Trial.begin(makeRoot(dir));
    // Two probes fail, and the one at 40 s starts the count again.
    trial.hang(trial.ready.pid, 35_000);
    await trial.at(45);
    trial.hang(trial.ready.pid);
    await trial.at(86);
    await trial.stops({
      0: [READY],
      85: ["the supervisor failed 3 probes in a row; killing the process PID", KILLED, READY],
      86: ["exit 0"],
    });
  },

  async hungAtStartAndAtShutdown(dir) {
    const trial = new Trial(makeRoot(dir, { ...withWorker(), "slow-supervisor": "Infinity" }));
    await trial.at(601);
    trial.hang(trial.ready.pid);
    await trial.at(602);
    await trial.stops({
      600: ["the supervisor was not ready within 600000 ms; killing the process PID", KILLED, READY, STARTS],
      612: [evicting("SIGTERM"), TERMINATED, "exit 0"],
    });
  },

  async killedBootstrap(dir) {
    const first = await Trial.begin(makeRoot(dir));
    first.hang(first.ready.pid);
    await first.at(2);
    first.bootstrap.kill("SIGKILL");
    await first.exited;
    first.write(withWorker());
    const second = new Trial(first.root);
    await second.at(11);
    // This time the supervisor notices, and takes its service with it.
    second.bootstrap.kill("SIGKILL");
    await second.at(12);
    await second.ends({
      0: [evicting("SIGTERM")],
      10: [evicting("SIGKILL"), READY, STARTS],
      11: ["exit SIGKILL", TERMINATED],
    });
  },

  async orphanOnItsWay(dir) {
    const trial = await Trial.begin(makeRoot(dir, { ...withWorker(), "slow-service": "3000" }));
    process.kill(trial.ready.pid, "SIGKILL");
    await trial.at(4);
    await trial.stops({
      0: [READY],
      1: [KILLED],
      3: [STARTS, evicting("SIGTERM"), TERMINATED, READY, STARTS],
      4: [TERMINATED, "exit 0"],
    });
  },

  async orphanTooLate(dir) {
    const trial = await Trial.begin(makeRoot(dir, { ...withWorker(), "slow-service": "8000" }));
    process.kill(trial.ready.pid, "SIGKILL");
    await trial.at(9);
    await trial.stops({
      0: [READY],
      1: [KILLED],
      6: [READY, STARTS],
      8: [/ENOENT: no such file or directory, rename 'ROOT\/supervisor\/run\/service-TOKEN.pending'/],
      9: [TERMINATED, "exit 0"],
    });
  },

  async recordsThatCannotBeSettled(dir) {
    // Its socket neither answers nor refuses, so the pid is not signalled and not given up for dead.
    const record = `${RUN}/supervisor-a`;
    const unclear = makeRoot(dir, { [`${record}.${NO_PID}`]: "", [`${record}.sock`]: "-> supervisor-a.sock" });
    await new Trial(unclear).ends({ 70: ["the process PID, left from an earlier run, does not end", "exit 1"] });

    const stuck = await Trial.begin(
      makeRoot(dir, { [`${record}.pending`]: "", [`${RUN}/supervisor-b.${NO_PID}`]: "" }),
    );
    stuck.chmod(RUN, 0o555);
    await stuck.ends({ 10: [denied("unlink", `${record}.pending`), "exit 1"] });

    // As when a process dies between the knock and the signal.
    const root = makeRoot(dir, { [`${record}.${NO_PID}`]: "" });
    const socket = createServer((knock) => knock.on("error", () => undefined).destroy());
    await once(socket.listen(`${root}/${record}.sock`), "listening");
    const late = await Trial.begin(root);
    socket.close();
    await late.at(2);
    await late.stops({ 0: [evicting("SIGTERM")], 1: [READY], 2: ["exit 0"] });
  },

  async startsFailAfterSuccess(dir) {
    const trial = await Trial.begin(makeRoot(dir));
    trial.chmod(RUN, 0o555);
    process.kill(trial.ready.pid, "SIGKILL");
    await trial.at(90);
    trial.bootstrap.kill();
    const failed = replaced(denied("open", `${RUN}/supervisor-TOKEN.pending`));
    // The pause doubles from 0.1 s, up to 30 s.
    const later = Object.fromEntries([2, 4, 7, 13, 26, 52, 82].map((second) => [second, [failed]]));
    await trial.ends({ 0: [READY], 1: [KILLED, failed, failed, failed, failed], ...later, 90: ["exit 0"] });
  },

  async secondStart(dir) {
    // Without a channel to its parent, as from a shell.
    const trial = await Trial.begin(deepRoot(dir, 2 * MAX_SOCKET_PATH_BYTES), { ipc: false });
    await new Trial(trial.root).ends({ 0: ["a supervisor is already running in ROOT", "exit 78"] });
    const inUse = "cannot listen on 127.0.0.1:9999 (EADDRINUSE). Choose another --port";
    await new Trial(makeRoot(dir)).ends({ 0: [inUse, ...SUPERVISOR_REFUSES] });
    await trial.stops({ 0: [READY], 1: ["exit 0"] });
  },

  async anyFreePort(dir) {
    const trial = await Trial.begin(makeRoot(dir), { flags: "--port 0" });
    const { port, instance } = trial.ready;
    await trial.gets("GET /ports", { core: { supervisor: port }, extensions: {}, services: {} });
    await trial.gets("POST /restart", { restarting: true });
    await trial.at(2);
    assert.notEqual(trial.ready.instance, instance);
    await trial.stops({ 0: [listening(port)], 1: [replaced(0), listening(port)], 2: ["exit 0"] });
  },

  async asLibrary(dir) {
    const left = (files: number): string[] => [`0 listeners, ${files} files in run/`, "exit 0"];
    const tooLong = `ROOT/${RUN}/bootstrap-TOKEN.sock is too long for a socket. Start from inside the root, or choose a shorter one`;
    await new Trial(deepRoot(dir, MAX_SOCKET_PATH_BYTES + 1), EMBEDDED).ends({
      0: [`Refusal: ${tooLong}`, ...left(0)],
    });

    const root = deepRoot(dir, MAX_SOCKET_PATH_BYTES);
    writeFiles(root, { "slow-supervisor": "Infinity" });
    const trial = new Trial(root, EMBEDDED);
    await trial.at(601);
    await new Trial(root, EMBEDDED).ends({ 0: ["Refusal: a supervisor is already running in ROOT", ...left(3)] });
    await trial.stops({
      600: ["the supervisor was not ready within 600000 ms; killing the process PID", KILLED],
      601: ["resolved", ...left(0)],
    });
  },
};
