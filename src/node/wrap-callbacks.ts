import type { Kernel } from "../sim/kernel";
import { setMember } from "../types/members";

type CallbackWrapper = <Args extends unknown[]>(callback: (...args: Args) => void) => (...args: Args) => void;

/** Wraps each callback that this process's kernel is given from now on. A process that never calls it pays nothing. */
export function wrapCallbacks(kernel: Kernel, wrap: CallbackWrapper): void {
  const { submit, setTimer, setImmediate, subscribe } = kernel;
  setMember(kernel, "submit", (call, done) => void Reflect.apply(submit, kernel, [call, wrap(done)]));
  setMember(kernel, "setTimer", (delayMs, fire) => setTimer.call(kernel, delayMs, wrap(fire)));
  setMember(kernel, "setImmediate", (fire) => setImmediate.call(kernel, wrap(fire)));
  setMember(kernel, "subscribe", (channel, handle) => subscribe.call(kernel, channel, wrap(handle)));
}
