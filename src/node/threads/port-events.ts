/** The listeners of a port. As in Node, those added with `on` get the value, and those added with `addEventListener` an event. */
import type { Callback } from "../callback";
import type { Members } from "../scope";

type Listener = Callback | { handleEvent: Callback };
type Options = boolean | { once?: boolean; signal?: AbortSignal } | undefined;

interface Entry {
  listener: Listener;
  getsEvent: boolean;
  once: boolean;
}

export const DISPATCH = Symbol("dispatch");
export const LISTENERS_CHANGED = Symbol("listeners changed");

/** The host's own methods are not used, since they read its clock and catch what a dying process throws. */
export class PortEvents extends EventTarget {
  readonly #entries = new Map<string, readonly Entry[]>();
  readonly #handlers = new Map<string, Callback>();

  /** The first listener of this type has been added, or the last removed. */
  [LISTENERS_CHANGED](_type: string, _any: boolean): void {}

  [DISPATCH](type: string, data?: unknown, ports: readonly object[] = [], given?: object): boolean {
    const entries = this.#entries.get(type) ?? [];
    const event = given ?? { type, data, ports, target: this, currentTarget: this, origin: "", source: null };
    for (const { listener, getsEvent, once } of entries) {
      if (!this.#has(type, listener)) continue;
      if (once) this.off(type, listener);
      if (typeof listener === "function") listener.call(this, getsEvent ? event : data);
      else listener.handleEvent(event);
    }
    return entries.length > 0;
  }

  override addEventListener(type: string, listener: unknown, options?: Options): void {
    const { once = false, signal } = typeof options === "object" ? (options ?? {}) : {};
    if (!listener || signal?.aborted) return;
    signal?.addEventListener("abort", () => this.off(type, listener as Listener), { once: true });
    this.#add(type, { listener: listener as Listener, getsEvent: true, once });
  }

  override removeEventListener(type: string, listener: unknown): void {
    this.off(type, listener as Listener);
  }

  override dispatchEvent(event: Event): boolean {
    this[DISPATCH](event.type, (event as MessageEvent).data, [], event);
    return !event.defaultPrevented;
  }

  on(type: string, listener: Listener): this {
    return this.#add(type, { listener, getsEvent: false, once: false });
  }

  addListener(type: string, listener: Listener): this {
    return this.on(type, listener);
  }

  once(type: string, listener: Listener): this {
    return this.#add(type, { listener, getsEvent: false, once: true });
  }

  off(type: string, listener: Listener): this {
    if (!this.#has(type, listener)) return this;
    const rest = (this.#entries.get(type) ?? []).filter((entry) => entry.listener !== listener);
    if (rest.length > 0) this.#entries.set(type, rest);
    else this.removeAllListeners(type);
    return this;
  }

  removeListener(type: string, listener: Listener): this {
    return this.off(type, listener);
  }

  removeAllListeners(type?: string): this {
    for (const each of type === undefined ? this.eventNames() : [type]) {
      this.#handlers.delete(each);
      if (this.#entries.delete(each)) this[LISTENERS_CHANGED](each, false);
    }
    return this;
  }

  emit(type: string, value?: unknown): boolean {
    return this[DISPATCH](type, value);
  }

  listenerCount(type: string): number {
    return this.#entries.get(type)?.length ?? 0;
  }

  eventNames(): string[] {
    return [...this.#entries.keys()];
  }

  setMaxListeners(): void {}

  getMaxListeners(): number {
    return 0;
  }

  #has(type: string, listener: Listener): boolean {
    return this.#entries.get(type)?.some((entry) => entry.listener === listener) ?? false;
  }

  #add(type: string, entry: Entry): this {
    if (this.#has(type, entry.listener)) return this;
    this.#entries.set(type, [...(this.#entries.get(type) ?? []), entry]);
    if (this.listenerCount(type) === 1) this[LISTENERS_CHANGED](type, true);
    return this;
  }

  static {
    for (const type of ["message", "messageerror"]) {
      Object.defineProperty(this.prototype as object as Members, `on${type}`, {
        configurable: true,
        get(this: PortEvents): Callback | null {
          return this.#handlers.get(type) ?? null;
        },
        set(this: PortEvents, handler: unknown): void {
          this.removeEventListener(type, this.#handlers.get(type));
          this.#handlers.delete(type);
          if (typeof handler !== "function") return;
          this.addEventListener(type, handler);
          this.#handlers.set(type, handler as Callback);
        },
      });
    }
  }
}
