/** Work that Node gives to its thread pool. The host's pool must never call into a process: the machine decides when. */
import { DEAD, type Kernel } from "../sim/kernel";
import { requireFunction } from "./errors";
import type { Callback } from "./callback";

/** Node throws these at once, and passes any other error to the callback. */
const ARGUMENT_ERROR = /^ERR_(INVALID_|OUT_OF_RANGE|MISSING_|UNKNOWN_|INCOMPATIBLE_|CRYPTO_INVALID_)/;

/** The callback form of `work`: it runs at once, and its result arrives in a later task. */
export function withCallback<Result>(
  kernel: Kernel,
  work: (...args: never[]) => Result,
  toArguments: (result: Result) => unknown[] = (result) => [null, result],
): Callback {
  return (...args) => {
    const callback = args.pop();
    requireFunction(callback);
    let outcome: unknown[];
    try {
      outcome = toArguments(work(...(args as never[])));
    } catch (error) {
      if (error === DEAD || ARGUMENT_ERROR.test(String((error as { code?: unknown }).code))) throw error;
      outcome = [error];
    }
    kernel.setImmediate(() => callback(...outcome));
  };
}

/** For a function that is synchronous unless its last argument is a callback. */
export function withOptionalCallback(kernel: Kernel, work: (...args: never[]) => unknown): Callback {
  return (...args) => {
    if (typeof args.findLast((arg) => arg !== undefined) !== "function") return work(...(args as never[]));
    return withCallback(kernel, work)(...args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1));
  };
}

/** Node 24 lets the host's event loop turn between the chunks of a Blob. Its other ways to read one need only microtasks. */
export function streamBlob(kernel: Kernel, blob: Blob): ReadableStream {
  return new ReadableStream({
    type: "bytes",
    async start(controller) {
      const bytes = new Uint8Array(await kernel.awaitHost(blob.arrayBuffer()));
      if (bytes.length > 0) controller.enqueue(bytes);
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });
}

/** For a method that has no synchronous form. */
export function awaitingHost(kernel: Kernel, host: object, method: string): (...args: unknown[]) => Promise<unknown> {
  return (...args) =>
    kernel.awaitHost(Reflect.apply(Reflect.get(host, method) as Callback, host, args) as Promise<unknown>);
}
