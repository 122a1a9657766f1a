/** `function`, `aggregate` and `setAuthorizer` of a `DatabaseSync`. */
import { types } from "node:util";
import type { Connection } from "../connection";
import { defineAggregate, defineFunction } from "../functions";
import type { Signature } from "../functions";
import type { Callback } from "../library";
import { fitsInt64, isInt32, isSqlValue, setError, setResult } from "../values";
import { Options, required } from "./arguments";
import { decodingOf, invalidType } from "./context";

type UserFunction = (...args: unknown[]) => unknown;

const [ALLOW, DENY, IGNORE] = [0, 1, 2];

function answerFor({ library }: Connection): Signature["answer"] {
  return (context, value = null) => {
    const fail = (message: string): void => setError(library, context, message);
    if (types.isPromise(value)) fail("Asynchronous user-defined functions are not supported");
    else if (!isSqlValue(value)) fail("Returned JavaScript value cannot be converted to a SQLite value");
    else if (typeof value === "bigint" && !fitsInt64(value)) fail("BigInt value is too large for SQLite");
    else setResult(library, context, value);
  };
}

export function addFunction(connection: Connection, args: readonly unknown[]): void {
  const name = required(args[0], "name", "a string");
  const options = args.length < 3 ? new Options() : Options.at(args, 1);
  const decoding = decodingOf(options.flag("useBigIntArguments"));
  const [varargs, deterministic, directOnly] = ["varargs", "deterministic", "directOnly"].map((key) =>
    options.flag(key),
  );
  const body = required(args[args.length < 3 ? 1 : 2], "function", "a function");
  const parameters = varargs ? -1 : body.length;
  const signature = { name, parameters, deterministic, directOnly, decoding, answer: answerFor(connection) };
  defineFunction(connection, signature as Signature, (values) => body(...values));
}

export function addAggregate(connection: Connection, args: readonly unknown[]): void {
  const name = required(args[0], "name", "a string");
  const options = new Options(required(args[1], "options", "an object"));
  const { start, result } = options.given;
  if (start === undefined) throw invalidType('The "options.start" argument must be a function or a primitive value.');
  const step = required(options.given.step, "options.step", "a function");
  const decoding = decodingOf(options.flag("useBigIntArguments"));
  const varargs = options.flag("varargs");
  const directOnly = options.flag("directOnly");
  const inverse = options.get("inverse", "a function");
  const parameters = varargs ? -1 : Math.max(step.length - 1, (inverse?.length ?? 0) - 1, 0);
  defineAggregate(
    connection,
    { name, parameters, deterministic: false, directOnly, decoding, answer: answerFor(connection) },
    {
      start: () => (typeof start === "function" ? start.call(null) : start),
      step: (total, values) => step(total, ...values),
      inverse: inverse && ((total, values) => inverse(total, ...values)),
      result: (total) => (typeof result === "function" ? result.call(null, total) : total),
    },
  );
}

function decide(authorizer: UserFunction, args: unknown[]): number {
  const answer = authorizer(...args);
  if (!isInt32(answer)) throw new TypeError("Authorizer callback must return an integer authorization code");
  if (answer === ALLOW || answer === DENY || answer === IGNORE) return answer;
  throw new RangeError("Authorizer callback returned a invalid authorization code");
}

const AUTHORIZE: Callback = {
  parameters: 6,
  returns: true,
  run(library, id, action, ...texts) {
    const { connection, authorizer } = library.lookUp<{ connection: Connection; authorizer: UserFunction }>(id);
    if (connection.defaults.isAtWork) return ALLOW;
    const args = [action, ...texts.map((text) => library.heap.textOrNull(text))];
    return connection.callBack(() => decide(authorizer, args))?.value ?? DENY;
  },
};

export function setAuthorizer(connection: Connection, authorizer: unknown): void {
  const { library, handle } = connection;
  if (authorizer === null) return void library.api.sqlite3_set_authorizer(handle, 0, 0);
  if (typeof authorizer !== "function") throw invalidType('The "callback" argument must be a function or null.');
  library.api.sqlite3_set_authorizer(
    handle,
    library.pointerTo(AUTHORIZE),
    library.register({ connection, authorizer }),
  );
}
