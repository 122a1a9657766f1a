/**
 * `node:async_hooks`. Context follows the machine's tasks as it follows Node's. Hooks slow every promise in the thread,
 * so those of a process are on only while it is entered.
 */
import { AsyncLocalStorage as HostStorage, AsyncResource, createHook, type HookCallbacks } from "node:async_hooks";
import { restorable } from "../heap/recording";
import type { Kernel } from "../sim/kernel";
import { setMember } from "../types/members";
import { partlySimulated } from "./unsupported";
import type { Realm } from "./realm";

function inCurrentContext<Args extends unknown[]>(callback: (...args: Args) => void): (...args: Args) => void {
  const resource = new AsyncResource("SimulatedTask");
  return (...args) => resource.runInAsyncScope(callback, undefined, ...args);
}

/** Patches this process's kernel, so that a process which never loads the module pays nothing. */
function carryContext(kernel: Kernel): void {
  const { submit, setTimer, setImmediate, subscribe } = kernel;
  setMember(kernel, "submit", (call, done) => void Reflect.apply(submit, kernel, [call, inCurrentContext(done)]));
  setMember(kernel, "setTimer", (delayMs, fire) => setTimer.call(kernel, delayMs, inCurrentContext(fire)));
  setMember(kernel, "setImmediate", (fire) => setImmediate.call(kernel, inCurrentContext(fire)));
  setMember(kernel, "subscribe", (channel, handle) => subscribe.call(kernel, channel, inCurrentContext(handle)));
}

/** Before Node 24 a storage works through hooks, and stays registered until it is disabled. */
function suspendWhenLeft(realm: Realm, storage: HostStorage<unknown> & { enabled?: boolean; _enable?(): void }): void {
  if (storage._enable === undefined) return;
  const state = restorable({ wasEnabled: false });
  realm.add({
    enter: () => state.wasEnabled && storage._enable?.(),
    leave() {
      state.wasEnabled = storage.enabled === true;
      HostStorage.prototype.disable.call(storage);
    },
  });
}

function createLocalHook(realm: Realm, callbacks: HookCallbacks): object {
  const hook = createHook(callbacks);
  const state = restorable({ enabled: false });
  realm.add({ enter: () => state.enabled && hook.enable(), leave: () => hook.disable() });
  return {
    enable(): object {
      state.enabled = true;
      hook.enable();
      return this;
    },
    disable(): object {
      state.enabled = false;
      hook.disable();
      return this;
    },
  };
}

const PASSED_THROUGH = [
  "AsyncResource",
  "asyncWrapProviders",
  "executionAsyncId",
  "executionAsyncResource",
  "triggerAsyncId",
];

export const createAsyncHooks = partlySimulated("async_hooks", PASSED_THROUGH, ({ kernel, realm }) => {
  carryContext(kernel);
  return {
    AsyncLocalStorage: class AsyncLocalStorage extends HostStorage<unknown> {
      constructor(...options: []) {
        super(...options);
        suspendWhenLeft(realm, this);
      }
    },
    createHook: (callbacks: HookCallbacks) => createLocalHook(realm, callbacks),
  };
});
