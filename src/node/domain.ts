/** `node:domain`. The host's would change the whole thread, so this one follows the process's tasks by an `AsyncLocalStorage`. */
import { EventEmitter } from "node:events";
import { active } from "../heap/recording";
import { DEAD, type Kernel } from "../sim/kernel";
import type { Callback } from "./callback";
import type { Members, Scope } from "./scope";
import { wrapCallbacks } from "./wrap-callbacks";

type Member = EventEmitter & { domain?: unknown };

/** By the time that the process hears of a task's error, the task's context is gone. */
function catchInTasks(kernel: Kernel, begin: () => void, handle: (error: unknown) => boolean): void {
  const guarded =
    <Args extends unknown[]>(callback: (...args: Args) => void) =>
    (...args: Args): void => {
      begin();
      try {
        callback(...args);
      } catch (error) {
        if (error === DEAD || !handle(error)) throw error;
      }
    };
  wrapCallbacks(kernel, guarded);
}

function tag(error: unknown, facts: Members): unknown {
  if (Object(error) !== error) return error;
  for (const [key, value] of Object.entries(facts))
    Reflect.defineProperty(error as object, key, {
      value,
      enumerable: key !== "domain",
      writable: true,
      configurable: true,
    });
  return error;
}

export function createDomain(scope: Scope): Members {
  active.recording?.refuse("node:domain");
  const { AsyncLocalStorage } = scope.builtin("async_hooks") as typeof import("node:async_hooks");
  /** The domains that have been entered, outermost first. */
  const storage = new AsyncLocalStorage<readonly Domain[]>();
  const stack = (): readonly Domain[] => storage.getStore() ?? [];
  const adopted = new WeakSet<Member>();

  class Domain extends EventEmitter {
    readonly members: Member[] = [];

    enter(): void {
      storage.enterWith([...stack(), this]);
    }

    exit(): void {
      if (stack().includes(this)) storage.enterWith(stack().slice(0, stack().lastIndexOf(this)));
    }

    run(action: Callback, ...args: unknown[]): unknown {
      return this.bind(action).apply(this, args);
    }

    /** A throw leaves the domain entered, so that it gets the error. */
    bind(action: Callback): Callback {
      const [enter, exit] = [(): void => this.enter(), (): void => this.exit()];
      return function bound(this: unknown, ...args: unknown[]): unknown {
        enter();
        const result = action.apply(this, args);
        exit();
        return result;
      };
    }

    intercept(action: Callback): Callback {
      const bound = this.bind(action);
      const fail = (error: Error): void =>
        void this.emit("error", tag(error, { domain: this, domainBound: action, domainThrown: false }));
      return function intercepted(this: unknown, error: unknown, ...args: unknown[]): unknown {
        return error instanceof Error ? fail(error) : bound.apply(this, args);
      };
    }

    add(member: Member): void {
      if (member.domain instanceof Domain) member.domain.remove(member);
      this.members.push(tag(member, { domain: this }) as Member);
      if (typeof member.emit === "function" && !adopted.has(member)) adopt(member);
    }

    remove(member: Member): void {
      member.domain = null;
      if (this.members.includes(member)) this.members.splice(this.members.indexOf(member), 1);
    }
  }

  function adopt(member: Member): void {
    const emit = member.emit as Callback;
    adopted.add(member);
    const value = (event: unknown, ...args: unknown[]): unknown => {
      const { domain } = member;
      if (!(domain instanceof Domain)) return emit.call(member, event, ...args);
      if (event !== "error" || member.listenerCount("error") > 0) return domain.bind(emit).call(member, event, ...args);
      domain.emit("error", tag(args[0], { domain, domainEmitter: member, domainThrown: false }));
      return false;
    };
    Object.defineProperty(member, "emit", { value, writable: true, configurable: true });
  }

  /** Gives the error to the innermost domain that listens. What its handler throws goes to the next. */
  function handle(error: unknown): boolean {
    const domain = stack().findLast((each) => each.listenerCount("error") > 0);
    if (domain === undefined) return false;
    storage.enterWith(stack().slice(0, stack().indexOf(domain)));
    try {
      domain.emit("error", tag(error, { domain, domainThrown: true }));
    } catch (thrown) {
      if (thrown === DEAD || !handle(thrown)) throw thrown;
    }
    storage.enterWith([]);
    return true;
  }

  // A task belongs to the innermost domain alone.
  catchInTasks(scope.kernel, () => stack().length > 1 && storage.enterWith(stack().slice(-1)), handle);
  scope.lifecycle.offerToDomain = handle;
  const innermost = { get: () => stack().at(-1) ?? null, set(): void {}, enumerable: true, configurable: true };
  Object.defineProperty(scope.builtin("process"), "domain", innermost);
  const create = (): Domain => new Domain();
  return Object.defineProperty({ Domain, create, createDomain: create }, "active", innermost);
}
