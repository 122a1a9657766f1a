/**
 * `node:async_hooks`. Context follows the machine's tasks as it follows Node's. Hooks slow every promise in the thread,
 * so those of a process are on only while it is entered.
 */
import { AsyncLocalStorage as HostStorage, AsyncResource, createHook, type HookCallbacks } from "node:async_hooks";
import { restorable } from "../heap/recording";
import { partlySimulated } from "./unsupported";
import type { Realm } from "./realm";
import { wrapCallbacks } from "./wrap-callbacks";

function inCurrentContext<Args extends unknown[]>(callback: (...args: Args) => void): (...args: Args) => void {
  const resource = new AsyncResource("SimulatedTask");
  return (...args) => resource.runInAsyncScope(callback, undefined, ...args);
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
  wrapCallbacks(kernel, inCurrentContext);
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
