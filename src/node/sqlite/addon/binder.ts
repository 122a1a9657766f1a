/** Binds the arguments of a better-sqlite3 statement: values, arrays of values, and one object for the named parameters. */
import type { Statement } from "../statement";
import { fitsInt64, isSqlValue } from "../values";
import { OK, RANGE, TOOBIG } from "../wasm/api";

const TOO_MANY = "Too many parameter values were provided";

function bindOne(statement: Statement, index: number, value: unknown = null): void {
  if (!isSqlValue(value)) throw new TypeError("SQLite3 can only bind numbers, strings, bigints, buffers, and null");
  const code = typeof value === "bigint" && !fitsInt64(value) ? TOOBIG : statement.bind(index, value);
  if (code === TOOBIG) throw new RangeError("The bound string, buffer, or bigint is too big");
  if (code === RANGE) throw new RangeError(TOO_MANY);
  if (code !== OK) throw new Error("An unexpected error occured while trying to bind parameters");
}

function isPlain(object: object, usesNodeApi: boolean): boolean {
  const prototype = Object.getPrototypeOf(object) as object | null;
  if (prototype === null) return true;
  return usesNodeApi ? Object.getPrototypeOf(prototype) === null : prototype === Object.prototype;
}

export function bindArguments(statement: Statement, args: readonly unknown[], usesNodeApi: boolean): void {
  const names = statement.parameterNames;
  const hasNames = names.some((name) => name !== null);
  let count = 0;
  let position = 0;
  let hadObject = false;

  const bindNext = (value: unknown): void => {
    while (names[position] != null) position += 1;
    bindOne(statement, ++position, value);
    count += 1;
  };
  const bindNamed = (values: Record<string, unknown>): void => {
    if (hadObject) throw new TypeError("You cannot specify named parameters in two different objects");
    hadObject = true;
    names.forEach((name, index) => {
      if (name === null) return;
      const key = name.slice(1);
      if (!Object.hasOwn(values, key)) throw new RangeError(`Missing named parameter "${key}"`);
      bindOne(statement, index + 1, values[key]);
      count += 1;
    });
  };

  for (const arg of args) {
    if (Array.isArray(arg)) for (let index = 0, { length } = arg; index < length; index++) bindNext(arg[index]);
    else if (Object(arg) !== arg || ArrayBuffer.isView(arg)) bindNext(arg);
    else if (isPlain(arg as object, usesNodeApi)) bindNamed(arg as Record<string, unknown>);
    else if (hasNames) throw new TypeError("Named parameters can only be passed within plain objects");
    else bindNext(arg);
  }
  if (count > names.length) throw new RangeError(TOO_MANY);
  if (count === names.length) return;
  throw hasNames && !hadObject
    ? new TypeError("Missing named parameters")
    : new RangeError("Too few parameter values were provided");
}
