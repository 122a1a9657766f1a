/** `Atomics`. The host's functions work on the thread's own copy of the memory; the machine decides who goes first, and who waits. */
import type { Kernel } from "../../sim/kernel";
import { setMember } from "../../types/members";
import type { Callback } from "../callback";
import type { Scope } from "../scope";

const OPERATIONS = ["add", "and", "compareExchange", "exchange", "load", "or", "store", "sub", "xor"] as const;

type WaitResult = "ok" | "not-equal" | "timed-out";

const offsetOf = (array: Int32Array, index: unknown): number =>
  array.byteOffset + (Math.trunc(Number(index)) || 0) * array.BYTES_PER_ELEMENT;

const toTimeout = (given: unknown): number => (Number.isNaN(Number(given)) ? Infinity : Math.max(Number(given), 0));

/** Lets other threads go first, if they are to. Gives the number of the array's memory, if that is shared. */
function approach(kernel: Kernel, operation: string, array: Int32Array, operands: unknown[]): number | undefined {
  if (!ArrayBuffer.isView(array) || !(array.buffer instanceof SharedArrayBuffer)) return undefined;
  const { threads } = kernel;
  const memory = threads.idOf(array.buffer);
  if (memory !== undefined && !threads.skipsAccess())
    threads.access({
      memory,
      offset: offsetOf(array, operands[0]),
      size: array.BYTES_PER_ELEMENT,
      operation,
      operands,
    });
  return memory;
}

function wait(kernel: Kernel, array: Int32Array, index: number, value: number, timeout?: number): WaitResult {
  const memory = approach(kernel, "wait", array, [index, value]);
  if (Atomics.wait(array, index, value, 0) === "not-equal") return "not-equal";
  if (memory === undefined) {
    kernel.sleep(toTimeout(timeout));
    return "timed-out";
  }
  const waiter = kernel.threads.addWaiter(memory, offsetOf(array, index));
  const notified = kernel.receive(waiter, toTimeout(timeout));
  kernel.threads.close(waiter);
  return notified ? "ok" : "timed-out";
}

/** As in Node, such a wait does not keep its thread alive. */
function waitAsync(kernel: Kernel, array: Int32Array, index: number, value: number, timeout?: number): object {
  approach(kernel, "waitAsync", array, [index, value]);
  const outcome = Atomics.wait(array, index, value, 0);
  const ms = toTimeout(timeout);
  if (outcome === "not-equal" || ms === 0) return { async: false, value: outcome };
  const { threads } = kernel;
  const waiter = threads.addWaiter(threads.share(array.buffer as SharedArrayBuffer), offsetOf(array, index));
  const promise = new Promise<WaitResult>((resolve) => {
    const settle = (notified: unknown): void => {
      timer?.cancel();
      threads.close(waiter);
      resolve(notified ? "ok" : "timed-out");
    };
    const timer = ms < Infinity ? kernel.setTimer(ms, () => settle(kernel.receive(waiter, 0))) : undefined;
    if (timer) timer.referenced = false;
    kernel.subscribe(waiter, settle).referenced = false;
  });
  return { async: true, value: promise };
}

function notify(kernel: Kernel, array: Int32Array, index: number, count?: number): number {
  const memory = approach(kernel, "notify", array, [index]);
  // The host checks the arguments, and has no waiters.
  Atomics.notify(array, index, count);
  if (memory === undefined) return 0;
  return kernel.threads.notify(
    memory,
    offsetOf(array, index),
    count === undefined ? Infinity : Math.max(0, Number(count) || 0),
  );
}

export function createAtomics({ kernel }: Scope): object {
  const atomics = Object.create(Atomics) as object;
  for (const name of OPERATIONS) {
    const operate = Atomics[name] as Callback;
    setMember(atomics, name, (array: Int32Array, ...operands: unknown[]): unknown => {
      approach(kernel, name, array, operands);
      return operate(array, operands[0], operands[1], operands[2]);
    });
  }
  for (const [name, simulated] of Object.entries({ wait, waitAsync, notify }))
    setMember(atomics, name, (...args: [Int32Array, number, number, number]) => simulated(kernel, ...args));
  return atomics;
}
