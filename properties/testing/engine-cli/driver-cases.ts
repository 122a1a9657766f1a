// The driver against a program that misbehaves. No case depends on how fast anything runs, so they serve on real and
// on simulated children alike.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CliDriver, ENGINE_CLI, type DriverError, type DriverOptions } from "powercut/systems/engine-cli";

interface Case {
  options?: DriverOptions;
  run(cli: CliDriver): Promise<unknown>;
  result: unknown;
  /** How the process ends, by the time that it is closed (default: with code 0). */
  ends?: number | NodeJS.Signals;
}

const PROGRAM = join(__dirname, "misbehaving-cli.js");
const BRIEFLY = { timeoutMs: 20 };
/** Longer than anything takes on a busy machine. */
const LONG_MS = 60_000;
/** For the cases in which closing has to wait it out. */
const GRACE_MS = 1000;
const POLL_MS = 20;
const MAX_POLLS = 1000;
const quiet = { stderr: "", stray: "" };

async function failure(code: string, request: Promise<unknown>): Promise<object> {
  const error = await request.then(
    (reply) => new Error(`expected ${code}, but got ${JSON.stringify(reply)}`),
    (thrown) => thrown,
  );
  if (error.code !== code || error.name !== "DriverError") throw error;
  const { message, sent, stderr, stray } = error as DriverError;
  return { message, sent, stderr, stray };
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  return true;
}

/** An orphan that has ended stays listed until something adopts it, which a container may never do. */
function isZombie(pid: number): boolean {
  try {
    return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

async function ends(pid: number): Promise<boolean> {
  for (let poll = 0; poll < MAX_POLLS; poll++) {
    if (!isRunning(pid) || isZombie(pid)) return true;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  return false;
}

async function refusal(call: () => unknown): Promise<string> {
  try {
    return `accepted ${await call()}`;
  } catch (error) {
    if (error instanceof TypeError || error instanceof RangeError) return String(error).replace(/ must .*/, "");
    throw error;
  }
}

const TABLE: Record<string, Case> = {
  "requests take turns": {
    run: async (cli) => (await Promise.all([0, null, "é"].map((value) => cli.send("echo", value)))).map((r) => r.body),
    result: [0, null, "é"],
  },
  "the folder and the environment are the caller's": {
    options: { cwd: "/", env: { GREETING: "hello" } },
    run: async (cli) => (await cli.request({ command: "where" })).body,
    result: ["/", "hello"],
  },
  "other output comes with the reply, once": {
    options: { isReply: (value) => !("log" in (value as object)) },
    async run(cli) {
      const noisy = await cli.send("print", { stderr: "é\n", stdout: 'banner\n\nnull\n{"log":1}\n{"n":1}\r\n' });
      const next = await cli.send("echo", {});
      // Nothing orders two pipes, so a pause can leave stderr to the next reply.
      return [noisy.body, noisy.stray, noisy.stderr + next.stderr, next.stray];
    },
    result: [{ n: 1 }, 'banner\n\nnull\n{"log":1}\n', "é\n", ""],
  },
  "a late reply answers no other request": {
    async run(cli) {
      await cli.send("arm");
      const held = await failure("TIMEOUT", cli.send("hold", {}, BRIEFLY));
      const behind = await failure("TIMEOUT", cli.send("echo", "never sent", BRIEFLY));
      const next = cli.send("echo", "mine");
      process.kill(cli.pid!, "SIGUSR2");
      return [held, behind, await next];
    },
    result: [
      { message: "no reply within 20 ms", sent: true, ...quiet },
      { message: "not sent, since an earlier request got no reply, within 20 ms", sent: false, ...quiet },
      { body: "mine", stderr: "", stray: '"late"\n' },
    ],
  },
  "a reply that is too long costs only itself": {
    options: { maxReplyBytes: 5 },
    run: async (cli) => [await failure("REPLY_TOO_LONG", cli.send("echo", 123456)), await cli.send("echo", 12345)],
    result: [
      { message: "the reply is longer than maxReplyBytes", sent: true, ...quiet },
      { body: 12345, ...quiet },
    ],
  },
  "a death is told from a dead session": {
    async run(cli) {
      const dying = failure("PROCESS_DIED", cli.send("print", { stderr: "\x07boom\n", stdout: '{"cut', code: 3 }));
      return Promise.all([dying, failure("SESSION_DEAD", cli.send("echo", 1))]);
    },
    result: [
      {
        message: 'the process exited with code 3 before it replied\nstderr: \\x07boom\nstdout: {"cut',
        sent: true,
        stderr: "\x07boom\n",
        stray: '{"cut\n',
      },
      { message: "the process exited with code 3: make a new driver", sent: false, ...quiet },
    ],
    ends: 3,
  },
  "last words need no newline": {
    run: (cli) => cli.send("print", { stdout: "7", code: 0 }),
    result: { body: 7, ...quiet },
  },
  "a grandchild that holds the pipes hides no death": {
    async run(cli) {
      const { stderr, sent } = (await failure("PROCESS_DIED", cli.send("dieWithChild"))) as DriverError;
      if (!/^\d+$/.test(stderr)) throw new Error(`no pid in ${JSON.stringify(stderr)}`);
      process.kill(Number(stderr), "SIGKILL");
      return sent;
    },
    result: true,
    ends: 1,
  },
  "a program that cannot start says why": {
    async run() {
      const missing = new CliDriver("/no/such/program");
      return [await failure("PROCESS_DIED", missing.send("echo")), missing.pid, (await missing.close()).code];
    },
    result: [
      {
        message: "the process could not be started (spawn /no/such/program ENOENT) before it replied",
        sent: false,
        ...quiet,
      },
      undefined,
      null,
    ],
  },
  "closing ends a program that outlives its input": {
    async run(cli) {
      await cli.send("linger", {});
      const ignored = failure("PROCESS_DIED", cli.send("ignore"));
      await new Promise(setImmediate);
      void cli.close();
      return Promise.all([ignored, failure("SESSION_DEAD", cli.send("echo"))]);
    },
    result: [
      { message: "the process was killed by SIGTERM before it replied", sent: true, ...quiet },
      { message: "the driver was closed: make a new driver", sent: false, ...quiet },
    ],
    ends: "SIGTERM",
  },
  "disposing ends a program that ignores SIGTERM": {
    async run(cli) {
      await cli.send("linger", { catchTerm: true });
      await cli[Symbol.asyncDispose]();
      return isRunning(cli.pid!);
    },
    result: false,
    ends: "SIGKILL",
  },
  "a driver that is never closed leaves no child behind": {
    async run(cli) {
      const { body: pid } = await cli.send<number>("forget", { module: dirname(ENGINE_CLI) });
      return (await cli.close()).code === 0 && ends(pid);
    },
    result: true,
  },
  "bad arguments are refused": {
    async run(cli) {
      const starts = [{ timeoutMs: 0 }, { graceMs: 2 ** 31 }, { maxReplyBytes: 1.5 }];
      return Promise.all([
        ...starts.map((options) => refusal(() => new CliDriver(process.execPath, [PROGRAM], options))),
        refusal(() => cli.send("echo", 1, { timeoutMs: NaN })),
        refusal(() => cli.sendLine("1\n2")),
        refusal(() => cli.request(undefined)),
        refusal(async () => (await cli.send("echo", 1, { timeoutMs: 2 ** 31 - 1 })).body),
      ]);
    },
    result: [
      ...["timeoutMs", "graceMs", "maxReplyBytes", "timeoutMs"].map((name) => `RangeError: ${name}`),
      ...["TypeError: a request", "TypeError: a request", "accepted 1"],
    ],
  },
};

async function check({ options, run, result, ends = 0 }: Case) {
  const graceMs = typeof ends === "string" ? GRACE_MS : LONG_MS;
  const cli = new CliDriver(process.execPath, [PROGRAM], { timeoutMs: 10 * LONG_MS, graceMs, ...options });
  assert.deepEqual(await run(cli).finally(() => cli.close()), result);
  const { code, signal } = await cli.close();
  assert.deepEqual({ ends: signal ?? code, leftBehind: isRunning(cli.pid!) }, { ends, leftBehind: false });
}

export const CASES = Object.fromEntries(Object.entries(TABLE).map(([name, each]) => [name, () => check(each)]));
