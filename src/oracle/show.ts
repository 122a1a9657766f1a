import { inspect } from "node:util";
import type { ThrownError } from "../types/history";

const MAX_SHOWN_CHARACTERS = 600;

export const clip = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most)}...` : text);

/** A value on one line. */
export function show(value: unknown): string {
  const text = inspect(value, {
    depth: 8,
    breakLength: Infinity,
    compact: true,
    maxStringLength: 80,
    maxArrayLength: 30,
    customInspect: Buffer.isBuffer(value),
  });
  return clip(text.replaceAll("[Object: null prototype] ", ""), MAX_SHOWN_CHARACTERS);
}

export function showError({ name, message, code }: ThrownError): string {
  const label = code === undefined || message.includes(code) ? name : `${name} [${code}]`;
  return clip(`${label}: ${message.trim().replace(/\s*\n\s*/g, " ")}`, MAX_SHOWN_CHARACTERS);
}

/** A getter is code of the process that threw, which may be dead by now. */
function unlessDead<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Any thrown value as plain data. Errors are read by their fields, since they may come from another realm. */
export function describeThrown(thrown: unknown): ThrownError {
  const [name, message, code, stack] = ["name", "message", "code", "stack"].map((key) =>
    unlessDead(() => (Object(thrown) as Record<string, unknown>)[key]),
  );
  return {
    name: typeof name === "string" ? name : "Error",
    message:
      typeof message === "string"
        ? message
        : typeof thrown === "string"
          ? thrown
          : (unlessDead(() => show(thrown)) ?? ""),
    ...(typeof code === "string" || typeof code === "number" ? { code: String(code) } : {}),
    ...(typeof stack === "string" ? { stack } : {}),
  };
}

export const isListed = (error: ThrownError, codes: readonly string[] | undefined): boolean =>
  codes !== undefined && codes.some((listed) => listed === error.code || listed === error.name);
