/** What instrumented code calls, one instance for each process. */
import { types } from "node:util";
import { runInThisContext } from "node:vm";
import { NO_HIDDEN_STATE } from "../../heap/classify";
import { active, type Recording } from "../../heap/recording";
import { written } from "../../heap/write-barrier";
import type { FuelCounter } from "../../sim/kernel";
import { FUEL } from "../instrument/guards";
import { RESERVED } from "../instrument/names";
import type { EvalSite } from "../instrument/references";
import { directEvalText, HOST_COMPILERS, processCompiler, type Compiler } from "./dynamic-code";

/** The global object of the realm that loaded code is compiled in. */
const OUTER: unknown = runInThisContext("this");
const [FUNCTION, ASYNC, GENERATOR, ASYNC_GENERATOR] = HOST_COMPILERS;
const NOT_GLOBAL = new Set<string | symbol>([...RESERVED, "eval"]);
const HIDDEN = new Set<string | symbol>(RESERVED);

export class Runtime {
  readonly outer = OUTER;
  /** Its code has changed an object without the write barrier. */
  hasUntrackedWrites = false;
  #fuelCounter: FuelCounter;
  private compilers: Map<Compiler, Compiler> | undefined;
  private scopeObject: object | undefined;
  private quiet = false;

  /** `context` gives the module on whose behalf code made from a string imports. */
  constructor(
    readonly global: object,
    fuelCounter: FuelCounter,
    readonly context: () => object,
  ) {
    this.#fuelCounter = fuelCounter;
    active.recording?.guards((counter) => (this.#fuelCounter = counter));
  }

  get fuelCounter(): FuelCounter {
    return this.#fuelCounter;
  }

  get recording(): Recording | undefined {
    return active.recording;
  }

  written<T>(object: T): T {
    return written(object);
  }

  awaited<Value>(value: Value): Value {
    if ((this.fuelCounter.fuel -= FUEL.await) < 0) this.fuelCounter.stop();
    return value;
  }

  yielded<Value>(value: Value): Value {
    if ((this.fuelCounter.fuel -= FUEL.entry) < 0) this.fuelCounter.stop();
    return value;
  }

  /** The global object, once it is known to hold `name`. */
  holder(name: string): object {
    if (!(name in this.global)) throw new ReferenceError(`${name} is not defined`);
    return this.global;
  }

  read(name: string): unknown {
    return Reflect.get(this.holder(name), name);
  }

  constant(): never {
    throw new TypeError("Assignment to constant variable.");
  }

  nameDefault(exported: object): void {
    Object.defineProperty(exported, "name", { value: "default" });
  }

  /** Swaps the host's `Function`, and its async and generator variants, for the process's own. */
  own(value: unknown): unknown {
    if (value !== FUNCTION && value !== ASYNC && value !== GENERATOR && value !== ASYNC_GENERATOR) return value;
    const host = value as Compiler;
    this.compilers ??= new Map();
    if (!this.compilers.has(host)) this.compilers.set(host, processCompiler(host, this));
    return this.compilers.get(host);
  }

  evalText(source: unknown, site: EvalSite): unknown {
    return typeof source === "string" ? directEvalText(source, site) : source;
  }

  /** Makes a variable of an indirect eval a property of the global. */
  publish(name: string, get: () => unknown, set: (value: unknown) => void): void {
    if (get() === undefined) set(Reflect.get(this.global, name));
    Reflect.defineProperty(this.global, name, { get, set, enumerable: true, configurable: true });
  }

  /** The same for a `let`, `const` or `class` of a script. It cannot be read yet, so it must hide no property. */
  publishLexical(name: string, get: () => unknown, set: (value: unknown) => void): void {
    if (name in this.global) return;
    Reflect.defineProperty(this.global, name, { get, set, enumerable: false, configurable: true });
  }

  /** The outermost scope of code that uses `with` or direct eval. It claims every name, so none reaches the host. */
  get scope(): object {
    return (this.scopeObject ??= new Proxy(Object.create(null) as object, {
      has: (_, name) => !NOT_GLOBAL.has(name),
      get: (_, name) => {
        if (name === "undefined" || typeof name === "symbol") return undefined;
        if (name === "NaN" || name === "Infinity") return Number(name);
        return this.quiet ? Reflect.get(this.global, name) : this.read(name);
      },
      set: (_, name, value) => Reflect.set(this.global, name, value),
      deleteProperty: (_, name) => Reflect.deleteProperty(this.global, name),
    }));
  }

  /** Runs a `typeof`, for which a name missing from `scope` is no error. */
  quietly(typeOf: () => string): string {
    this.quiet = true;
    try {
      return typeOf();
    } finally {
      this.quiet = false;
    }
  }

  /** The object of a `with` statement. A proxy that claims every name must not claim those of the guards. */
  withObject(object: unknown): unknown {
    if (!types.isProxy(written(object))) return object;
    return new Proxy(object as object, { has: (target, name) => !HIDDEN.has(name) && name in target });
  }

  [NO_HIDDEN_STATE](): void {}
}
