/** SQL functions and aggregates that the program writes in JavaScript. */
import type { Connection } from "./connection";
import type { Callback, Library } from "./library";
import { readArguments, setError } from "./values";
import type { Decoding } from "./values";

export interface Signature {
  name: string;
  /** -1 for any number. */
  parameters: number;
  deterministic: boolean;
  directOnly: boolean;
  decoding: Decoding;
  /** Hands a value to SQLite, or throws. */
  answer(context: number, value: unknown): void;
}

export interface Aggregate {
  start(): unknown;
  step(total: unknown, args: unknown[]): unknown;
  /** With it, the aggregate is a window function too. */
  inverse: ((total: unknown, args: unknown[]) => unknown) | undefined;
  result(total: unknown): unknown;
}

type Defined<Body> = Signature & { connection: Connection; body: Body };
type Scalar = (args: unknown[]) => unknown;

interface Accumulator {
  total: unknown;
  /** Its last value has been given already. */
  isWindow: boolean;
}

const [UTF8, DETERMINISTIC, DIRECT_ONLY] = [1, 0x800, 0x80000];

const flagsOf = ({ deterministic, directOnly }: Signature): number =>
  UTF8 | (deterministic ? DETERMINISTIC : 0) | (directOnly ? DIRECT_ONLY : 0);

/** Runs `work` for the function that `context` is a call of. If it throws, so does the statement. */
function invoke<Body>(library: Library, context: number, work: (defined: Defined<Body>) => void): void {
  const defined = library.lookUp<Defined<Body>>(library.api.sqlite3_user_data(context));
  if (!defined.connection.callBack(() => work(defined))) setError(library, context, "");
}

function accumulatorOf(library: Library, context: number, aggregate: Aggregate): Accumulator {
  const slot = library.api.sqlite3_aggregate_context(context, 4);
  if (library.heap.int(slot) === 0) {
    const id = library.register({ total: aggregate.start(), isWindow: false } satisfies Accumulator);
    library.heap.setInt(slot, id);
  }
  return library.lookUp(library.heap.int(slot));
}

const CALL: Callback = {
  parameters: 3,
  returns: false,
  run: (library, context, count, vector) =>
    invoke<Scalar>(library, context, ({ answer, body, decoding }) =>
      answer(context, body(readArguments(library, count, vector, decoding))),
    ),
};

const stepping = (direction: "step" | "inverse"): Callback => ({
  parameters: 3,
  returns: false,
  run: (library, context, count, vector) =>
    invoke<Aggregate>(library, context, ({ body, decoding }) => {
      const accumulator = accumulatorOf(library, context, body);
      accumulator.total = body[direction]?.(accumulator.total, readArguments(library, count, vector, decoding));
    }),
});

const answering = (isFinal: boolean): Callback => ({
  parameters: 1,
  returns: false,
  run: (library, context) =>
    invoke<Aggregate>(library, context, ({ answer, body }) => {
      const accumulator = accumulatorOf(library, context, body);
      if (isFinal) library.unregister(library.heap.int(library.api.sqlite3_aggregate_context(context, 4)));
      else accumulator.isWindow = true;
      if (!isFinal || !accumulator.isWindow) answer(context, body.result(accumulator.total));
    }),
});

const [STEP, INVERSE, FINAL, VALUE] = [stepping("step"), stepping("inverse"), answering(true), answering(false)];

function define<Body>(
  connection: Connection,
  signature: Signature,
  body: Body,
  creator: "sqlite3_create_function_v2" | "sqlite3_create_window_function",
  callbacks: readonly (Callback | undefined)[],
): void {
  const { library, handle } = connection;
  const id = library.register({ ...signature, connection, body } satisfies Defined<Body>);
  const pointers = callbacks.map((callback) => (callback ? library.pointerTo(callback) : 0));
  connection.check(
    library.withCopy(signature.name, (name) =>
      library.api[creator](handle, name, signature.parameters, flagsOf(signature), id, ...pointers, 0),
    ),
  );
}

export function defineFunction(connection: Connection, signature: Signature, body: Scalar): void {
  define(connection, signature, body, "sqlite3_create_function_v2", [CALL, undefined, undefined]);
}

export function defineAggregate(connection: Connection, signature: Signature, body: Aggregate): void {
  const window = body.inverse ? [VALUE, INVERSE] : [undefined, undefined];
  define(connection, signature, body, "sqlite3_create_window_function", [STEP, FINAL, ...window]);
}
