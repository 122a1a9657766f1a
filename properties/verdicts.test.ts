import { adding, campaign, model, scenario } from "./testing/specs";

describe("code without an end", () => {
  const ENDLESS = {
    "an empty loop": ["for (;;) {}", "work"],
    "a loop that catches everything": ["for (;;) try { for (;;) {} } catch {} finally { continue; }", "work"],
    "a loop of awaits": ["for (;;) await null;", "work"],
    "a loop of ticks": ["await new Promise(function again() { process.nextTick(again); });", "work"],
    "a loop of immediates": ["for (;;) await new Promise(setImmediate);", "tasks"],
    "a loop of system calls": ["for (;;) fs.existsSync(file);", "calls"],
    "a writer": ['for (;;) fs.appendFileSync(file + ".log", Buffer.alloc(4096));', "bytesWritten"],
  };
  const limits = "limits: { work: 2e6, tasks: 5000, calls: 5000, bytesWritten: 1e6 }";
  const running = (body: string) => adding(`run: async (file) => { ${body} }`);
  const verdict = campaign<string>(
    Object.fromEntries(Object.entries(ENDLESS).map(([name, [body]]) => [name, model(`${running(body!)}, ${limits}`)])),
    ["--runs", "20"],
  );
  // Each run uses up a whole default limit, so these are not shrunk.
  const byDefault = campaign<string>(
    {
      "default work": model(running("for (;;) {}")),
      "default bytes": model(running('for (;;) fs.appendFileSync(file + ".log", Buffer.alloc(1 << 20));')),
      promise: model(running("await new Promise(() => {});")),
      polling: model(running("for (;;) await new Promise((wake) => setTimeout(wake, 60_000));")),
      refused: model(
        'open: () => { throw Object.assign(new Error("held"), { code: "ELOCKED" }); }, refusals: ["ELOCKED"]',
      ),
    },
    ["--runs", "20"],
    { shrink: false },
  );

  test.each(Object.entries(ENDLESS))("%s is a hang that names its limit", (name, [, limit]) => {
    const [failure] = verdict(name).failures;
    expect(failure).toMatchObject({ kind: "hang", steps: 1, faults: [] });
    expect(failure.story).toContain(`raise limits.${limit}`);
  });

  test.each([
    ["default work", "more than 400,000,000 units of work"],
    ["default bytes", "more than 134,217,728 bytes written"],
    ["promise", "nothing is left to settle"],
    ["polling", "still waiting after 2"],
    ["refused", "ELOCKED"],
  ])("a hang needs no setting: %s", (name, actual) => {
    expect(byDefault(name).failures).toMatchObject([{ kind: "hang", actual: expect.stringContaining(actual) }]);
  });

  test("--keep-going does not use up a limit in every run", () => {
    const only = campaign({ loop: model(`${running("for (;;) {}")}, ${limits}`) }, ["--runs", "500", "--keep-going"]);
    expect(only("loop").failures).toMatchObject([{ kind: "hang" }]);
    expect(only("loop").runs).toBeLessThan(50);
    expect(only("loop").notes).toEqual([expect.stringContaining("left out")]);
  });
});

describe("long work that ends", () => {
  const working = (body: string) =>
    scenario(`survives: {}, workload: async ({ dir, ack }) => { ${body}; write(dir + "/count", 1); ack(); }`);
  const FINITE = {
    "a hundred million turns": working("let sum = 0; for (let i = 0; i < 1e8; i++) sum ^= i"),
    "a hundred thousand awaits": working("for (let i = 0; i < 1e5; i++) await null"),
    "twenty thousand system calls": working("for (let i = 0; i < 2e4; i++) fs.existsSync(dir)"),
    "a write of 16 MiB": working('fs.writeFileSync(dir + "/big", Buffer.alloc(16 << 20))'),
    "a sleep of an hour": working("await new Promise((wake) => setTimeout(wake, 3_600_000))"),
    "a busy wait of a second": working("for (const end = Date.now() + 1000; Date.now() < end; );"),
  };
  const verdict = campaign<string>(FINITE, ["--runs", "1"]);

  test.each(Object.keys(FINITE))("%s is not accused", (name) => {
    expect(verdict(name)).toMatchObject({ status: "pass", runs: 1 });
  });
});

describe("a campaign that has not really looked", () => {
  const second = (command: string) => `commands: (command) => ({ add: command(add), other: command({ ${command} }) })`;
  const VACUOUS: Record<string, [string, RegExp]> = {
    "a family that never fired": [
      model(`survives: { corruption: { rollback: 0 } }, ${adding("run: (file) => void read(file), model: () => {}")}`),
      /corruption faults were asked for, and none ever struck/,
    ],
    "code that never reaches the disk": [
      model(`${adding("run: () => 1, model: () => 1")}, observe: undefined`),
      /kill faults were asked for, and none ever struck at a system call/,
    ],
    "a command that was always skipped": [model(second("...add, when: () => false")), /"other" was always skipped/],
    "a command that was always refused": [
      model(`${second("...add, run: () => { throw new RangeError(); }")}, refusals: ["RangeError"]`),
      /"other" was always refused/,
    ],
    "a command that was always cut short": [
      model(second("...add, run: () => process.exit(0)")),
      /"other" was always cut short/,
    ],
    "faults with nothing compared": [model("observe: undefined"), /nothing was ever compared/],
    "a scenario whose views are all equal": [scenario("recover: () => 0"), /recover gave the same view/],
    "more states than can be tracked": [
      model(
        `${adding("model: (state, _, { choose }) => void (state.count = state.count * 200 + choose([...Array(200).keys()]))")},
        observe: { run: read, accept: () => true }`,
      ),
      /more than the engine can track/,
    ],
    "a run that does not repeat itself": [
      model(
        adding(`run: async (file) => {
          const { generateKeyPairSync } = await import("node:crypto");
          fs.writeFileSync(file + ".key", generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "der" }));
          add.run(file);
        }`),
      ),
      /the same plan gave two different runs/,
    ],
  };
  const sources = Object.fromEntries(Object.entries(VACUOUS).map(([name, [source]]) => [name, source]));
  const verdict = campaign<string>({ ...sources, model: model(), scenario: scenario() }, ["--runs", "40"]);

  test.each(Object.entries(VACUOUS))("%s is inconclusive, with a remedy", (name, [, problem]) => {
    expect(verdict(name)).toMatchObject({
      status: "inconclusive",
      failures: [],
      inconclusive: [{ problem: expect.stringMatching(problem), remedy: expect.stringMatching(/^[A-Z].+\.$/) }],
    });
  });

  test("the specs that they were made from pass", () => {
    expect(verdict("model")).toMatchObject({ status: "pass", inconclusive: [] });
    expect(verdict("scenario")).toMatchObject({ status: "pass", exhaustive: true });
  });
});

describe("a killed process", () => {
  // A dead process can reach neither the disk nor the console. So it would leave its mark where it needs no help from the
  // engine: on a prototype that all processes share, where the next `observe` finds it.
  let marks = 0;
  const witness = (body: string, mark = `mark${marks++}`) =>
    model(
      `${adding(`run: async (file) => {
        const [count, shared, tmp] = [String(read(file) + 1), TextDecoder.prototype, file + ".tmp"];
        let done = false;
        const witness = () => void (shared.${mark} ||= !done);
        ${body};
        done = true;
        fs.renameSync(tmp, file);
      }`)},
      observe: { run: (file) => (TextDecoder.prototype.${mark} ? "marked" : read(file)), model: (state) => state.count }`,
    );
  const [sync, async] = ["fs.writeFileSync(tmp, count)", "await fs.promises.writeFile(tmp, count)"];
  const WITNESSES = {
    "a catch": witness(`try { ${sync}; } catch { witness(); }`),
    "a finally": witness(`try { ${sync}; done = true; } finally { witness(); }`),
    "a retry loop": witness(`for (;;) try { ${sync}; break; } catch { witness(); }`),
    "the catch of an await": witness(`try { ${async}; } catch { witness(); }`),
    "the finally of an await": witness(`try { ${async}; done = true; } finally { witness(); }`),
    "a rejection handler": witness(`await (async () => { ${sync}; })().catch(witness)`),
    "a timer": witness(`setTimeout(witness, 1); setImmediate(witness); ${sync}`),
    "a tick": witness(`process.nextTick(witness); queueMicrotask(witness); Promise.resolve().then(witness); ${sync}`),
    "an exit handler": witness(
      `for (const e of ["exit", "beforeExit", "uncaughtException"]) process.once(e, witness); ${sync}`,
    ),
  };
  const verdict = campaign<string>({ ...WITNESSES, alive: witness(`witness(); ${sync}`) }, ["--runs", "25"]);

  test.each(Object.keys(WITNESSES))("does not run %s", (name) => {
    expect(verdict(name)).toMatchObject({ status: "pass" });
    expect(verdict(name).faults_fired.kill).toBeGreaterThan(20);
  });

  test("a line that does run is seen", () => {
    expect(verdict("alive").failures).toMatchObject([{ actual: "'marked'" }]);
  });
});

describe("each kind of failure is named, and shrunk to its minimum", () => {
  const KINDS: Record<string, [string, object]> = {
    "lost-write": [
      model(
        'survives: { powerLoss: "durable" }, ' +
          adding("run: (file) => fs.writeFileSync(file, String(read(file) + 1))"),
      ),
      { steps: 1, faults: ["powerLoss"] },
    ],
    "wrong-state": [
      model(adding("run: (file) => write(file, read(file) === 11 ? -1 : read(file) + 1)")),
      { steps: 12, faults: [], expected: "12", actual: "-1" },
    ],
    "wrong-result": [
      model(
        adding("run: (file) => (add.run(file), read(file) === 3 ? -1 : read(file)), model: (state) => ++state.count"),
      ),
      { steps: 3, expected: "3", actual: "-1" },
    ],
    "unexpected-throw": [
      model(
        adding(
          "args: { size: fc.nat(), text: fc.string() }, run: (file, args) => { if (args.size >= 1234) throw new RangeError(JSON.stringify(args)); add.run(file); }",
        ),
      ),
      { steps: 1, faults: [], actual: 'RangeError: {"size":1234,"text":""}' },
    ],
    "unhandled-error": [
      model(adding('run: (file) => { add.run(file); Promise.reject(new Error("stray")); }')),
      { steps: 1, actual: "Error: stray" },
    ],
    "unexpected-exit": [model(adding("run: () => process.exit(3)")), { steps: 1, faults: [], actual: "exit status 3" }],
    blocked: [
      scenario(
        'workload: ({ dir, ack }) => (fs.mkdirSync(dir + "/lock"), write(dir + "/count", 1), fs.rmdirSync(dir + "/lock"), ack())',
      ),
      { steps: 1, faults: ["kill"] },
    ],
    invariant: [model("processes: 2, invariant: ({ processes }) => assert.ok(processes.length < 2)"), { steps: 0 }],
    "check-failed": [scenario("check: (view) => assert.equal(view, 2)"), { steps: 1, faults: ["kill"] }],
  };
  const verdict = campaign<string>(
    Object.fromEntries(Object.entries(KINDS).map(([kind, [source]]) => [kind, source])),
    ["--runs", "300"],
  );

  test.each(Object.entries(KINDS))("%s", (kind, [, smallest]) => {
    expect(verdict(kind).failures).toMatchObject([{ kind, ...smallest }]);
  });
});
