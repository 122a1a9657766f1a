/** The modules with which a program looks at its own engine. No debugger is attached, and nothing is being traced. */
import { EventEmitter } from "node:events";
import { withCode } from "./errors";
import type { Factory, Members } from "./scope";
import { partlySimulated } from "./unsupported";

const failing = (code: string, message: string) => (): never => {
  throw withCode(new Error(message), code);
};

/** These only turn a kind of question on or off. */
const SWITCH = /^\w+\.(?:enable|disable)$/;

/** `name` is "inspector" or "inspector/promises". A session can be made, but a question to it would be about the host. */
export const inspectorModule = (name: string): Factory =>
  partlySimulated(name, [], (scope) => ({
    url: () => undefined,
    close(): void {},
    waitForDebugger: failing("ERR_INSPECTOR_NOT_ACTIVE", "Inspector is not active"),
    console: Object.fromEntries(
      Object.keys(scope.builtin("console") as object).map((method) => [method, (): void => {}]),
    ),
    Session: class Session extends EventEmitter {
      post(method?: string, ...rest: unknown[]): Promise<object> | void {
        if (!SWITCH.test(method ?? "")) scope.kernel.refuse(`${name}.Session.post(${JSON.stringify(method)})`);
        if (name.endsWith("/promises")) return Promise.resolve({});
        rest.find((arg) => typeof arg === "function")?.(null, {});
      }
      connect(): void {}
      connectToMainThread(): void {}
      disconnect(): void {}
    },
  }));

export const createTraceEvents = (): Members => ({
  getEnabledCategories: () => undefined,
  createTracing: ({ categories }: { categories: string[] }) => ({
    categories: categories.join(),
    enabled: false,
    enable(): void {
      this.enabled = true;
    },
    disable(): void {
      this.enabled = false;
    },
  }),
});

export const createSea = partlySimulated("sea", [], () => {
  const fail = failing(
    "ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION",
    "Operation cannot be invoked when not in a single-executable application",
  );
  return { isSea: () => false, getAsset: fail, getRawAsset: fail, getAssetAsBlob: fail, getAssetKeys: fail };
});
