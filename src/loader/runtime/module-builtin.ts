/** `node:module` for one process. Whatever would hook the loading of files is refused. */
import hostModule, { builtinModules, isBuiltin, SourceMap } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Importer } from "../catalog";
import { nodeModulesPaths } from "../resolve/resolver";
import { argumentError, Module, type CommonJs } from "./commonjs";
import { HOOK_REMEDY } from "./require-hooks";

const WRAPPER = ["(function (exports, require, module, __filename, __dirname) { ", "\n});"] as const;

function pathOf(location: unknown): string {
  const text = String(location);
  const path = text.startsWith("file:") ? fileURLToPath(text) : text;
  if (isAbsolute(path)) return path.endsWith("/") ? join(path, "noop.js") : path;
  throw argumentError(
    "ERR_INVALID_ARG_VALUE",
    `The argument 'filename' must be a file URL or an absolute path: ${text}`,
  );
}

export function createModuleBuiltin(system: CommonJs): object {
  const { host } = system.modules;
  const importerOf = (parent: Module | undefined): Importer =>
    parent?.filename ? { path: parent.filename, stored: false } : system.modules.entry;

  function ProcessModule(id = "", parent?: Module): Module {
    return new Module(system, id, dirname(id), parent);
  }

  const hooks = (target: object, label: string, values: Record<string, unknown>): void => {
    for (const [name, value] of Object.entries(values)) {
      const set = (): never => host.refuse(`replacing ${label}.${name}`, HOOK_REMEDY);
      Object.defineProperty(target, name, { get: () => value, set, enumerable: true });
    }
  };
  const { require, load, _compile } = Module.prototype;
  hooks(ProcessModule.prototype as object, "Module.prototype", { require, load, _compile });
  hooks(ProcessModule, "Module", {
    _cache: system.cache,
    _extensions: system.extensions,
    _load: (specifier: string, parent?: Module) => system.require(specifier, parent, importerOf(parent)),
    _resolveFilename: (specifier: string, parent?: Module, _isMain?: boolean, options?: { paths?: string[] }) =>
      system.resolve(specifier, importerOf(parent), options?.paths),
    _nodeModulePaths: (folder: string) => nodeModulesPaths(resolve(folder)),
    wrap: (source: string) => WRAPPER[0] + source + WRAPPER[1],
  });
  Object.defineProperty(ProcessModule, "name", { value: "Module" });
  Object.defineProperty(ProcessModule, Symbol.hasInstance, { value: (value: unknown) => value instanceof Module });
  return Object.assign(ProcessModule, {
    Module: ProcessModule,
    SourceMap,
    ...("stripTypeScriptTypes" in hostModule && { stripTypeScriptTypes: hostModule.stripTypeScriptTypes }),
    builtinModules: [...builtinModules],
    globalPaths: [],
    wrapper: [...WRAPPER],
    isBuiltin: (name: string) => isBuiltin(name),
    createRequire(location: string | URL): object {
      const path = pathOf(location);
      const module = new Module(system, path, dirname(path), undefined);
      module.filename = path;
      return system.requireFor(module, { path, stored: host.readStored(path) !== undefined });
    },
    // Named imports of builtins are always in step, and nothing is cached on disk or mapped.
    syncBuiltinESMExports: () => undefined,
    findSourceMap: () => undefined,
    enableCompileCache: () => ({ status: 3 }),
    flushCompileCache: () => undefined,
    getCompileCacheDir: () => undefined,
    constants: { compileCacheStatus: { FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 } },
    register: () => host.refuse("module.register", HOOK_REMEDY),
    registerHooks: () => host.refuse("module.registerHooks", HOOK_REMEDY),
    runMain: () => host.refuse("module.runMain", "Start the file with child_process.fork."),
  });
}
