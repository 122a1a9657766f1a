// The two ways in which the store says that something is wrong: faults describe a file, errors stop a call.

export type FaultCode =
  | "missing-file"
  | "empty"
  | "torn-utf8"
  | "cut-off"
  | "trailing-comma"
  | "invalid-json"
  | "not-an-object"
  | "too-deep"
  | "missing-field"
  | "wrong-type"
  | "duplicate-id"
  | "bad-checksum"
  | "unknown-status"
  | "unknown-task";

export interface Fault {
  code: FaultCode;
  /** Reads on from the file's name: "is empty". */
  message: string;
}

/** The result of reading untrusted bytes. */
export type Parsed<Value> = { ok: true; value: Value } | { ok: false; faults: Fault[] };

export function faulty(code: FaultCode, message: string): Parsed<never> {
  return { ok: false, faults: [{ code, message }] };
}

export function describeFaults(file: string, faults: readonly Fault[]): string {
  return `${file} ${faults.map((fault) => fault.message).join(", and ")}`;
}

export type ErrorCode = "EINVALID" | "EDUPLICATETASK" | "EUNKNOWNTASK" | "ENOCURRENTTASK" | "EDAMAGED" | "ENEWERFORMAT";

/** A refusal: the call changed nothing. Errors of the file system are thrown as they are. */
export class MemoryStoreError extends Error {
  override readonly name = "MemoryStoreError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}
