/** Code that is made at run time. It goes through the loader, so it sees the process's globals and dies with it. */
import { setMember } from "../../types/members";
import { awaitingHost } from "../background";
import type { Callback } from "../callback";
import type { Members, Scope } from "../scope";

/** Cheap enough to make for every process, which the loader's is not; it is needed as `Function.prototype.constructor`. */
export function createFunction(scope: Scope): unknown {
  const simulated = function Function(...args: string[]): unknown {
    const made = (scope.modules.Function as Callback)(...args) as object;
    return new.target === undefined || new.target === simulated
      ? made
      : Object.setPrototypeOf(made, new.target.prototype);
  };
  simulated.prototype = Function.prototype;
  return simulated;
}

const FUNCTION_KINDS = [async function () {}, function* () {}, async function* () {}];

/** `AsyncFunction` and the like have no global name, so they are replaced. `current` holds the process that is entered. */
export function guardFunctionKinds(current: { scope: Scope | undefined }): void {
  for (const sample of FUNCTION_KINDS) {
    const make = (Host: Callback, args: unknown[]): object => {
      // The host's constructor checks the syntax, and joins the parts as the language says.
      const made = Host(...args) as Callback;
      return current.scope === undefined ? made : (current.scope.modules.evaluate(`(${made.toString()})`) as object);
    };
    const value = new Proxy(sample.constructor as Callback, {
      construct: make,
      apply: (Host, _this, args) => make(Host, args),
    });
    Object.defineProperty(Object.getPrototypeOf(sample), "constructor", { value });
  }
}

export function createEval(scope: Scope): Callback {
  return (source) => (typeof source === "string" ? scope.modules.evaluate(source) : source);
}

export function createWebAssembly({ kernel }: Scope): object {
  const host = Reflect.get(globalThis, "WebAssembly") as object;
  const simulated = Object.create(host) as Members;
  for (const method of ["compile", "instantiate"]) simulated[method] = awaitingHost(kernel, host, method);
  for (const method of ["compile", "instantiate"]) {
    setMember(simulated, `${method}Streaming`, async (response: Response | Promise<Response>, ...rest: unknown[]) =>
      (simulated[method] as Callback)(await (await response).arrayBuffer(), ...rest),
    );
  }
  return simulated;
}
