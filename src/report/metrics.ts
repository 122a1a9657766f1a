/** A campaign as a line of the metrics log. */
import type { Figures, Metrics } from "../types/metrics";
import type { SuiteResult, TestResult } from "../types/result";
import { recoveryToJson } from "./coverage";
import { shortPath } from "./text";

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

export const figuresOf = (test: TestResult): Figures => ({
  duration_ms: test.durationMs,
  runs: test.runs,
  commands: test.commands,
  faults: sum(Object.values(test.fired)),
  failures: test.failures.length,
  recovery: recoveryToJson(test.recoveries),
});

export function addFigures(parts: readonly Figures[]): Figures {
  const total = (key: Exclude<keyof Figures, "recovery">): number => sum(parts.map((part) => part[key]));
  const recoveries = parts.flatMap(({ recovery }) => recovery ?? []);
  const count = sum(recoveries.map((each) => each.count));
  return {
    duration_ms: total("duration_ms"),
    runs: total("runs"),
    commands: total("commands"),
    faults: total("faults"),
    failures: total("failures"),
    recovery: recoveryToJson({
      count,
      meanMs: sum(recoveries.map((each) => each.count * each.mean_ms)) / count,
      maxMs: Math.max(...recoveries.map((each) => each.max_ms)),
    }),
  };
}

export function metricsOf(result: SuiteResult, commit: string | null): Metrics {
  const tests = result.tests.map((test) => ({
    test: test.name,
    file: shortPath(test.file),
    status: test.status,
    ...figuresOf(test),
  }));
  return {
    format: 1,
    time: result.startedAt.toISOString(),
    seed: result.seed,
    commit,
    mode: result.mode ?? null,
    patch: result.patch ?? null,
    interrupted: result.interrupted,
    ...addFigures(tests),
    tests,
  };
}
