// The course of a service that is ill, dies, is stopped by hand, or cannot be recorded.
import { MASTER_CONFIG, RUN, STATE, makeRoot, masterConfig, puppet, withWorker } from "./prepared";
import { READY, STARTS, TERMINATED, Trial, denied, listening, replaced } from "./trial";
import type { Case } from "./trial";

/** The bootstrap's own probes would only cost time. */
const BRISK = {
  flags: "--service-probe-ms 4000 --timeout-ms 1000 --grace-ms 3000 --restart-delay-ms 2000 --probe-ms 600000",
};
const RESTART = "POST /services/mail.worker/restart";
const STOP = "POST /services/mail.worker/stop";
const DIED = "mail.worker ended (SIGKILL); restarting it";
const GIVEN_UP = "it has failed, until restarted by hand";

function workerIs(trial: Trial, status: string, pid: number | null, autostart = true): void {
  trial.holds(STATE, { services: { "mail.worker": { pid, port: 5300, status, autostart } } });
}

export const COURSES: Record<string, Case> = {
  async failingProbes(dir) {
    const files = withWorker({ answers: [200, 300, 299, "silence", "hang up"] }, { health_check: "/ping" });
    const trial = await Trial.begin(makeRoot(dir, files), BRISK);
    const pid = trial.pidOf();
    for (const [second, status] of Object.entries({ 5: "running", 9: "unhealthy", 13: "running", 18: "unhealthy" })) {
      await trial.at(Number(second));
      workerIs(trial, status, pid);
    }
    await trial.at(22);
    workerIs(trial, "unhealthy", null);
    await trial.at(24);
    workerIs(trial, "running", trial.pidOf());
    const asked = "mail.worker is asked for /ping";
    await trial.stops({
      0: [READY, STARTS],
      ...Object.fromEntries([4, 8, 12, 16].map((second) => [second, [asked]])),
      21: [asked, TERMINATED, "mail.worker failed 2 probes in a row; restarting it"],
      23: [STARTS],
      24: [TERMINATED, "exit 0"],
    });
  },

  async deathsWithHealthBetween(dir) {
    const trial = await Trial.begin(makeRoot(dir, withWorker()), BRISK);
    for (const second of [1, 4, 11]) {
      if (second > 1) await trial.at(second);
      process.kill(trial.pidOf(), "SIGKILL");
    }
    await trial.at(12);
    await trial.stops({
      0: [READY, STARTS],
      1: [DIED],
      3: [STARTS],
      4: [DIED],
      6: [STARTS],
      10: ["mail.worker is asked for /health"],
      11: [DIED],
      12: ["exit 0"],
    });
    workerIs(trial, "stopped", null);
  },

  async brokenScript(dir) {
    const broken = "setInterval(() => {}, 1e6); throw new Error('broken');";
    const trial = new Trial(makeRoot(dir, { ...withWorker(), "extensions/mail/worker.js": broken }), BRISK);
    await trial.at(5);
    await trial.gets("POST /restart", { restarting: true });
    await trial.at(6);
    workerIs(trial, "failed", null, false);
    const ended = (next: string): string[] => ["Error: broken", `mail.worker ended (1); ${next}`];
    await trial.stops({
      0: [READY, ...ended("restarting it")],
      2: ended("restarting it"),
      4: ended(GIVEN_UP),
      5: [replaced(0), READY],
      6: ["exit 0"],
    });
  },

  async stoppedByHand(dir) {
    const trial = await Trial.begin(makeRoot(dir, withWorker({ stubborn: true })), BRISK);
    await trial.gets(RESTART, { restarted: true });
    trial.note("restarted");
    await trial.at(5);
    workerIs(trial, "running", trial.pidOf());
    await trial.gets(STOP, { stopped: true });
    trial.note("stopped");
    workerIs(trial, "stopped", null, false);
    await trial.gets(RESTART, { restarted: true });
    await trial.at(9);
    process.kill(trial.pidOf(), "SIGKILL");
    await trial.at(10);
    await trial.gets(STOP, { stopped: true });
    await trial.at(15);
    await trial.stops({
      0: [READY, STARTS],
      1: [TERMINATED],
      4: ["restarted", STARTS],
      5: [TERMINATED],
      8: ["stopped", STARTS],
      9: [DIED],
      15: ["exit 0"],
    });
    workerIs(trial, "stopped", null, false);
  },

  async readOnlyFolders(dir) {
    const trial = await Trial.begin(makeRoot(dir, withWorker()), BRISK);
    const unsaved = denied("open", `${STATE}-TOKEN.tmp`);
    const unstarted = denied("open", `${RUN}/service-TOKEN.pending`);
    const notStarted = (next: string): string => `mail.worker could not be started (${unstarted}); ${next}`;
    trial.chmod("supervisor", 0o555);
    await trial.isRefused(STOP, 500, unsaved);
    await trial.at(6);
    trial.chmod("supervisor", 0o755);
    await trial.at(10);
    workerIs(trial, "stopped", null, false);

    trial.chmod(RUN, 0o555);
    await trial.isRefused(RESTART, 500, unstarted);
    await trial.at(15);
    workerIs(trial, "failed", null, false);
    trial.chmod(RUN, 0o755);
    await trial.gets(RESTART, { restarted: true });
    await trial.at(16);
    trial.chmod("supervisor", 0o555);
    await trial.stops({
      0: [READY, STARTS],
      1: [TERMINATED, `${STOP}: ${unsaved}`],
      5: [`mail.worker: ${unsaved}`],
      10: [notStarted("restarting it"), `${RESTART}: ${unstarted}`],
      12: [notStarted("restarting it"), `mail.worker: ${unstarted}`],
      14: [notStarted(GIVEN_UP), `mail.worker: ${unstarted}`],
      15: [STARTS],
      16: [TERMINATED, `mail.worker: ${unsaved}`, "exit 0"],
    });
  },

  async whichServicesStart(dir) {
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
      "extensions/mail/worker.js": puppet(),
      "extensions/mail/portless.js": puppet(),
      "extensions/off/services.json": declared,
      [MASTER_CONFIG]: masterConfig({
        extensions: { off: { enabled: false }, mail: { enabled: true } },
        port_assignments: { extensions: {}, services: assigned },
      }),
      [STATE]: { services: { ...untouched, "off.worker": { pid: 7, status: "running", autostart: true } } },
    });
    const trial = new Trial(root, { flags: `${BRISK.flags} --port 5300` });
    await trial.at(5);
    const running = (name: string, port: number | null): object => ({
      [name]: { pid: trial.pidOf(name), port, status: "running", autostart: true },
    });
    trial.holds(STATE, {
      services: {
        ...untouched,
        ...running("mail.worker", 5302),
        ...running("mail.portless", null),
        "off.worker": { pid: null, status: "stopped", autostart: true },
      },
    });
    const services = { ...assigned, "mail.worker": 5302, "mail.idle": null };
    await trial.gets("GET /ports", { core: { supervisor: 5300 }, extensions: {}, services });
    await trial.isRefused(
      "POST /services/off.worker/restart",
      404,
      "no enabled extension declares the service off.worker",
    );
    await trial.stops({
      0: [listening(5300), "mail.worker starts on 5302", "mail.portless starts on no port"],
      4: ["mail.worker is asked for /health"],
      5: [TERMINATED, "mail.portless gets SIGTERM", "exit 0"],
    });
  },
};
