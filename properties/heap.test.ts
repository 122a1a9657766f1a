import { execFileSync } from "node:child_process";
import path from "node:path";
import { ROOT, project } from "./testing/cli";

const FIXTURES = path.join(ROOT, "properties/fixtures/memory");

const SENDS = [
  ["a fetch with a signal", "fetch(url, { signal })"],
  ["a fetch with a combined signal", "fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(1e9)]) })"],
  [
    "a Request whose signal it listens to",
    `{ const request = new Request(url, { signal });
       signal.addEventListener("abort", () => listener(request));
       return fetch(request); }`,
  ],
  [
    "a listener that captures, on a combined signal",
    `{ AbortSignal.any([signal]).addEventListener("abort", listener, { capture: true });
       return fetch(url); }`,
  ],
];

let growths: { runs: number; failures: number; megabytes: number }[];

beforeAll(() => {
  const unanswered = JSON.stringify(path.join(FIXTURES, "unanswered.cjs"));
  const specs = SENDS.map(([, send]) => {
    const source = `module.exports = require(${unanswered})((url, signal, listener) => ${send});`;
    return path.join(project({ "a.model.cjs": source }), "a.model.cjs");
  });
  const args = ["--expose-gc", path.join(FIXTURES, "growth.cjs"), ...specs];
  growths = JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
});

test.each(SENDS.map(([name], index) => [name, index] as const))(
  "a process that ends during %s is freed",
  (_, index) => {
    const { runs, failures, megabytes } = growths[index]!;
    expect({ runs, failures }).toEqual({ runs: 40, failures: 0 });
    // Each process that stayed would add one.
    expect(megabytes).toBeLessThan(15);
  },
);
