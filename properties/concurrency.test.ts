// Races and time, through the built engine.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Plan, Step, Switch } from "../src/types/plan";
import type { SyscallName } from "../src/types/syscall";
import { cli, fuzz, project } from "./testing/cli";

const FIXTURES = path.join(__dirname, "fixtures/concurrency");

describe("two synchronous processes that each check, lock, read, write and unlock", () => {
  const CALLS: SyscallName[] = ["access", "open", "read", "write", "unlink"];
  const SEARCH_RUNS = 20_000;

  type Call = { process: number; index: number };

  /** Every way to go on after `calls`, worked out without the engine. A process that finds the lock gives up. */
  function continuations(calls: Call[], next: number[], locked: boolean): Call[][] {
    const able = [0, 1].filter((process) => next[process]! < CALLS.length);
    if (able.length === 0) return [calls];
    return able.flatMap((process) => {
      const index = next[process]!;
      const after = CALLS[index] === "access" && locked ? CALLS.length : index + 1;
      const nowLocked = CALLS[index] === "open" || (locked && CALLS[index] !== "unlink");
      return continuations([...calls, { process, index }], next.with(process, after), nowLocked);
    });
  }

  const orders = continuations([], [0, 0], false);
  const nameOf = (calls: Call[]) => calls.map(({ process, index }) => `${process}:${CALLS[index]}`).join(" ");

  function counterAfter(calls: Call[]) {
    const read = [0, 0];
    let counter = 0;
    for (const { process, index } of calls) {
      if (CALLS[index] === "read") read[process] = counter;
      if (CALLS[index] === "write") counter = read[process]! + 1;
    }
    return counter;
  }

  /** A process is held before each call that the other must get ahead of. Its first open is that of the counter. */
  function planOf(calls: Call[]): Plan {
    const workload = (process: number): Step => ({
      op: "workload",
      process,
      switches: calls
        .filter((call, at) => call.process === process && call.index > 0 && calls[at - 1]?.process !== process)
        .map(({ index }): Switch => ({ hold: "process", at: { syscall: CALLS[index]!, nth: index === 1 ? 2 : 1 } })),
    });
    const first = calls[0]!.process;
    return { seed: 1, fs: "posix", steps: [workload(first), workload(1 - first)] };
  }

  const drive = (request: object) =>
    JSON.parse(
      execFileSync(process.execPath, [path.join(FIXTURES, "orders.cjs")], {
        input: JSON.stringify(request),
        encoding: "utf8",
      }),
    );

  test("each order of their calls is a plan, and leaves the counter that it should", () => {
    // 2 one after the other, 6 in which one gives up, and 2 * C(8, 4) in which both check before either locks.
    expect(orders).toHaveLength(148);
    expect(drive({ plans: orders.map(planOf) })).toEqual(
      orders.map((calls) => ({ order: nameOf(calls), counter: counterAfter(calls) })),
    );
  });

  test(`the search reaches every order, and no other, within ${SEARCH_RUNS} runs`, () => {
    const reached = drive({ seed: 1, runs: SEARCH_RUNS, wanted: orders.length });
    expect(Object.keys(reached).sort()).toEqual(orders.map(nameOf).sort());
  });
});

/** A project whose spec files are the named ones of specs.cjs. */
function projectOf(...names: string[]) {
  const specs = names.map((name, index) => [
    `${index}.model.cjs`,
    `module.exports = require("./specs.cjs")["${name}"]("${name}");`,
  ]);
  return project({
    "specs.cjs": fs.readFileSync(path.join(FIXTURES, "specs.cjs"), "utf8"),
    ...Object.fromEntries(specs),
  });
}

/** Fuzzes some specs in one campaign, when the first of their tests asks. */
function campaign(runs: number, names: string[]) {
  let made: { cwd: string; tests: any[] } | undefined;
  return (name: string) => {
    if (!made) {
      const cwd = projectOf(...names);
      const { report, stderr } = fuzz(".", ["--runs", String(runs), "--corpus", "corpus"], { cwd });
      if (!report) throw new Error(stderr);
      made = { cwd, tests: report.tests };
    }
    return { cwd: made.cwd, ...made.tests.find(({ test }) => test === name) };
  };
}

describe("correct code is not accused", () => {
  const CORRECT = [
    ["awaited writes land in order"],
    ["one client"],
    ["three queued clients"],
    ["spin lock"],
    ["lock that spins on the clock"],
    ["lock that sleeps in Atomics.wait"],
    ["performance.now never goes back", "clock"],
    ["hrtime never goes back", "clock"],
    ["file times follow the wall clock", "clock"],
    ["thirty minutes"],
    ["kill tells the living from the dead"],
    ["lease of thirty minutes", "kill"],
  ].map(([name, ...families]) => ({ name: name!, families }));
  const RUNS = 30;
  const resultOf = campaign(
    RUNS,
    CORRECT.map(({ name }) => name),
  );

  test.each(CORRECT)("$name", ({ name, families }) => {
    const result = resultOf(name);
    expect(result).toMatchObject({ status: "pass", runs: RUNS });
    for (const family of families) expect(result.faults_fired[family]).toBeGreaterThan(0);
  });
});

describe("a wrong assumption is found, and shrunk to what refutes it", () => {
  const WRONG: [name: string, kind: string, disturbances: unknown[]][] = [
    ["concurrent writes land in order", "check-failed", [expect.stringMatching(/^hold (call|result)$/)]],
    ["concurrent results arrive in order", "check-failed", [expect.stringMatching(/^hold (call|result)$/)]],
    ["two clients", "wrong-result", []],
    ["no lock", "wrong-result", ["hold process"]],
    // Both must be stopped: one between its check and its lock, the other between its read and its write.
    ["checked lock", "wrong-result", ["hold process", "hold process"]],
    ["Date.now never goes back", "wrong-result", ["jump"]],
    ["a call is quick", "wrong-result", ["pause"]],
    ["a dead pid stays dead", "wrong-result", ["reused pid"]],
    ["lease of three hours", "hang", ["kill"]],
    ["lease without end", "hang", ["kill"]],
  ];
  const resultOf = campaign(
    200,
    WRONG.map(([name]) => name),
  );

  function replay(name: string, ...flags: string[]) {
    const { cwd, failures } = resultOf(name);
    return cli(["replay", failures[0].replay, ...flags], { cwd });
  }

  test.each(WRONG)("%s: %s", (name, kind, disturbances) => {
    const { cwd, status, failures } = resultOf(name);
    expect({ status, failures }).toMatchObject({ status: "fail", failures: [{ kind }] });
    const { steps } = JSON.parse(fs.readFileSync(path.resolve(cwd, failures[0].replay), "utf8"));
    const left = steps.flatMap((step: any) => [
      ...(step.op === "jump" ? ["jump"] : []),
      ...(step.reusePid ? ["reused pid"] : []),
      ...(step.faults ?? []).map((fault: any) => fault.kind),
      ...(step.switches ?? []).map((made: any) => `hold ${made.hold}`),
    ]);
    expect(left).toEqual(disturbances);
  });

  test("a race of two commands replays to the same failure", () => {
    const { kind, expected, actual } = resultOf("checked lock").failures[0];
    const { status, stdout } = replay("checked lock", "--json");
    expect(status).toBe(1);
    expect(JSON.parse(stdout).tests[0].failures).toMatchObject([{ kind, expected, actual, steps: 2 }]);
  });

  test("its story has a column for each process, and changes column at the marked switch", () => {
    const rows = replay("checked lock")
      .stdout.split("\n")
      .map((line) => line.split("|").map((cell) => cell.trim()))
      .filter((cells) => cells.length === 3);
    expect(rows.shift()).toEqual(["process 0", "process 1", ""]);
    expect(rows.filter(([left, right]) => left && right)).toEqual([]);
    const columnOf = (row: number) => rows[row]!.findIndex(Boolean);
    const switches = rows.flatMap((cells, row) => (cells.join().includes("SWITCH") ? [row] : []));
    expect(switches.map(columnOf).sort()).toEqual([0, 1]);
    for (const row of switches) {
      expect(columnOf(row + 1)).toBe(1 - columnOf(row));
      expect(rows[row]![2]).toMatch(/specs\.cjs:\d+/);
    }
    expect(rows[switches[0]!]!.join()).toMatch(/SWITCH +before open lock/);
  });

  test("an open that is refused for ever is told with the time that it was given", () => {
    expect(resultOf("lease of three hours").failures[0].actual).toMatch(/ELOCKED.* after 2 h of simulated time/);
  });
});

test.each([
  ["no processes", /processes is 0[^]*Make it a whole number from 1/],
  ["no clients", /clients is 0[^]*Make it a whole number from 1/],
  ["prefix among survivors", /"prefix" with 2 processes[^]*Use "durable" or "opens" for kill, or set processes to 1/],
  ["two processes and no check", /2 processes and no check[^]*Add check/],
])("a spec with %s exits 2 with the remedy", (name, message) => {
  expect(cli(["fuzz", ".", "--workers", "1"], { cwd: projectOf(name) })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test("a history too large to judge ends the campaign early, as inconclusive, and says what to lower", () => {
  const { status, stdout, test: result } = fuzz(".", ["--runs", "100000"], { cwd: projectOf("too many orders") });
  expect([status, result.status]).toEqual([3, "inconclusive"]);
  expect(result.runs).toBeLessThan(100);
  expect(stdout).toContain("Lower processes or clients");
});
