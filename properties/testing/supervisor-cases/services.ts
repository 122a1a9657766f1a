// A service that fails its probes, dies, is stopped by hand, or cannot be recorded.
import { MASTER_CONFIG, RUN, STATE, makeRoot, masterConfig, fakeService, withWorker } from "./root";
import { READY, STARTS, TERMINATED, Program, denied, listening, replaced, says } from "./program";
import type { Cases } from "../simulator";

/** The bootstrap's own probes would only cost time. */
const SHORT_INTERVALS = {
  flags: "--service-probe-ms 4000 --timeout-ms 1000 --grace-ms 3000 --restart-delay-ms 2000 --probe-ms 600000",
};
const RESTART = "POST /services/mail.worker/restart";
const STOP = "POST /services/mail.worker/stop";
const DIED = says("mail.worker", "SIGKILL", "restarting");
const GIVEN_UP = "has failed";

function workerIs(program: Program, status: string, pid: number | null, autostart = true): void {
  program.holds(STATE, { services: { "mail.worker": { pid, port: 5300, status, autostart } } });
}

export const CASES: Cases = {
  async "one failed probe makes a service unhealthy, and two in a row restart it"(dir) {
    const files = withWorker({ answers: [200, 300, 299, "silence", "hang up"] }, { health_check: "/ping" });
    const program = await Program.begin(makeRoot(dir, files), SHORT_INTERVALS);
    const pid = program.pidOf();
    for (const [second, status] of Object.entries({ 5: "running", 9: "unhealthy", 13: "running", 18: "unhealthy" })) {
      await program.at(Number(second));
      workerIs(program, status, pid);
    }
    await program.at(22);
    workerIs(program, "unhealthy", null);
    await program.at(24);
    workerIs(program, "running", program.pidOf());
    const asked = "mail.worker is asked for /ping";
    await program.stops({
      0: [READY, STARTS],
      ...Object.fromEntries([4, 8, 12, 16].map((second) => [second, [asked]])),
      21: [asked, TERMINATED, says("mail.worker", "2 probes")],
      23: [STARTS],
      24: [TERMINATED, "exit 0"],
    });
  },

  async "a healthy probe starts the count of restarts again"(dir) {
    const program = await Program.begin(makeRoot(dir, withWorker()), SHORT_INTERVALS);
    for (const second of [1, 4, 11]) {
      if (second > 1) await program.at(second);
      process.kill(program.pidOf(), "SIGKILL");
    }
    await program.at(12);
    await program.stops({
      0: [READY, STARTS],
      1: [DIED],
      3: [STARTS],
      4: [DIED],
      6: [STARTS],
      10: ["mail.worker is asked for /health"],
      11: [DIED],
      12: ["exit 0"],
    });
    workerIs(program, "stopped", null);
  },

  async "a service that keeps crashing has failed, also after the supervisor restarts"(dir) {
    const broken = "setInterval(() => {}, 1e6); throw new Error('broken');";
    const program = new Program(
      makeRoot(dir, { ...withWorker(), "extensions/mail/worker.js": broken }),
      SHORT_INTERVALS,
    );
    await program.at(5);
    await program.gets("POST /restart", { restarting: true });
    await program.at(6);
    workerIs(program, "failed", null, false);
    const ended = (next: string) => ["Error: broken", says("mail.worker", "(1)", next)];
    await program.stops({
      0: [READY, ...ended("restarting")],
      2: ended("restarting"),
      4: ended(GIVEN_UP),
      5: [replaced(0), READY],
      6: ["exit 0"],
    });
  },

  async "a restart or a stop by hand waits out the grace, and cancels a pending restart"(dir) {
    const program = await Program.begin(makeRoot(dir, withWorker({ ignoresSigterm: true })), SHORT_INTERVALS);
    await program.gets(RESTART, { restarted: true });
    program.note("restarted");
    await program.at(5);
    workerIs(program, "running", program.pidOf());
    await program.gets(STOP, { stopped: true });
    program.note("stopped");
    workerIs(program, "stopped", null, false);
    await program.gets(RESTART, { restarted: true });
    await program.at(9);
    process.kill(program.pidOf(), "SIGKILL");
    await program.at(10);
    await program.gets(STOP, { stopped: true });
    await program.at(15);
    await program.stops({
      0: [READY, STARTS],
      1: [TERMINATED],
      4: ["restarted", STARTS],
      5: [TERMINATED],
      8: ["stopped", STARTS],
      9: [DIED],
      15: ["exit 0"],
    });
    workerIs(program, "stopped", null, false);
  },

  async "a service that cannot be recorded is not left running"(dir) {
    const program = await Program.begin(makeRoot(dir, withWorker()), SHORT_INTERVALS);
    const pending = `${RUN}/service-`;
    const notStarted = (next: string) => says("mail.worker", "EACCES", pending, next);
    program.chmod("supervisor", 0o555);
    await program.isRefused(STOP, 500, denied(STATE));
    await program.at(6);
    program.chmod("supervisor", 0o755);
    await program.at(10);
    workerIs(program, "stopped", null, false);

    program.chmod(RUN, 0o555);
    await program.isRefused(RESTART, 500, denied(pending));
    await program.at(15);
    workerIs(program, "failed", null, false);
    program.chmod(RUN, 0o755);
    await program.gets(RESTART, { restarted: true });
    await program.at(16);
    program.chmod("supervisor", 0o555);
    await program.stops({
      0: [READY, STARTS],
      1: [TERMINATED, denied(STATE, STOP)],
      5: [denied(STATE, "mail.worker")],
      10: [notStarted("restarting"), denied(pending, RESTART)],
      12: [notStarted("restarting"), denied(pending, "mail.worker")],
      14: [notStarted(GIVEN_UP), denied(pending, "mail.worker")],
      15: [STARTS],
      16: [TERMINATED, denied(STATE, "mail.worker"), "exit 0"],
    });
  },

  async "only the services of enabled extensions start, unless they have failed"(dir) {
    const declared = {
      worker: { entry: "worker.js" },
      portless: { entry: "portless.js", requires_port: false },
      idle: { entry: "idle.js", requires_port: false },
    };
    const untouched = {
      "mail.idle": { pid: null, status: "failed", autostart: false },
      "gone.stopped": { pid: 7, status: "stopped", autostart: true },
      reported: { pid: 7, status: "running" },
    };
    const assigned = { "mail.worker": null, "mail.portless": 5301 };
    const root = makeRoot(dir, {
      "extensions/mail/services.json": declared,
      "extensions/mail/worker.js": fakeService(),
      "extensions/mail/portless.js": fakeService(),
      "extensions/off/services.json": declared,
      [MASTER_CONFIG]: masterConfig({
        extensions: { off: { enabled: false }, mail: { enabled: true } },
        port_assignments: { extensions: {}, services: assigned },
      }),
      [STATE]: { services: { ...untouched, "off.worker": { pid: 7, status: "running", autostart: true } } },
    });
    const program = new Program(root, { flags: `${SHORT_INTERVALS.flags} --port 5300` });
    await program.at(5);
    const running = (name: string, port: number | null): object => ({
      [name]: { pid: program.pidOf(name), port, status: "running", autostart: true },
    });
    program.holds(STATE, {
      services: {
        ...untouched,
        ...running("mail.worker", 5302),
        ...running("mail.portless", null),
        "off.worker": { pid: null, status: "stopped", autostart: true },
      },
    });
    const services = { ...assigned, "mail.worker": 5302, "mail.idle": null };
    await program.gets("GET /ports", { core: { supervisor: 5300 }, extensions: {}, services });
    await program.isRefused("POST /services/off.worker/restart", 404, "off.worker");
    await program.stops({
      0: [listening(5300), "mail.worker starts on 5302", "mail.portless starts on no port"],
      4: ["mail.worker is asked for /health"],
      5: [TERMINATED, "mail.portless gets SIGTERM", "exit 0"],
    });
  },
};
