/** `fs.watch` and `fs.promises.watch`. Events are inotify's: they come after the change, in order, and none is lost. */
import { EventEmitter } from "node:events";
import type { Kernel, Subscription } from "../../sim/kernel";
import { Errno } from "../../types/syscall";
import { encodeName, toBoolean, toOptions, toPath, type Options } from "./arguments";
import { systemError, throwIfAborted } from "./errors";
import type { Callback } from "./drivers";

class FSWatcher extends EventEmitter {
  readonly #kernel: Kernel;
  readonly #subscription: Subscription;
  #channel: number | undefined;

  constructor(kernel: Kernel, path: string, options: Options) {
    super();
    const persistent = toBoolean(options.persistent, "options.persistent", true);
    const started = kernel.call({ name: "watch", path, recursive: toBoolean(options.recursive, "options.recursive") });
    if (started instanceof Errno) throw Object.assign(systemError(started.code, "watch", path), { filename: path });
    this.#kernel = kernel;
    this.#channel = started.channel;
    this.#subscription = kernel.subscribe(started.channel, (event) => {
      if (event.type === "change") this.emit("change", event.event, encodeName(event.filename, options.encoding));
    });
    this.#subscription.referenced = persistent;
  }

  close(): void {
    const channel = this.#channel;
    if (channel === undefined) return;
    this.#channel = undefined;
    this.#kernel.call({ name: "release", channel });
    process.nextTick(() => this.emit("close"));
  }

  ref(): this {
    this.#subscription.referenced = true;
    return this;
  }

  unref(): this {
    this.#subscription.referenced = false;
    return this;
  }
}

export function watch(kernel: Kernel, path: unknown, given?: unknown, listener?: unknown): FSWatcher {
  const options = toOptions(given);
  const watcher = new FSWatcher(kernel, toPath(path, "filename"), options);
  if (typeof given === "function") listener = given;
  if (listener) watcher.on("change", listener as Callback);
  const { signal } = options;
  const close = (): void => watcher.close();
  if (signal?.aborted) process.nextTick(close);
  else if (signal) {
    signal.addEventListener("abort", close, { once: true });
    watcher.once("close", () => signal.removeEventListener("abort", close));
  }
  return watcher;
}

/** As in Node, nothing is watched until the first event is asked for. */
export async function* watchEvents(kernel: Kernel, path: unknown, given: unknown): AsyncGenerator<object> {
  const options = toOptions(given);
  throwIfAborted(options.signal);
  const queue: object[] = [];
  let wake: (() => void) | undefined;
  const watcher = watch(kernel, path, options, (eventType: string, filename: unknown) => {
    queue.push({ __proto__: null, eventType, filename });
    wake?.();
  });
  watcher.once("close", () => wake?.());
  try {
    // Each turn waits for an event, so the machine's budget of tasks bounds it.
    for (;;) {
      throwIfAborted(options.signal);
      const event = queue.shift();
      if (event !== undefined) yield event;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    watcher.close();
  }
}
