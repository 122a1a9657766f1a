/** A module as `import` sees it. */
import { REPORTS_WRITES } from "../../heap/classify";
import { statelessProxy } from "../../heap/recording";
import { written } from "../../heap/write-barrier";

/** Reads the present value of a binding. */
export type Reader = () => unknown;

/** An export that is known to exist only once its CommonJS module has run. */
export interface LateBinding {
  read: Reader;
  /** Called just before the importer runs. False if there is no such export. */
  settle(): boolean;
}

const { propertyIsEnumerable } = Object.prototype;

export type Binding = Reader | LateBinding;

export function readerOf(binding: Binding): Reader {
  return typeof binding === "function" ? binding : binding.read;
}

export abstract class ModuleRecord {
  private plainNamespace: object | undefined;
  private interopNamespace: object | undefined;

  /** Whether it has run to its end. */
  abstract readonly finished: boolean;
  /** Whether a simulated program supplied its text. */
  abstract readonly stored: boolean;

  /** Runs it if it has not run. Returns a promise only while top-level await holds it up. */
  abstract evaluate(): Promise<void> | undefined;
  /** `interop` asks for TypeScript's view of CommonJS. `seen` ends cycles of re-exports. */
  abstract binding(name: string, interop: boolean, seen?: Set<string>): Binding | "ambiguous" | undefined;
  abstract names(seen?: Set<ModuleRecord>): string[];
  /** What `ModuleSystem.load` gives. */
  abstract exports(): unknown;

  /** `evaluate`, for the root of a graph. */
  start(): Promise<void> | undefined {
    return this.evaluate();
  }

  namespace(interop = false): object {
    const known = interop ? this.interopNamespace : this.plainNamespace;
    if (known !== undefined) return known;
    const namespace = this.buildNamespace(interop);
    if (this.namesAreKnown) written(this)[interop ? "interopNamespace" : "plainNamespace"] = namespace;
    return namespace;
  }

  protected get namesAreKnown(): boolean {
    return this.finished;
  }

  protected buildNamespace(interop: boolean, markEsModule = false): object {
    const namespace = Object.create(null) as object;
    for (const name of [...new Set(this.names())].sort()) {
      const binding = this.binding(name, interop);
      if (binding === undefined || binding === "ambiguous") continue;
      Object.defineProperty(namespace, name, { get: readerOf(binding), enumerable: true });
    }
    if (markEsModule && !("__esModule" in namespace)) Object.defineProperty(namespace, "__esModule", { value: true });
    return Object.preventExtensions(Object.defineProperty(namespace, Symbol.toStringTag, { value: "Module" }));
  }
}

/** What a `ValueRecord` stands for. */
export interface Value {
  /** Runs it, once. */
  load(): void;
  current(): unknown;
  finished(): boolean;
  stored: boolean;
  /** The text of a CommonJS module. Without one (a builtin), named imports follow later changes. */
  source?: string;
}

/** A builtin, a CommonJS module or JSON: one value, whose properties are its named exports. */
export class ValueRecord extends ModuleRecord {
  constructor(private readonly value: Value) {
    super();
  }

  get finished(): boolean {
    return this.value.finished();
  }

  get stored(): boolean {
    return this.value.stored;
  }

  evaluate(): undefined {
    this.value.load();
  }

  exports(): unknown {
    return this.value.current();
  }

  names(): string[] {
    const exports = this.exports();
    return ["default", ...(Object(exports) === exports ? Object.keys(exports as object) : [])];
  }

  /** A builtin's namespace is a view of it: defining a hundred getters would slow each start of a process. */
  protected override buildNamespace(interop: boolean): object {
    if (this.value.source !== undefined) return super.buildNamespace(interop);
    const exports = this.exports() as object;
    const has = (name: string | symbol): boolean => name === "default" || propertyIsEnumerable.call(exports, name);
    const get = (name: string | symbol): unknown => (name === "default" ? exports : Reflect.get(exports, name));
    return statelessProxy(Object.create(null) as object, {
      has: (_, name) => has(name),
      get: (_, name) => (name === Symbol.toStringTag ? "Module" : has(name) ? get(name) : undefined),
      ownKeys: () => [...new Set(this.names())].sort(),
      getOwnPropertyDescriptor: (_, name) =>
        has(name) ? { get: () => get(name), enumerable: true, configurable: true } : undefined,
      set: () => false,
      defineProperty: () => false,
      deleteProperty: (_, name) => !has(name),
    });
  }

  binding(name: string, interop: boolean): Binding {
    const { value } = this;
    const holder = (): Record<string, unknown> => Object(value.current()) as Record<string, unknown>;
    if (name === "default") {
      if (!interop || value.source === undefined) return () => value.current();
      return () => (holder().__esModule && "default" in holder() ? holder().default : value.current());
    }
    let fixed = false;
    let snapshot: unknown;
    return {
      read: () => (fixed ? snapshot : holder()[name]),
      settle: () => {
        if (!value.finished()) return true;
        if (value.source === undefined) return name in holder() || holder()[name] !== undefined;
        // Node copies the named exports of CommonJS once it has run; code compiled by tsc reads them at each use.
        if (!interop) [fixed, snapshot] = [true, holder()[name]];
        return name in holder() || value.source.includes(`exports.${name}`);
      },
    };
  }

  [REPORTS_WRITES](): void {}
}
