/** Code that is endless, or that throws something awkward, still gets an ordinary verdict. */
import { fuzz, project } from "./testing/cli";
import { adding, campaign, model, scenario } from "./testing/specs";

const IMPORTS = ["crypto", "util", "v8", "zlib"].map((name) => `import ${name} from "node:${name}";\n`).join("");
const doing = (body: string, more = "") =>
  IMPORTS + model(`${adding(`async run(file) { ${body}; add.run(file); }`)}, survives: {}, ${more}`);
const mapValues = (table: Record<string, string>, change: (value: string) => string) =>
  Object.fromEntries(Object.entries(table).map(([name, value]) => [name, change(value)]));

describe("the work of builtins", () => {
  const DATA = "const data = Array.from({ length: 100 }, (_, id) => ({ id, name: 'x'.repeat(50) }))";
  const CALLS = {
    "console.log": "console.log(data)",
    "console.table": "console.table(data)",
    "util.inspect": "util.inspect(data)",
    "util.format": "util.format('%j', data)",
    "stdout.write": "process.stdout.write('x'.repeat(10000))",
    "JSON.stringify": "JSON.stringify(data)",
    "JSON.parse": "JSON.parse(' '.repeat(10000) + 1)",
    structuredClone: "structuredClone(data)",
    "v8.serialize": "v8.serialize(data)",
    "zlib.gzipSync": "zlib.gzipSync('x'.repeat(10000))",
    "a hash": "crypto.createHash('sha1').update('x'.repeat(10000)).digest()",
    "a call between timers": "{ JSON.stringify(data); await new Promise((done) => setTimeout(done, 1)); }",
  };
  // The guards alone would let these loops end: 1,000 turns take a fiftieth of the limit.
  const looping = (turns: number) => (call: string) =>
    doing(`${DATA}; for (let turn = 0; turn < ${turns}; turn++) ${call}`, "limits: { work: 1e6 }");
  const long = campaign(mapValues(CALLS, looping(1000)), ["--runs", "2"]);
  const short = campaign(mapValues(CALLS, looping(3)), ["--runs", "2"]);

  test.each(Object.keys(CALLS))("%s counts against limits.work, by its size", (name) => {
    expect(long(name).failures).toMatchObject([{ kind: "hang", steps: 1 }]);
    expect(short(name).status).toBe("pass");
  });

  test("a program that prints 100,000 objects passes under the default limit", () => {
    const chatty = scenario(`survives: {}, check() {},
      workload: () => { for (let line = 0; line < 1e5; line++) console.log({ line, level: "debug" }); }`);
    expect(fuzz(".", ["--runs", "1"], { cwd: project({ "a.scenario.mjs": chatty }) }).test.status).toBe("pass");
  });
});

describe("memory outside the heap", () => {
  // Pages that are never written take no real memory, and every loop here has an end. Only the first command allocates.
  const holding = (allocation: string, between = "") =>
    doing(
      `const kept = [], count = read(file) === 0 ? 100 : 0;
      while (kept.length < count) { kept.push(${allocation}); for (let i = 0; i < 2e5; i++); ${between} }`,
    );
  const HELD = {
    buffers: holding("Buffer.alloc(1 << 26)"),
    "typed arrays": holding("new Float64Array(1 << 23)"),
    "shared buffers": holding("new SharedArrayBuffer(1 << 26)"),
    "buffers from many tasks": holding("new ArrayBuffer(1 << 26)", "await new Promise(setImmediate)"),
  };
  const dropped = holding("Buffer.alloc(1 << 26).length");
  const verdict = campaign<string>({ ...HELD, dropped }, ["--runs", "1"]);

  test.each(Object.keys(HELD))("6 GB held in %s is inconclusive", (name) => {
    expect(verdict(name).inconclusive).toMatchObject([{ problem: expect.stringContaining("held more than 2048 MB") }]);
  });

  test("6 GB that is allocated and dropped passes", () => expect(verdict("dropped").status).toBe("pass"));
});

describe("awkward values", () => {
  const REVOKED = "(() => { const { proxy, revoke } = Proxy.revocable({}, {}); revoke(); return proxy; })()";
  const VALUES = {
    "a revoked proxy": REVOKED,
    "an heir of a proxy that throws": "Object.create(new Proxy({}, { getPrototypeOf() { throw 1; } }))",
    "getters that throw": "({ get message() { throw this; }, get [Symbol.toStringTag]() { throw 1; } })",
    "a symbol": "Symbol()",
    "no prototype": "Object.create(null)",
    "a huge message": "new Error(' '.repeat(1e7) + '!')",
    "one array shared a billion times": "[...Array(8)].reduce((inner) => Array(30).fill(inner), [])",
  };
  const PLACES: [string, string, (value: string) => string][] = [
    ["a command", "unexpected-throw", (value) => doing(`throw ${value}`)],
    ["a timer", "unhandled-error", (value) => doing(`await new Promise(() => setTimeout(() => { throw ${value}; }))`)],
    ["a lost promise", "unhandled-error", (value) => doing(`Promise.reject(${value})`)],
    ["check", "check-failed", (value) => scenario(`check() { throw ${value}; }`)],
  ];

  describe.each(PLACES)("thrown by %s", (_, kind, source) => {
    const verdict = campaign(mapValues(VALUES, source), ["--runs", "5"]);
    test.each(Object.keys(VALUES))("%s is a failure", (name) => {
      expect(verdict(name).failures).toMatchObject([{ kind }]);
    });
  });

  test.each([
    [`setup() { throw ${REVOKED}; }`, "setup threw"],
    [`initial: () => ({ count: 0, more: ${REVOKED} })`, "state holds an object that throws when it is read"],
    [`sometimes: { odd: () => ${REVOKED} }`, "Return true or false"],
  ])("%s is the spec's mistake", (changes, message) => {
    const { status, stderr } = fuzz(".", ["--runs", "5"], { cwd: project({ "a.model.mjs": model(changes) }) });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
