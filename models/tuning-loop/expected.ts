// The model's state, and the rules of the record and of the pivot.
import type { ModelSpec } from "powercut";
import { BASE_URL } from "./planner";
import { FAMILIES, type Family } from "./script";
import type { System } from "./system";

export interface Plan {
  number: number;
  family: Family;
  modifiers: string[];
  advice: string;
  base: string;
  job: string | null;
}

export interface Attempt {
  plan: number;
  tags: string[];
  cycles: number | null;
  correct: boolean;
  valid: boolean;
  faults: string[];
  advice: string;
}

export interface State {
  plan: Plan | null;
  request: { base: string; job: "THE_JOB" | null; hasArtifact: boolean } | null;
  attempts: Attempt[];
  /** The base of an invalid attempt, which the next plan keeps. */
  keptBase: string | null;
  artifacts: number;
}

export type Define = Parameters<ModelSpec<State, System, unknown>["commands"]>[0];
export type Commands = ReturnType<ModelSpec<State, System, unknown>["commands"]>;

export const COMMITS = ["a".repeat(40), "b".repeat(40)] as const;

const OFFLINE_ADVICE: Record<Family, string> = {
  vectorize: "Handle several walkers in each instruction, with the vector engines.",
  schedule: "Fill the empty slots of bundles with independent work.",
  memory: "Keep values in scratch, and drop loads and stores.",
  arithmetic: "Compute the hash and the next index in fewer operations.",
  control: "Replace selects and jumps with arithmetic.",
};

export const initial = (): State => ({ plan: null, request: null, attempts: [], keptBase: null, artifacts: 0 });

const score = (attempt: Attempt): number => (attempt.correct && attempt.valid ? attempt.cycles! : NaN);

export function best({ attempts }: State): number | null {
  const scores = attempts.map(score).filter((cycles) => cycles >= 0);
  return scores.sort((a, b) => a - b)[0] ?? null;
}

export function blocked({ attempts }: State): string[] {
  const [last, second, third] = attempts.toReversed();
  if (!last || !second || last.tags[0] !== second.tags[0]) return [];
  const earnedAThird = score(last) <= score(second) - 10 && third?.tags[0] !== last.tags[0];
  return earnedAThird ? [] : [last.tags[0]!];
}

export const offered = (state: State): Family[] => FAMILIES.filter((family) => !blocked(state).includes(family));

export function offlinePlan(state: State, head: string): Plan {
  const latest = (state.attempts.at(-1)?.tags[0] ?? "vectorize") as Family;
  const family = offered(state).includes(latest) ? latest : (FAMILIES[FAMILIES.indexOf(latest) + 1] ?? "vectorize");
  const [number, base] = [state.attempts.length + 1, state.keptBase ?? head];
  return { number, family, modifiers: [], advice: OFFLINE_ADVICE[family], base, job: null };
}

export function expectedView(state: State): object {
  const { plan, request, attempts, artifacts } = state;
  const pending = request && { baseUrl: BASE_URL, job: request.job };
  return {
    plan,
    pending,
    blocked: blocked(state),
    bestCycles: best(state),
    attempts,
    artifacts,
    leaks: [],
    violations: [],
  };
}
