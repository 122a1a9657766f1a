// Checks for data from outside: a request's params and a log's lines. Each returns its value, or names the fault.
import { MessageLogError } from "./errors";

export const MAX_BODY_BYTES = 64 * 1024;
const MAX_LIST_ITEMS = 1000;
const MAX_EXCERPT_CHARS = 60;
const NAME = /^[^\s\p{Cc}]{1,64}$/u;

export type Check<Value> = (value: unknown, field: string) => Value;
type Checks = Record<string, Check<unknown>>;
type Checked<Fields extends Checks> = { [Name in keyof Fields]: ReturnType<Fields[Name]> };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function excerpt(value: unknown): string {
  if (typeof value === "object" && value !== null)
    return Array.isArray(value) ? `a list of ${value.length}` : "an object";
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > MAX_EXCERPT_CHARS ? `${text.slice(0, MAX_EXCERPT_CHARS)}...` : text;
}

export function invalid(message: string): MessageLogError {
  return new MessageLogError("INVALID_PARAMS", message);
}

function rule<Value>(wanted: string, holds: (value: unknown) => boolean): Check<Value> {
  return (value, field) => {
    if (!holds(value)) throw invalid(`${field} must be ${wanted}, but got ${excerpt(value)}`);
    return value as Value;
  };
}

export const name = rule<string>(
  "a name of 1 to 64 characters without spaces",
  (value) => typeof value === "string" && NAME.test(value),
);
export const body = rule<string>(
  `a text of 1 to ${MAX_BODY_BYTES} bytes`,
  (value) => typeof value === "string" && value !== "" && Buffer.byteLength(value) <= MAX_BODY_BYTES,
);
export const text = rule<string>("a text", (value) => typeof value === "string");
export const flag = rule<boolean>("true or false", (value) => typeof value === "boolean");

export function integerUpTo(max: number): Check<number> {
  return rule(
    max === Infinity ? "a whole number from 1" : `a whole number from 1 to ${max}`,
    (value) => Number.isSafeInteger(value) && (value as number) >= 1 && (value as number) <= max,
  );
}
export const integer = integerUpTo(Infinity);

const list = rule<unknown[]>(
  `a list of at most ${MAX_LIST_ITEMS} items`,
  (value) => Array.isArray(value) && value.length <= MAX_LIST_ITEMS,
);

/** A list, of which each item is kept once. */
export function setOf<Item>(item: Check<Item>): Check<Item[]> {
  return (value, field) => [...new Set(list(value, field).map((each, index) => item(each, `${field}[${index}]`)))];
}

/** Null counts as left out. */
export function optional<Value>(check: Check<Value>): Check<Value | undefined> {
  return (value, field) => (value == null ? undefined : check(value, field));
}

/** An unknown field is refused: a misspelt `to` would otherwise broadcast a private message. */
export function record<Fields extends Checks>(fields: Fields): Check<Checked<Fields>> {
  const names = Object.keys(fields);
  return (value, field) => {
    if (!isRecord(value)) throw invalid(`${field} must be an object, but got ${excerpt(value)}`);
    for (const key in value) {
      if (!Object.hasOwn(fields, key))
        throw invalid(`${field} has no field ${excerpt(key)}; its fields are: ${names.join(", ") || "none"}`);
    }
    const checked: Record<string, unknown> = {};
    for (const key of names) checked[key] = fields[key]!(value[key], key);
    return checked as Checked<Fields>;
  };
}
