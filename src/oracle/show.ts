/** Values and errors from the code under test, as plain data and as text. Reading them never throws. */
import { inspect, types } from "node:util";
import type { ThrownError } from "../types/history";
import { inherits } from "../types/inherits";

const MAX_SHOWN_CHARACTERS = 600;
const MAX_SHOWN_ITEMS = 30;
const MAX_SHOWN_LEVELS = 8;
const MAX_INSPECTED_VALUES = 50_000;
/** Of each text of a thrown error. */
const MAX_KEPT_CHARACTERS = 100_000;

// eslint-disable-next-line no-control-regex -- a colour code begins with ESC
const COLOUR = /\x1b\[[\d;]*m/g;

export const clip = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most)}...` : text);

function childrenOf(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null || types.isProxy(value) || ArrayBuffer.isView(value)) return [];
  if (types.isMap(value)) return [...Map.prototype.values.call(value)].slice(0, MAX_SHOWN_ITEMS);
  if (types.isSet(value)) return [...Set.prototype.values.call(value)].slice(0, MAX_SHOWN_ITEMS);
  const keys = Array.isArray(value) ? [...Array(Math.min(value.length, MAX_SHOWN_ITEMS)).keys()] : Object.keys(value);
  return keys.map((key): unknown => Object.getOwnPropertyDescriptor(value, key)?.value);
}

/** `inspect` writes all down to its depth before any is cut, and an object that is shared each time that it meets it. */
function affordableDepth(value: unknown): number {
  let level = [value];
  for (let depth = 0, seen = 0; depth <= MAX_SHOWN_LEVELS && level.length > 0; depth++) {
    const next: unknown[] = [];
    for (const each of level) {
      const children = childrenOf(each);
      if ((seen += children.length) > MAX_INSPECTED_VALUES) return depth - 1;
      for (const child of children) if (typeof child === "object") next.push(child);
    }
    level = next;
  }
  return MAX_SHOWN_LEVELS;
}

/** Any value on one line. It never throws. */
export function show(value: unknown): string {
  const text = unlessItThrows(() =>
    inspect(value, {
      depth: affordableDepth(value),
      breakLength: Infinity,
      compact: true,
      maxStringLength: 80,
      maxArrayLength: MAX_SHOWN_ITEMS,
      customInspect: inherits(value, Buffer),
    }),
  );
  return clip(
    text?.replaceAll("[Object: null prototype] ", "") ?? "[a value that cannot be shown]",
    MAX_SHOWN_CHARACTERS,
  );
}

export function showError({ name, message, code }: ThrownError): string {
  const label = code === undefined || message.includes(code) ? name : `${name} [${code}]`;
  return clip(
    `${label}: ${message
      .replace(COLOUR, "")
      .trim()
      .replace(/\s*\n\s*/g, " ")}`,
    MAX_SHOWN_CHARACTERS,
  );
}

/** A getter or a trap is code of the process that threw, which may throw again or be dead by now. */
function unlessItThrows<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const fieldOf = (thrown: unknown, key: string): unknown =>
  unlessItThrows(() => (Object(thrown) as Record<string, unknown>)[key]);

/** Any thrown value as plain data. Errors are read by their fields, since they may come from another realm. */
class Thrown implements ThrownError {
  readonly name: string;
  readonly message: string;
  declare readonly code?: string;
  readonly #thrown: unknown;

  constructor(thrown: unknown) {
    const [name, message, code] = [fieldOf(thrown, "name"), fieldOf(thrown, "message"), fieldOf(thrown, "code")];
    const text = typeof message === "string" ? message : typeof thrown === "string" ? thrown : show(thrown);
    this.name = typeof name === "string" ? clip(name, MAX_SHOWN_CHARACTERS) : "Error";
    this.message = clip(text, MAX_KEPT_CHARACTERS);
    if (typeof code === "string" || typeof code === "number") this.code = clip(String(code), MAX_SHOWN_CHARACTERS);
    this.#thrown = thrown;
  }

  /** V8 formats it when it is first read, which costs more than a command, and only a failure needs it. */
  get stack(): string | undefined {
    const stack = fieldOf(this.#thrown, "stack");
    // The frames come last, after the message.
    return typeof stack === "string" ? stack.slice(-MAX_KEPT_CHARACTERS) : undefined;
  }
}

export const describeThrown = (thrown: unknown): ThrownError => new Thrown(thrown);

export const isListed = (error: ThrownError, codes: readonly string[] | undefined): boolean =>
  codes !== undefined && codes.some((listed) => listed === error.code || listed === error.name);
