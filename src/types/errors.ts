/** The three ways in which the engine stops, apart from finding a bug. docs/architecture.md gives their exit codes. */
import { inherits } from "./inherits";

/** These are told apart from whatever the code under test throws, so `instanceof` must be safe on any value. */
export class EngineError extends Error {
  static override [Symbol.hasInstance](value: unknown): boolean {
    return inherits(value, this);
  }
}

/** The user's mistake: wrong usage, or a spec that cannot be loaded. Shown without a stack; exit code 2. */
export class UsageError extends EngineError {
  override readonly name = "UsageError";

  /** `place` is a file, with a line where one is known. */
  constructor(
    readonly problem: string,
    readonly remedy: string,
    readonly place?: string,
  ) {
    super(`${place === undefined ? "" : `${place}: `}${problem}\n  ${remedy}`);
  }
}

/** A fault in powercut itself. It is never reported as a bug in the code under test. */
export class EngineBug extends EngineError {
  override readonly name = "EngineBug";
}

/** The run needs more than the engine can hold, so it can be neither passed nor failed. */
export class BeyondLimits extends EngineError {
  override readonly name = "BeyondLimits";

  constructor(
    readonly problem: string,
    readonly remedy: string,
  ) {
    super(`${problem}\n  ${remedy}`);
  }
}

/** Asserts one of the engine's own invariants. */
export function ensure(condition: unknown, invariant: string): asserts condition {
  if (!condition) throw new EngineBug(invariant);
}
