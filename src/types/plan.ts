/** Every decision of one run, as plain data. A plan is what is generated, shrunk, saved and replayed. */
import type { SyscallName } from "./syscall";
import type { DamageKind, FsProfile } from "./world";

export const FAMILIES = ["kill", "powerLoss", "ioError", "corruption", "clock", "network"] as const;
export type Family = (typeof FAMILIES)[number];

/** The `nth` call (from 1) of this name that the step's process and all child processes make. It stays put when other calls are added. */
export interface Aim {
  syscall: SyscallName;
  nth: number;
}

/** "return" is the moment at which the step returns; "end" is once the work that it left behind is done too. */
export type Moment = Aim | "return" | "end";

/** The answers to a disk's questions, 0 being the mildest: listed (missing ones are 0), all the harshest, or drawn from a seed. */
export type Choices = readonly number[] | "harshest" | { seed: number };

/** The answers for `CrashChoices`. Left out, `details` are all 0 if `image` is a list, and otherwise chosen as it is. */
export interface CrashAnswers {
  image: Choices;
  details?: readonly number[] | undefined;
}

export type Fault =
  /**
   * At a call, it strikes whichever process of the tree makes it, and a write gets `pages` page boundaries far. Between
   * calls it strikes the step's process, or else the living child process with the number `child` (from 1, counted round).
   */
  | { kind: "kill"; at: Moment; pages?: number; child?: number }
  | ({ kind: "powerLoss"; at: Moment } & CrashAnswers)
  | { kind: "ioError"; at: Aim; code: string }
  /**
   * The disk has `room` bytes left, until `shortages` calls have been cut short or refused. If holes and folders are
   * `preallocated`, a write into a hole and a link need none.
   */
  | { kind: "diskFull"; at: Aim; room: number; shortages: number; preallocated?: boolean | undefined }
  | { kind: "pause"; at: Moment; ms: number }
  /** The connection breaks at a `send`, before its bytes have got through or after. */
  | { kind: "reset"; at: Aim; delivered: boolean }
  /** The bytes of a `send`, and all behind them, are late. */
  | { kind: "delay"; at: Aim; ms: number };

/** A departure from the calm schedule, in which nothing is interrupted and calls finish in order. */
export type Switch =
  /** The process stops before the call, and others go first. */
  | { hold: "process"; at: Aim }
  /** A call on the thread pool, or only its result, lets `tasks` other tasks pass. */
  | { hold: "call" | "result"; at: Aim; tasks: number }
  /** The bytes of a `send` arrive in pieces of this size. */
  | { hold: "chunks"; at: Aim; bytes: number };

export interface Disturbances {
  faults?: readonly Fault[];
  switches?: readonly Switch[];
}

type OnProcess = Disturbances & { process: number };

export type CommandStep = OnProcess & {
  op: "command";
  client: number;
  name: string;
  args: Readonly<Record<string, unknown>>;
  /** It starts as soon as its client is free, without waiting for other work to be done. */
  eager?: boolean;
};

export type Step =
  | CommandStep
  /** `unobserved` leaves `observe` out after a clean restart, since looking can hide a bug in lazy loading. */
  | (OnProcess & { op: "open"; reusePid?: boolean; unobserved?: boolean })
  | (OnProcess & { op: "close" })
  | (OnProcess & { op: "wait"; ms: number })
  | (OnProcess & { op: "workload" })
  | (OnProcess & { op: "recover"; reusePid?: boolean })
  | (Disturbances & { op: "corrupt"; file: number; damage: DamageKind; choices: Choices })
  | (Disturbances & { op: "jump"; ms: number });

export interface Plan {
  /** Feeds the randomness of the simulated processes, and `pick`. */
  seed: number;
  fs: FsProfile;
  steps: readonly Step[];
}

const FAMILY_OF_FAULT = {
  kill: "kill",
  powerLoss: "powerLoss",
  ioError: "ioError",
  diskFull: "ioError",
  pause: "clock",
  reset: "network",
  delay: "network",
} as const;

export const familyOfFault = (fault: Fault): Family => FAMILY_OF_FAULT[fault.kind];

export function familyOfStep(step: Step): Family | undefined {
  return step.op === "corrupt" ? "corruption" : step.op === "jump" ? "clock" : undefined;
}

export function familiesOf(plan: Plan): Family[] {
  const used = plan.steps.flatMap((step) => [familyOfStep(step), ...(step.faults ?? []).map(familyOfFault)]);
  return FAMILIES.filter((family) => used.includes(family));
}

/** A scenario's workloads stand where a model's commands do. */
export const isCommand = (step: Step): boolean => step.op === "command" || step.op === "workload";

/** The plan without the faults of any other family. */
export function keepFamilies(plan: Plan, families: readonly Family[]): Plan {
  const kept = (family: Family | undefined): boolean => family === undefined || families.includes(family);
  const steps = plan.steps
    .filter((step) => kept(familyOfStep(step)))
    .map((step) =>
      step.faults ? { ...step, faults: step.faults.filter((fault) => kept(familyOfFault(fault))) } : step,
    );
  return { ...plan, steps };
}
