// The command line: its help, its defaults and limits, and what it says to wrong usage.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { PLAN_LINE } from "./canned-planner";
import { A_DAY, failed, misused, printed, running, type Case, type Desk } from "./desk";
import { PLANNED } from "./stored";

const MAIN = join(__dirname, "../../../src/systems/tuning-loop/main.ts");
const COMMANDS = "Give one of the commands plan, record, status, discard.";
const NO_TESTS = "Give the test command after --, as in: record -- node tests/score.js";
const BAD_URL = "The base URL must start with http:// or https://, and hold no user, password, query or fragment.";
const OPTIONS = "--root --json --offline --base-url --model --context --poll --deadline --timeout".split(" ");
const EMPTY_STATUS = ["Best: no cycles. Blocked: none.", "No plan is open."];

const refusing = (args: string[], message: string): Case => running(args, {}, misused(message));

const notSeconds = (name: string, value: string): string =>
  `--${name} takes seconds, above 0 and up to 86400, but got "${value}".`;

function withKey(key: string | undefined, message: string): Case {
  return { run: (desk) => ((desk.env.OPENAI_API_KEY = key), desk.run("plan")), gives: misused(message) };
}

/** Node words these, so only the culprit's name is demanded. */
function naming(command: string, culprit: string): Case {
  return {
    run: async (desk) => {
      const { exitCode, stderr } = await desk.run(command, culprit);
      return [exitCode, stderr[0]?.includes(`'${culprit}`)];
    },
    gives: [2, true],
  };
}

function program(desk: Desk, ...args: string[]): unknown[] {
  const { status, stdout, stderr } = spawnSync("node", [MAIN, ...args], { cwd: desk.root, encoding: "utf8" });
  desk.childFailed ||= status === null;
  return [status, stdout, stderr.replace(/ENOTDIR.*?\. Mend/, "ENOTDIR. Mend")];
}

const WRONG_USAGE: Case[] = [
  { run: (desk) => desk.runExactly([]), gives: misused(COMMANDS) },
  refusing(["toString"], COMMANDS),
  naming("status", "--offline"),
  naming("discard", "all"),
  refusing(["record"], NO_TESTS),
  refusing(["record", "--timeout", "0", "--", "node", "--json", "--help"], notSeconds("timeout", "0")),
  refusing(["plan", "--poll", "soon"], notSeconds("poll", "soon")),
  refusing(["plan", "--deadline", "86401"], notSeconds("deadline", "86401")),
  ...["127.0.0.1", "ws://127.0.0.1:8080", "http://me@127.0.0.1:8080", "http://127.0.0.1:8080/#top"].map((url) =>
    refusing(["plan", "--base-url", url], BAD_URL),
  ),
  ...["gone.js", "."].map((path) =>
    refusing(
      ["plan", "--context", path],
      `--context ${join("ROOT", path)} is not a file. Give its path from the project's root.`,
    ),
  ),
  withKey(undefined, "Set OPENAI_API_KEY, or plan with --offline."),
  withKey("two words", "OPENAI_API_KEY holds a character that no key has. Copy it again."),
  ...["status", "discard"].flatMap((command) =>
    ["gone", "file"].map((name): Case => ({
      files: { file: "" },
      run: async (desk) => [await desk.runExactly([command, "--root", desk.path(name)]), desk.list(".")],
      gives: [misused(`ROOT/${name} is not a folder. Give the kernel's project as --root.`), ["file"]],
    })),
  ),
  running(
    ["record", "--json"],
    {},
    { ...printed(JSON.stringify({ error: "EUSAGE", message: NO_TESTS })), exitCode: 2 },
  ),
];

const MIB_OF_CONTEXT = Array.from({ length: 16 }, () => ["--context", "part.js"]).flat();

const RIGHT_USAGE: Case[] = [
  {
    run: async (desk) => {
      const { exitCode, stdout, stderr } = await desk.run("plan", "--help");
      const missing = OPTIONS.filter((option) => !stdout.join().includes(option));
      return [exitCode, stdout[0], stderr, missing];
    },
    gives: [0, "Usage: tuning-loop COMMAND [--root FOLDER] [--json]", [], []],
  },
  {
    files: { ...PLANNED, "part.js": "x".repeat(2 ** 16), "byte.js": "x" },
    run: async (desk) => [
      await desk.run("plan", "--poll", A_DAY, ...MIB_OF_CONTEXT),
      await desk.run("plan", ...MIB_OF_CONTEXT, "--context", "byte.js"),
    ],
    gives: [printed(PLAN_LINE), misused("With byte.js, the context is over 1 MiB. Give fewer or smaller files.")],
  },
  running(["record", "--", "node"], {}, failed("ENOPLAN: No plan awaits an attempt. Run plan first.")),
  running(["discard"], PLANNED, printed("No plan or job is left.")),
  { run: (desk) => [program(desk, "status"), desk.list(".")], gives: [[0, `${EMPTY_STATUS.join("\n")}\n`, ""], []] },
  {
    run: (desk) => program(desk, "tune"),
    gives: [2, "", `${misused(COMMANDS).stderr[0]}\n`],
  },
  {
    files: { experiments: "a file" },
    run: (desk) => program(desk, "discard"),
    gives: [1, "", "tuning-loop: ENOTDIR. Mend that and run the command again: it is safe to repeat.\n"],
  },
];

export const USAGE_TOPICS = { "wrong usage": WRONG_USAGE, "right usage": RIGHT_USAGE };
