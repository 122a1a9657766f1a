/** Code that a program makes from strings: `new Function` and `eval`. */
import { runInThisContext } from "node:vm";
import type { FuelCounter } from "../../sim/kernel";
import { TextCache } from "../compile/text-cache";
import { compileFactory, type Factory } from "../compile/unit";
import { factoryBody, instrumentDirectEval, instrumentFunction, instrumentGlobalCode } from "../instrument/instrument";
import type { EvalSite } from "../instrument/references";
import { messageOf } from "../problems";

export type Compiler = FunctionConstructor;

/** The process that the code is made for. */
interface Owner {
  readonly global: object;
  readonly fuelCounter: FuelCounter;
  context(): object;
}

export const HOST_COMPILERS = runInThisContext(
  "[function () {}, async function () {}, function* () {}, async function* () {}].map((f) => f.constructor)",
) as [Compiler, Compiler, Compiler, Compiler];

const FILENAME = "<anonymous>";
const functions = new TextCache<Factory<object>>();
const evalTexts = new TextCache<string>();
let evaluator: Factory<(text: string) => unknown> | undefined;

/** The process's own version of one of `HOST_COMPILERS`. */
export function processCompiler(host: Compiler, runtime: Owner): Compiler {
  function compiler(...parts: unknown[]): object {
    const texts = parts.map((part) => `${part as string}`);
    const key = `${host.name}:${texts.map((text) => text.length).join()}:${texts.join("")}`;
    // The host's compiler checks the syntax and lays out the text. What it makes is never called.
    const factory = functions.get(key, () => compileFactory(instrumentFunction(String(host(...texts))), FILENAME));
    const made = factory(runtime.global, runtime.fuelCounter, runtime, runtime.context());
    const subclass: unknown = new.target;
    if (subclass === undefined || subclass === compiler) return made;
    return Object.setPrototypeOf(made, (subclass as Compiler).prototype) as object;
  }
  compiler.prototype = host.prototype;
  return Object.defineProperties(compiler, { name: { value: host.name }, length: { value: 1 } }) as Compiler;
}

export function directEvalText(source: string, site: EvalSite): string {
  return evalTexts.get(`direct:${site.join()}:${source}`, () => parsing(() => instrumentDirectEval(source, site)));
}

export function evaluateGlobally(source: string, runtime: Owner, kind = "global"): unknown {
  if (typeof source !== "string") return source;
  const text = evalTexts.get(`${kind}:${source}`, () => parsing(() => instrumentGlobalCode(source, kind === "script")));
  evaluator ??= compileFactory(factoryBody("function(){return eval(arguments[0])}", true), FILENAME);
  return evaluator(runtime.global, runtime.fuelCounter, runtime, runtime.context()).call(runtime.global, text);
}

function parsing(instrument: () => string): string {
  try {
    return instrument();
  } catch (error) {
    if ((error as Error).name !== "SyntaxError") throw error;
    throw new SyntaxError(messageOf(error).replace(/ \(\d+:\d+\)$/, ""), { cause: error });
  }
}
