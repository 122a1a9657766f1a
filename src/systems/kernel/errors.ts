import { inspect } from "node:util";

export type KernelErrorCode =
  | "div_by_zero"
  | "mem_out_of_range"
  | "scratch_out_of_range"
  | "pc_out_of_range"
  | "slot_limit"
  | "unknown_op"
  | "unknown_engine"
  | "bad_operands"
  | "debug_mismatch"
  | "step_limit"
  | "trace_limit"
  | "bad_program"
  | "bad_memory"
  | "bad_option"
  | "bad_checkpoint"
  | "no_checkpoint"
  | "not_straight_line";

export class KernelError extends Error {
  override readonly name = "KernelError";

  constructor(
    readonly code: KernelErrorCode,
    message: string,
    /** The index of the bundle at fault, if one is. */
    readonly bundle?: number,
  ) {
    super(bundle === undefined ? message : `bundle ${bundle}: ${message}`);
  }
}

/** What is wrong with a bundle. It becomes an error only if that bundle runs. */
export class Flaw {
  constructor(
    readonly code: KernelErrorCode,
    private readonly problem: string,
    /** Ends the message. It is put into words only when that is needed. */
    private readonly culprit: unknown,
  ) {}

  at(bundle: number): KernelError {
    return new KernelError(this.code, `${this.problem} ${show(this.culprit)}`, bundle);
  }
}

const MAX_SHOWN_CHARACTERS = 100;

/** Any value, short enough for a message, with control characters escaped. */
export function show(value: unknown): string {
  return inspect(value, { breakLength: Infinity, compact: true }).slice(0, MAX_SHOWN_CHARACTERS);
}

export function checkWholeNumber(name: string, value: number, least: number, most = Number.MAX_SAFE_INTEGER): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new KernelError("bad_option", `${name} must be a whole number from ${least} to ${most}, not ${show(value)}`);
}
