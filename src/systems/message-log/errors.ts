/** The errors that cross the socket, with their JSON-RPC numbers. The name travels as `error.data.code`. */
export const RPC_CODES = {
  PARSE_ERROR: -32700,
  INVALID_REQUEST: -32600,
  METHOD_NOT_FOUND: -32601,
  INVALID_PARAMS: -32602,
  INTERNAL_ERROR: -32603,
  AGENT_NOT_FOUND: 1,
  SESSION_NOT_FOUND: 2,
  GROUP_NOT_FOUND: 3,
  MESSAGE_NOT_FOUND: 4,
  GROUP_EXISTS: 5,
  NO_ACTIVE_SESSION: 6,
  NOT_STORED: 7,
  MAYBE_STORED: 8,
} as const;

export type RpcCode = keyof typeof RPC_CODES;
type LocalCode = "ALREADY_RUNNING" | "NOT_RUNNING" | "CONNECTION_LOST" | "TIMEOUT" | "PATH_TOO_LONG" | "LOG_EXISTS";

export class MessageLogError extends Error {
  override readonly name = "MessageLogError";

  constructor(
    readonly code: RpcCode | LocalCode,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return String((error as Error | undefined)?.message ?? error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
