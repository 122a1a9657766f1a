/**
 * A context of `node:vm`. A real one would have the host's clock and could not be killed, so this is only another global
 * object for guarded code: its names are the sandbox's, and behind those the language's. Classes are the process's own.
 */
import { active } from "../../heap/recording";
import { written } from "../../heap/write-barrier";
import type { Evaluator } from "../../loader";
import type { FuelCounter } from "../../sim/kernel";
import { withCode } from "../errors";
import { INTRINSICS } from "../global";
import { defineLazy } from "../lazy";
import { v8Flags } from "../memory";
import type { Members, Scope } from "../scope";

/** The language's globals that differ between processes. */
const OF_PROCESS = "Atomics Date FinalizationRegistry Intl JSON Math Reflect WeakRef WebAssembly".split(" ");
const SILENT_METHODS = "assert debug dir error group groupEnd info log table time timeEnd trace warn".split(" ");

/** A unit of work takes about a nanosecond. The cap lets a timeout come before the loop counts as a hang. */
const WORK_PER_MS = 1_000_000;
const MAX_TIMEOUT_WORK = 100_000_000;

function globalOver(sandbox: Members, language: Members): Members {
  const holder = (name: string | symbol): Members => (name in sandbox ? sandbox : language);
  return new Proxy(Object.create(null) as Members, {
    has: (_, name) => name in sandbox || name in language,
    get: (_, name) => Reflect.get(holder(name), name) as unknown,
    set: (_, name, value) => Reflect.set(written(sandbox), name, value),
    deleteProperty: (_, name) => Reflect.deleteProperty(written(holder(name)), name),
    // A proxy may have a fixed property only if its target has it too.
    defineProperty: (fixed, name, descriptor) =>
      Reflect.defineProperty(written(sandbox), name, descriptor) &&
      (descriptor.configurable !== false ||
        Reflect.defineProperty(fixed, name, Reflect.getOwnPropertyDescriptor(sandbox, name)!)),
    getPrototypeOf: () => Object.prototype,
    ownKeys: () => [...new Set([...Reflect.ownKeys(language), ...Reflect.ownKeys(sandbox)])],
    getOwnPropertyDescriptor(fixed, name) {
      const descriptor = Reflect.getOwnPropertyDescriptor(holder(name), name);
      if (name in fixed) return descriptor;
      return (
        descriptor && {
          ...descriptor,
          configurable: true,
          enumerable: name in sandbox && descriptor.enumerable === true,
        }
      );
    },
  });
}

export class Context {
  readonly global: Members;
  readonly evaluator: Evaluator;
  private workLeft = Infinity;
  private timeoutMs = 0;

  constructor(
    private readonly scope: Scope,
    sandbox: Members,
  ) {
    active.recording?.refuse("a vm context");
    const language: Members = {};
    this.global = globalOver(sandbox, language);
    this.evaluator = scope.modules.evaluatorFor(this.global, this.meter(scope.kernel.fuelCounter));
    for (const name of INTRINSICS) language[name] = (globalThis as Members)[name];
    for (const name of OF_PROCESS) defineLazy(language, name, () => scope.global[name]);
    Object.assign(language, {
      globalThis: this.global,
      Function: this.evaluator.Function,
      eval: (source: string) => this.evaluator.evaluate(source),
      console: Object.fromEntries(SILENT_METHODS.map((name) => [name, (): void => {}])),
      ...(scope.get(v8Flags).exposesGc && { gc(): void {} }),
    });
  }

  run(source: string, timeoutMs: number | undefined): unknown {
    if (timeoutMs === undefined || this.workLeft !== Infinity) return this.evaluator.evaluate(source, "script");
    [this.workLeft, this.timeoutMs] = [Math.min(timeoutMs * WORK_PER_MS, MAX_TIMEOUT_WORK), timeoutMs];
    try {
      return this.evaluator.evaluate(source, "script");
    } finally {
      const timedOut = this.workLeft < 0;
      this.workLeft = Infinity;
      if (timedOut) this.scope.kernel.sleep(timeoutMs);
    }
  }

  /** The process's fuel. Once the time is up every guard throws, so the script cannot catch the error. */
  private meter(counter: FuelCounter): FuelCounter {
    const spend = (units: number): void => {
      if ((this.workLeft -= units) >= 0) return;
      throw withCode(new Error(`Script execution timed out after ${this.timeoutMs}ms`), "ERR_SCRIPT_EXECUTION_TIMEOUT");
    };
    return {
      get fuel(): number {
        return counter.fuel;
      },
      set fuel(left: number) {
        spend(counter.fuel - left);
        counter.fuel = left;
      },
      stop: () => counter.stop(),
    };
  }
}
