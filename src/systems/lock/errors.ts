import type { Owner } from "./owner";

export type LockErrorCode = "ELOCKED" | "ELOST" | "ECONTENDED" | "EDAMAGED" | "EINVALID";

/** The call did not change who holds the lock. Errors of the file system are thrown as they are. */
export class LockError extends Error {
  override readonly name = "LockError";

  constructor(
    readonly code: LockErrorCode,
    message: string,
    /** For `ELOCKED` and `ELOST`: who has the lock, if its file names anyone. */
    readonly owner: Owner | null = null,
  ) {
    super(message);
  }
}

/** What `call` returns, or null if it fails with the error `code`. */
export function unless<Result>(code: string, call: () => Result): Result | null {
  try {
    return call();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === code) return null;
    throw error;
  }
}
