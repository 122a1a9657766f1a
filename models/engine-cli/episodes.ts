// The driver against a program that misbehaves. Each episode gives a transcript, and none depends on how fast
// anything runs, so they serve on real and simulated children alike. An error that an episode does not expect is
// thrown, which the engine excuses only if it has killed a process.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type * as Api from "../../src/systems/engine-cli";

interface Episode {
  options?: Api.DriverOptions;
  play(cli: Api.CliDriver, api: typeof Api): Promise<unknown>;
  transcript: unknown;
  /** How the process ends, by the time that it is closed (default: with code 0). */
  ends?: number | NodeJS.Signals;
}

const UNRULY = join(__dirname, "unruly-cli.js");
const BRIEFLY = { timeoutMs: 20 };
/** Longer than all the pauses of a run, and than anything takes on a busy machine. */
export const PATIENCE_MS = 60_000;
const POLL_MS = 20;
const MAX_POLLS = 1000;
const quiet = { stderr: "", stray: "" };

async function failure(code: string, request: Promise<unknown>): Promise<object> {
  const error = await request.then(
    (reply) => new Error(`expected ${code}, but got ${JSON.stringify(reply)}`),
    (thrown) => thrown,
  );
  if (error.code !== code || error.name !== "DriverError" || error.exit?.signal === "SIGKILL") throw error;
  const { message, sent, stderr, stray } = error as Api.DriverError;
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

export const EPISODES: Record<string, Episode> = {
  "requests take turns": {
    play: async (cli) => (await Promise.all([0, null, "é"].map((value) => cli.send("echo", value)))).map((r) => r.body),
    transcript: [0, null, "é"],
  },
  "the folder and the environment are the caller's": {
    options: { cwd: "/", env: { GREETING: "hello" } },
    play: async (cli) => (await cli.request({ command: "where" })).body,
    transcript: ["/", "hello"],
  },
  "other output comes with the reply, once": {
    options: { isReply: (value) => !("log" in (value as object)) },
    async play(cli) {
      const noisy = await cli.send("print", { stderr: "é\n", stdout: 'banner\n\nnull\n{"log":1}\n{"n":1}\r\n' });
      const next = await cli.send("echo", {});
      // Nothing orders two pipes, so a pause can leave stderr to the next reply.
      return [noisy.body, noisy.stray, noisy.stderr + next.stderr, next.stray];
    },
    transcript: [{ n: 1 }, 'banner\n\nnull\n{"log":1}\n', "é\n", ""],
  },
  "a late reply answers no other request": {
    async play(cli) {
      await cli.send("arm");
      const held = await failure("TIMEOUT", cli.send("hold", {}, BRIEFLY));
      const behind = await failure("TIMEOUT", cli.send("echo", "never sent", BRIEFLY));
      const next = cli.send("echo", "mine");
      process.kill(cli.pid!, "SIGUSR2");
      return [held, behind, await next];
    },
    transcript: [
      { message: "no reply within 20 ms", sent: true, ...quiet },
      { message: "not sent, since an earlier request got no reply, within 20 ms", sent: false, ...quiet },
      { body: "mine", stderr: "", stray: '"late"\n' },
    ],
  },
  "a reply that is too long costs only itself": {
    options: { maxReplyBytes: 5 },
    play: async (cli) => [await failure("REPLY_TOO_LONG", cli.send("echo", 123456)), await cli.send("echo", 12345)],
    transcript: [
      { message: "the reply is longer than maxReplyBytes", sent: true, ...quiet },
      { body: 12345, ...quiet },
    ],
  },
  "a death is told from a dead session": {
    async play(cli) {
      const dying = failure("PROCESS_DIED", cli.send("print", { stderr: "\x07boom\n", stdout: '{"cut', code: 3 }));
      return Promise.all([dying, failure("SESSION_DEAD", cli.send("echo", 1))]);
    },
    transcript: [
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
    play: (cli) => cli.send("print", { stdout: "7", code: 0 }),
    transcript: { body: 7, ...quiet },
  },
  "a grandchild that holds the pipes hides no death": {
    async play(cli) {
      const { stderr, sent } = (await failure("PROCESS_DIED", cli.send("bequeath"))) as Api.DriverError;
      if (!/^\d+$/.test(stderr)) throw new Error(`no pid in ${JSON.stringify(stderr)}`);
      process.kill(Number(stderr), "SIGKILL");
      return sent;
    },
    transcript: true,
    ends: 1,
  },
  "a program that cannot start says why": {
    async play(_cli, { CliDriver }) {
      const missing = new CliDriver("/no/such/program");
      return [await failure("PROCESS_DIED", missing.send("echo")), missing.pid, (await missing.close()).code];
    },
    transcript: [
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
    async play(cli) {
      await cli.send("linger", {});
      const ignored = failure("PROCESS_DIED", cli.send("ignore"));
      await new Promise(setImmediate);
      void cli.close();
      return Promise.all([ignored, failure("SESSION_DEAD", cli.send("echo"))]);
    },
    transcript: [
      { message: "the process was killed by SIGTERM before it replied", sent: true, ...quiet },
      { message: "the driver was closed: make a new driver", sent: false, ...quiet },
    ],
    ends: "SIGTERM",
  },
  "disposing ends a program that ignores SIGTERM": {
    async play(cli) {
      await cli.send("linger", { catchTerm: true });
      await cli[Symbol.asyncDispose]();
      return isRunning(cli.pid!);
    },
    transcript: false,
    ends: "SIGKILL",
  },
  "a driver that is never closed leaves no child behind": {
    async play(cli, { ENGINE_CLI }) {
      const { body: pid } = await cli.send<number>("forget", { module: dirname(ENGINE_CLI) });
      return (await cli.close()).code === 0 && ends(pid);
    },
    transcript: true,
  },
  "bad arguments are refused": {
    async play(cli, { CliDriver }) {
      const starts = [{ timeoutMs: 0 }, { graceMs: 2 ** 31 }, { maxReplyBytes: 1.5 }];
      return Promise.all([
        ...starts.map((options) => refusal(() => new CliDriver(process.execPath, [UNRULY], options))),
        refusal(() => cli.send("echo", 1, { timeoutMs: NaN })),
        refusal(() => cli.sendLine("1\n2")),
        refusal(() => cli.request(undefined)),
        refusal(async () => (await cli.send("echo", 1, { timeoutMs: 2 ** 31 - 1 })).body),
      ]);
    },
    transcript: [
      ...["timeoutMs", "graceMs", "maxReplyBytes", "timeoutMs"].map((name) => `RangeError: ${name}`),
      ...["TypeError: a request", "TypeError: a request", "accepted 1"],
    ],
  },
};

/** `graceMs` is for the episodes in which closing has to wait it out. */
export async function play(api: typeof Api, name: string, graceMs: number): Promise<object> {
  const { options, play, ends = 0 } = EPISODES[name]!;
  const patience = typeof ends === "string" ? { graceMs } : { graceMs: PATIENCE_MS };
  const cli = new api.CliDriver(process.execPath, [UNRULY], { timeoutMs: 10 * PATIENCE_MS, ...patience, ...options });
  const transcript = await play(cli, api).finally(() => cli.close());
  const { code, signal } = await cli.close();
  if (signal === "SIGKILL" && ends !== signal) throw new Error("the program was killed");
  return { transcript, ends: signal ?? code, leftBehind: isRunning(cli.pid!) };
}

export function expectedPlay(name: string): object {
  const { transcript, ends = 0 } = EPISODES[name]!;
  return { transcript, ends, leftBehind: false };
}
