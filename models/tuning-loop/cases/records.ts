// `record`: how the tests' output is read, how they are ended, and what happens when they or git cannot run.
import assert from "node:assert";
import childProcess from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DIRECTIVE } from "./canned-planner";
import { A_DAY, after, failed, printed, replace, running, type Case, type Desk, type Printed } from "./desk";
import { ATTEMPT, LOG, PLANNED } from "./stored";

const TAGS = [DIRECTIVE.family, ...DIRECTIVE.modifiers];
const NO_CYCLES = "no cycles, incorrect (the tests printed no CYCLES: line)";
const EXCEPTION = "7 cycles, incorrect (the tests ended in an exception)";
const RECORD = ["--timeout", A_DAY, "--", "node"];
const ENDLESS = ["--", "node", "-e", "setTimeout(() => {}, 2 ** 31 - 1)"];

const attempt = (verdict: string): Printed => printed(`Attempt 1 [${TAGS.join(", ")}]: ${verdict}`);

/** All goes to standard output, since the order between two streams is not promised. */
function score(desk: Desk, output: string, status = 0): Promise<Printed> {
  return desk.run("record", ...RECORD, join(__dirname, "../score.js"), output, "", String(status));
}

function scoring(lines: string[], status: number, verdict: string): Case {
  return {
    files: PLANNED,
    run: (desk) => score(desk, lines.join("\r"), status),
    gives: after(lines, attempt(verdict)),
  };
}

const CYCLES: Case[] = [
  scoring(["CYCLES:1,234,567", "BICYCLES: 9"], 0, "1234567 cycles, correct"),
  scoring(["TypeError: caught", "CYCLES:   123,456 in all"], 0, "123456 cycles, correct"),
  scoring(["CYCLES: 7", "CYCLES: 12.5"], 0, NO_CYCLES),
  {
    files: PLANNED,
    run: async (desk) => {
      const { stdout, stderr } = await score(desk, `\n\nfirst\n${".".repeat(70_000)}CYCLES: 15`);
      return [stdout, stderr.map((line) => line.length)];
    },
    gives: [attempt("15 cycles, correct").stdout, [5, 65_536]],
  },
];

const VERDICTS: Case[] = [
  scoring(["AssertionError: no TypeError", "Errors: 0", "no ERROR: here", "CYCLES: 7"], 125, "7 cycles, correct"),
  scoring(["CYCLES: 7"], 126, "7 cycles, incorrect (the tests crashed, with status 126)"),
  scoring(["ValueError: bad address", "CYCLES: 7"], 1, EXCEPTION),
  scoring(["Incorrect output values", "CYCLES: 7"], 0, "7 cycles, incorrect (Incorrect output values)"),
  running(
    ["record", ...RECORD, "-e", "setTimeout(() => console.log('CYCLES: 7'), 50_000)"],
    PLANNED,
    after(["CYCLES: 7"], attempt("7 cycles, correct")),
  ),
];

const NEW_TESTS = Array.from({ length: 11 }, (_, index) => `tests/${index}.js`);
const TEN_CHANGES = NEW_TESTS.slice(0, 10).map((path) => `${path} was changed`);
const OLD_LINE = JSON.stringify({ ...ATTEMPT, plan: 0, note: "mine" });
const SURROUNDINGS = "console.log(process.cwd(), process.env.GREETING, process.env.OPENAI_API_KEY, 'CYCLES: 7')";

function newLine(valid: boolean, faults: string[]): string {
  const fields = { plan: 1, tags: TAGS, cycles: 7, correct: true, valid, faults, advice: DIRECTIVE.advice, at: "TIME" };
  return `${JSON.stringify(fields)}\n`;
}

const LOGGING: Case[] = [
  {
    files: { ...PLANNED, [LOG]: OLD_LINE },
    run: async (desk) => {
      desk.env.GREETING = "hello";
      return [await desk.run("record", ...RECORD, "-e", SURROUNDINGS), desk.read(LOG)];
    },
    gives: [
      after(["ROOT hello undefined CYCLES: 7"], attempt("7 cycles, correct")),
      `${OLD_LINE}\n${newLine(true, [])}`,
    ],
  },
  {
    files: { ...PLANNED, [LOG]: `${OLD_LINE}\n` },
    run: async (desk) => {
      process.env.NEW_TEST = NEW_TESTS.join(" ");
      return [await score(desk, "CYCLES: 7"), desk.read(LOG)];
    },
    gives: [
      { ...after(["CYCLES: 7"], attempt(`7 cycles, invalid (${TEN_CHANGES.join("; ")})`)), exitCode: 3 },
      `${OLD_LINE}\n${newLine(false, TEN_CHANGES)}`,
    ],
  },
  running(["record", ...ENDLESS], PLANNED, attempt("no cycles, incorrect (the tests took over 600 s)")),
];

const unfinished = (program: string, why: string): Printed =>
  failed(
    `ETESTS: The test command ${program} did not run to its end (${why}). ` +
      "Nothing is recorded: check the command, and run record again.",
  );

/** Whether it was still there. */
function endProcess(pid: number): boolean {
  try {
    return process.kill(pid, "SIGKILL");
  } catch {
    return false;
  }
}

/** The loop gets `signal` while the tests' worker runs. A daemon is out of its reach, but must not hold it up. */
function interrupting(signal: NodeJS.Signals, worker: "member" | "daemon"): Case {
  return {
    files: PLANNED,
    run: async (desk) => {
      let pid: number | undefined;
      desk.onProgress = (line) => {
        if (!/^\d+$/.test(line)) return;
        pid = Number(line);
        process.emit(signal, signal);
      };
      const result = await desk.run("record", ...RECORD, join(__dirname, "nested.js"), worker);
      await sleep(1000);
      const outlived = pid !== undefined && endProcess(pid) && worker === "member";
      return [{ ...result, stderr: result.stderr.slice(1) }, desk.read(LOG), outlived, process.listenerCount(signal)];
    },
    gives: [unfinished("node", "ended by SIGKILL"), null, false, 0],
  };
}

const SIGNALS: Case[] = [
  interrupting("SIGINT", "member"),
  interrupting("SIGTERM", "daemon"),
  interrupting("SIGHUP", "member"),
  {
    // As on Windows, which has no process groups.
    files: PLANNED,
    run: (desk) => {
      const restore = replace(process, { kill: () => assert.fail("there is no such group") });
      return desk.run("record", "--timeout", "1", ...ENDLESS).finally(restore);
    },
    gives: attempt("no cycles, incorrect (the tests took over 1 s)"),
  },
];

function gitSaying(complaint: string, [command, ...args]: string[], message: string): Case {
  return {
    files: command === "record" ? PLANNED : {},
    run: (desk) => ((process.env.GIT_COMPLAINT = complaint), desk.run(command!, ...args)),
    gives: failed(`EGIT: ${message}`),
  };
}

const CANNOT_RUN: Case[] = [
  running(["record", "--", "./gone"], PLANNED, unfinished("./gone", "spawn ./gone ENOENT")),
  gitSaying(
    "fatal: no commit\n",
    ["plan", "--offline"],
    "git rev-parse failed in ROOT (fatal: no commit). The project must be in a git repository that has a commit.",
  ),
  gitSaying(
    "fatal: bad object\n",
    ["record", "--", "node"],
    "git diff failed in ROOT (fatal: bad object). If the plan's commit is gone, run discard and plan again.",
  ),
  {
    // The stand-in for git is always there, so the loop is sent to a program that is not.
    run: (desk) => {
      const execFile = childProcess.execFile as (...args: unknown[]) => unknown;
      const restore = replace(childProcess, {
        execFile: (_git: string, ...rest: unknown[]) => execFile("./gone", ...rest),
      });
      return desk.run("plan", "--offline").finally(restore);
    },
    gives: failed("EGIT: git rev-parse failed in ROOT (spawn ./gone ENOENT). Install git."),
  },
];

export const RECORD_TOPICS = {
  cycles: CYCLES,
  verdicts: VERDICTS,
  logging: LOGGING,
  signals: SIGNALS,
  "programs that cannot run": CANNOT_RUN,
};
