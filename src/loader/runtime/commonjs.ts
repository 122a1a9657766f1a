/** `module` and `require` for one process. A module, the cache and the hooks have paths as programs write them. */
import { dirname, join, resolve } from "node:path/posix";
import { NO_HIDDEN_STATE, REPORTS_WRITES } from "../../heap/classify";
import { active } from "../../heap/recording";
import { written } from "../../heap/write-barrier";
import type { PathSyntax } from "../../sim/os";
import { isBuiltin } from "../builtin-names";
import type { Importer } from "../catalog";
import type { Unit } from "../compile/unit";
import type { ModuleHost } from "../contract";
import { isPathSpecifier, nodeModulesPaths, type Resolution } from "../resolve/resolver";
import { ModuleContext, type ModuleOwner } from "./context";
import {
  createExtensions,
  hookFor,
  LOAD_FILE,
  used,
  type Extensions,
  type Hook,
  type Replaceable,
} from "./require-hooks";
import type { ImportSite } from "./sources";

/** What `require` needs of its process. */
export interface CommonJsOwner extends ModuleOwner {
  readonly host: ModuleHost;
  readonly entry: Importer;
  readonly moduleBuiltin: object;
  mainPath: string | undefined;
  readonly graph: ModuleOwner["graph"] & { require(unit: Unit, module: Module, site: ImportSite): void };
  builtin(name: string): unknown;
}

export const WRAPPER = ["(function (exports, require, module, __filename, __dirname) { ", "\n});"] as const;

type ModuleFile = Pick<Unit, "path" | "folder">;

/** Its prototype is frozen, because all processes share it. */
export class Module {
  id: string;
  path: string;
  exports: unknown = {};
  filename: string | null = null;
  loaded = false;
  children: Module[] = [];
  readonly #system: CommonJs;
  #parent: Module | null | undefined;
  #paths: string[] | undefined;
  /** The file that it runs. It is the same in every process, so a checkpoint need not restore it. */
  #importer: Importer | undefined;

  constructor(system: CommonJs, id: string, folder: string, parent: Module | null | undefined) {
    this.id = id;
    this.path = folder;
    this.#system = system;
    this.#parent = parent;
    parent?.children?.push(this);
    active.recording?.capture(2, 2, (index, value) => {
      if (index < 0) return index === ~0 ? (this.#parent = value as Module) : (this.#paths = value as string[]);
      return index === 0 ? this.#parent : this.#paths;
    });
  }

  get parent(): Module | null | undefined {
    return this.#parent;
  }

  set parent(parent: Module | null | undefined) {
    this.#parent = parent;
  }

  get paths(): string[] {
    const { inward, outward } = this.#system.paths;
    return (this.#paths ??= nodeModulesPaths(inward(this.path)).map(outward));
  }

  set paths(paths: string[]) {
    this.#paths = paths;
  }

  require(specifier: string): unknown {
    return this.#system.request(specifier, this, this.#system.importerOf(this));
  }

  load(filename: string): void {
    written(this).filename = filename;
    const hook = hookFor(this.#system.extensions, filename);
    if (hook) hook(this, filename);
    else this[LOAD_FILE](filename);
    this.loaded = true;
  }

  [LOAD_FILE](filename: string): void {
    const unit = this.#system.unitAt(this.#system.paths.inward(filename));
    if (unit.factory === undefined) this.#system.run(this, unit);
    else this._compile(unit.source, filename);
  }

  _compile(source: string, filename: string): unknown {
    written(this).filename ??= filename;
    const { sources } = this.#system.modules;
    const path = sources.paths.inward(filename);
    const unit = sources.holding(path, source) ?? sources.fromText(path, source, undefined);
    return this.#system.evaluate(this, unit, { importer: unit, specifier: filename });
  }

  [NO_HIDDEN_STATE](): void {}

  [REPORTS_WRITES](): void {}

  static importerOf(module: object): Importer | undefined {
    return #importer in module ? module.#importer : undefined;
  }

  /** Nothing, unless the program has looked at them. */
  static pathsOf(module: object): string[] | undefined {
    return #paths in module ? module.#paths : undefined;
  }

  static runs(module: Module, importer: Importer): void {
    if (#importer in module) module.#importer = importer;
  }

  static {
    const own = (name: string) =>
      function (this: Module, value: unknown): void {
        Object.defineProperty(this, name, { value, writable: true, configurable: true, enumerable: true });
      };
    for (const name of ["require", "load", "_compile"] as const) {
      const method = this.prototype[name];
      const get = function (this: Module): unknown {
        return (#system in this && this.#system.hooks?.methods.replaced(name)) || method;
      };
      Object.defineProperty(this.prototype, name, { get, set: own(name) });
    }
    Object.defineProperty(this.prototype, "constructor", {
      get(this: Module): object {
        return #system in this ? this.#system.modules.moduleBuiltin : Object;
      },
    });
    Object.freeze(this.prototype);
  }
}

export function argumentError(code: string, message: string): TypeError {
  return Object.assign(new TypeError(message), { code });
}

function checkSpecifier(specifier: unknown): void {
  if (typeof specifier !== "string")
    throw argumentError("ERR_INVALID_ARG_TYPE", 'The "id" argument must be of type string');
  if (specifier === "") throw argumentError("ERR_INVALID_ARG_VALUE", "The argument 'id' must be a non-empty string");
}

export class CommonJs {
  readonly cache = Object.create(null) as Record<string, Module | undefined>;
  readonly extensions: Extensions = createExtensions();
  /** Set once the process has loaded `node:module`. */
  hooks: Record<"statics" | "methods", Replaceable> | undefined;
  /** Those that are the parents of preloaded modules, and have yet to run. */
  readonly announced = new Map<string, Module>();
  main: Module | undefined;
  private rootModule: Module | undefined;

  constructor(readonly modules: CommonJsOwner) {}

  get paths(): PathSyntax {
    return this.modules.host.paths;
  }

  /** These three are Node's `module.require`, `Module._load` and its inside. The first two give way to a replacement. */
  require(specifier: string, parent: Module | undefined, importer: Importer): unknown {
    const isOwn = parent !== undefined && Object.hasOwn(parent, "require");
    const hook = isOwn ? used(parent.require as Hook) : parent && this.hooks?.methods.replaced("require");
    return hook ? hook.call(parent, specifier) : this.request(specifier, parent, importer);
  }

  request(specifier: string, parent: Module | undefined, importer: Importer): unknown {
    checkSpecifier(specifier);
    const hook = this.hooks?.statics.replaced("_load");
    return hook
      ? hook.call(this.modules.moduleBuiltin, specifier, parent, false)
      : this.find(specifier, parent, importer);
  }

  find(specifier: string, parent: Module | undefined, importer: Importer): unknown {
    const named = this.resolveByHook(specifier, parent) ?? this.resolveInPaths(specifier, parent);
    if (named !== undefined && this.cache[named]) return this.cache[named].exports;
    const site = { importer, specifier: named ?? specifier };
    const { path, builtin } = this.modules.sources.resolve(site, "require");
    if (builtin) return this.modules.builtin(path);
    const cached = this.cache[this.paths.outward(path)];
    if (cached === undefined) {
      const module =
        this.loadByHook(path, parent) ?? this.loadUnit(this.modules.sources.unit(path, site), parent, site);
      return module.exports;
    }
    if (parent?.children?.includes(cached) === false) parent.children.push(cached);
    return cached.exports;
  }

  load(unit: Unit, parent: Module | undefined, site: ImportSite): Module {
    return this.loadByHook(unit.path, parent) ?? this.loadUnit(unit, parent, site);
  }

  evaluate(module: Module, unit: Unit, site: ImportSite): unknown {
    return unit.shape === undefined ? this.run(module, unit) : this.modules.graph.require(unit, module, site);
  }

  unitAt(path: string): Unit {
    return this.modules.sources.unit(path, { importer: { path, stored: false }, specifier: path });
  }

  importerOf(parent: Module | null | undefined): Importer {
    const filename = parent?.filename ?? parent?.id;
    if (!parent || !filename) return this.modules.entry;
    const path = this.paths.inward(filename);
    const known = Module.importerOf(parent);
    return known?.path === path ? known : { path, stored: false };
  }

  private resolveByHook(specifier: string, parent: Module | undefined, options?: object): string | undefined {
    const hook = this.hooks?.statics.replaced("_resolveFilename");
    return hook?.call(this.modules.moduleBuiltin, specifier, parent, false, options) as string | undefined;
  }

  /** Follows `module.paths`, if the program has added to them. Nothing, if the name is in none of them. */
  resolveInPaths(specifier: string, parent: Module | undefined): string | undefined {
    const folders = parent && Module.pathsOf(parent);
    if (!folders || isBuiltin(specifier) || isPathSpecifier(this.paths.inward(specifier))) return undefined;
    const importer = this.importerOf(parent);
    const usual = this.searchPaths(specifier, importer) ?? [];
    if (folders.every((folder) => usual.includes(folder))) return undefined;
    for (const folder of folders) {
      const name = usual.includes(folder) ? specifier : join(this.absolute(folder), specifier);
      try {
        return this.resolve(name, importer);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
      }
    }
    return undefined;
  }

  /** What a replaced `Module.wrap` makes of a module is a function, which then runs as its body. */
  private wrapped(unit: Unit): Unit {
    const wrap = this.hooks?.statics.replaced("wrap");
    if (!wrap) return unit;
    const text = String(wrap.call(this.modules.moduleBuiltin, unit.source.replace(/^#!/, "//"))).replace(/;\s*$/, "");
    if (text === `${WRAPPER[0]}${unit.source}${WRAPPER[1].slice(0, -1)}`) return unit;
    const body = `return (${text}).call(this, exports, require, module, __filename, __dirname);`;
    return this.modules.sources.fromText(unit.path, body, "commonjs");
  }

  private loadByHook(path: string, parent: Module | undefined): Module | undefined {
    const methods = this.hooks?.methods;
    if (!(hookFor(this.extensions, path) ?? methods?.replaced("load") ?? methods?.replaced("_compile")))
      return undefined;
    return this.loadWith({ path, folder: dirname(path) }, parent, (module) => module.load(this.paths.outward(path)));
  }

  private loadUnit(unit: Unit, parent: Module | undefined, site: ImportSite): Module {
    return this.loadWith(unit, parent, (module) => this.evaluate(module, unit, site));
  }

  private loadWith(file: ModuleFile, parent: Module | undefined, evaluate: (module: Module) => void): Module {
    const module = this.create(file, parent);
    const filename = this.paths.outward(file.path);
    this.cache[filename] = module;
    try {
      evaluate(module);
      module.loaded = true;
    } finally {
      if (!module.loaded) {
        delete this.cache[filename];
        const index = parent?.children?.indexOf(module) ?? -1;
        if (index >= 0) parent!.children.splice(index, 1);
      }
    }
    return module;
  }

  create(unit: ModuleFile, parent: Module | undefined): Module {
    const announced = this.announced.get(unit.path);
    if (announced && this.announced.delete(unit.path)) return written(announced);
    const isMain = this.main === undefined && unit.path === this.modules.mainPath;
    // Old programs take a missing `module.parent` to mean that they are the main one.
    const [filename, folder] = [this.paths.outward(unit.path), this.paths.outward(unit.folder)];
    const module = new Module(this, isMain ? "." : filename, folder, isMain ? null : (parent ?? this.root()));
    module.filename = filename;
    if (isMain) this.main = module;
    return module;
  }

  run(module: Module, unit: Unit): unknown {
    const { runtime, sources } = this.modules;
    if (unit.factory === undefined) return (written(module).exports = sources.parseJson(unit));
    const body = this.wrapped(unit);
    const context = new ModuleContext(this.modules, body);
    const wrapper = (body.factory ?? unit.factory)(runtime.global, runtime.fuelCounter, runtime, context);
    const [filename, folder] = [this.paths.outward(unit.path), this.paths.outward(unit.folder)];
    return wrapper.call(module.exports, module.exports, this.requireFor(module, unit), module, filename, folder);
  }

  requireFor(module: Module, importer: Importer): object {
    Module.runs(module, importer);
    const require = (specifier: string): unknown => this.require(specifier, module, importer);
    const resolve = (specifier: string, options?: { paths?: string[] }): string =>
      this.resolveByHook(specifier, module, options) ??
      (options?.paths ? undefined : this.resolveInPaths(specifier, module)) ??
      this.resolve(specifier, importer, options?.paths);
    // Named first: V8 would put a function that is written straight into a property into the old generation.
    const paths = (specifier: string): string[] | null => this.searchPaths(specifier, importer);
    resolve.paths = paths;
    require.resolve = resolve;
    require.main = this.main;
    require.extensions = this.extensions;
    require.cache = this.cache;
    return require;
  }

  resolve(specifier: string, importer: Importer, folders?: readonly string[]): string {
    checkSpecifier(specifier);
    const from = (at: Importer): Resolution => this.modules.sources.resolve({ importer: at, specifier }, "require");
    const importers = folders?.map((folder) => ({
      path: join(this.absolute(folder), "[paths]"),
      stored: false,
    }));
    const last = importers === undefined ? importer : (importers.pop() ?? { path: "/[paths]", stored: false });
    for (const at of importers ?? []) {
      try {
        const { builtin, path } = from(at);
        return builtin ? specifier : this.paths.outward(path);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
      }
    }
    const { builtin, path } = from(last);
    return builtin ? specifier : this.paths.outward(path);
  }

  /** The simulation's path of one that a program gave. */
  absolute(given: string): string {
    const path = this.paths.inward(given);
    if (path.startsWith("/")) return resolve(path);
    return resolve(this.paths.inward((this.modules.builtin("process") as NodeJS.Process).cwd()), path);
  }

  searchPaths(specifier: string, { path }: Importer): string[] | null {
    if (isBuiltin(specifier)) return null;
    return (isPathSpecifier(specifier) ? [dirname(path)] : nodeModulesPaths(dirname(path))).map(this.paths.outward);
  }

  /** The parent of modules that no CommonJS module required. */
  private root(): Module {
    if (this.rootModule === undefined) {
      const path = this.paths.outward(this.modules.entry.path);
      this.rootModule = new Module(this, path, this.paths.module.dirname(path), null);
      this.rootModule.filename = path;
    }
    return this.rootModule;
  }
}
