// One JSON object a line, in each direction. Every request gets one reply, in order.

export type ErrorCode =
  | "PARSE_ERROR"
  | "MISSING_COMMAND"
  | "UNKNOWN_COMMAND"
  | "MISSING_PARAMETER"
  | "INVALID_PARAMETER"
  | "ENGINE_NOT_FOUND";

export type EngineReply<Result = Record<string, unknown>> =
  | { status: "success"; command: string; result: Result }
  /** `kind` is the kernel's own code, where the machine refused or faulted. */
  | { status: "error"; error: string; error_code: ErrorCode; kind?: string };

export class RequestError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
