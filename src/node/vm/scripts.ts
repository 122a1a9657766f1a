/** `node:vm`. The host only checks the syntax of a script: the loader runs it. */
import host from "node:vm";
import { NO_HIDDEN_STATE } from "../../heap/classify";
import { restorable } from "../../heap/recording";
import { invalidType } from "../errors";
import type { Members, Scope } from "../scope";
import { partlySimulated } from "../unsupported";
import { Context } from "./context";

type Options = string | undefined | { timeout?: number; filename?: string; cachedData?: unknown };

interface CompileOptions {
  parsingContext?: object;
  contextExtensions?: object[];
}

const isObject = (value: unknown): value is Members => Object(value) === value;
const timeoutOf = (options: Options): number | undefined =>
  isObject(options) ? (options.timeout as number) : undefined;

export const createVm = partlySimulated("vm", ["constants"], (scope: Scope): Members => {
  const state = restorable<{ contexts: WeakMap<object, Context> | undefined }>({ contexts: undefined });

  function isContext(sandbox: unknown): boolean {
    if (!isObject(sandbox)) throw invalidType("object", "of type object", sandbox);
    return state.contexts?.has(sandbox) ?? false;
  }

  function createContext(given: unknown = {}): object {
    const isBare = typeof given === "symbol";
    const sandbox = (isBare ? {} : given) as Members;
    if (isContext(sandbox)) return sandbox;
    const context = new Context(scope, sandbox);
    const handle = isBare ? context.global : sandbox;
    (state.contexts ??= new WeakMap()).set(handle, context);
    return handle;
  }

  function contextOf(sandbox: unknown): Context {
    if (!isContext(sandbox)) throw invalidType("contextifiedObject", "an vm.Context", sandbox);
    return state.contexts?.get(sandbox as object) as Context;
  }

  class Script {
    declare cachedDataRejected?: boolean;
    readonly #source: string;

    constructor(source: unknown, options?: Options) {
      this.#source = `${source as string}`;
      new host.Script(this.#source, isObject(options) ? (options.filename as string | undefined) : options);
      if (isObject(options) && options.cachedData) this.cachedDataRejected = true;
    }

    runInThisContext(): unknown {
      return scope.modules.evaluate(this.#source, "script");
    }

    runInContext(sandbox: unknown, options?: Options): unknown {
      return contextOf(sandbox).run(this.#source, timeoutOf(options));
    }

    runInNewContext(sandbox?: unknown, options?: Options): unknown {
      return this.runInContext(createContext(sandbox), options);
    }

    createCachedData(): Buffer {
      return Buffer.alloc(0);
    }

    [NO_HIDDEN_STATE](): void {}
  }

  function compileFunction(body: string, parameters: string[] = [], options: CompileOptions = {}): unknown {
    const { parsingContext, contextExtensions = [] } = options;
    const { Function: Compiler } = parsingContext ? contextOf(parsingContext).evaluator : scope.modules;
    const made = Compiler(...parameters, body);
    if (contextExtensions.length === 0) return made;
    const scopes = contextExtensions.map((_, index) => `with(arguments[${index}])`).join("");
    return Compiler(`${scopes}return function(${parameters.join()}){${body}\n}`)(...contextExtensions) as unknown;
  }

  return {
    Script,
    createContext,
    isContext,
    compileFunction,
    createScript: (source: unknown, options?: Options) => new Script(source, options),
    runInThisContext: (source: unknown, options?: Options) => new Script(source, options).runInThisContext(),
    runInContext: (source: unknown, sandbox: unknown, options?: Options) =>
      new Script(source, options).runInContext(sandbox, options),
    runInNewContext: (source: unknown, sandbox?: unknown, options?: Options) =>
      new Script(source, options).runInNewContext(sandbox, options),
  };
});
