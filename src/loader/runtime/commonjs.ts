/** `module` and `require` for one process. */
import { isBuiltin } from "node:module";
import { dirname, join, resolve } from "node:path";
import { NO_HIDDEN_STATE } from "../../heap/classify";
import { active } from "../../heap/recording";
import type { Importer } from "../catalog";
import type { Unit } from "../compile/unit";
import type { ModuleHost } from "../contract";
import { isPathSpecifier, nodeModulesPaths, type Resolution } from "../resolve/resolver";
import { ModuleContext, type ModuleOwner } from "./context";
import { createExtensions, hookFor, type Extensions } from "./require-hooks";
import type { ImportSite } from "./sources";

/** What `require` needs of its process. */
export interface CommonJsOwner extends ModuleOwner {
  readonly host: ModuleHost;
  readonly entry: Importer;
  readonly moduleBuiltin: object;
  readonly graph: ModuleOwner["graph"] & { require(unit: Unit, module: Module, site: ImportSite): void };
  builtin(name: string): unknown;
}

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
    return (this.#paths ??= nodeModulesPaths(this.path));
  }

  set paths(paths: string[]) {
    this.#paths = paths;
  }

  require(specifier: string): unknown {
    return this.#system.require(specifier, this, { path: this.filename ?? this.id, stored: false });
  }

  load(filename: string): void {
    const site = { importer: { path: filename, stored: false }, specifier: filename };
    this.filename = filename;
    this.#system.run(this, this.#system.modules.sources.unit(filename, site));
  }

  _compile(source: string, filename: string): unknown {
    this.filename ??= filename;
    const unit = this.#system.modules.sources.fromText(filename, source, "commonjs");
    return this.#system.run(this, unit);
  }

  [NO_HIDDEN_STATE](): void {}

  static {
    const own = (name: string) =>
      function (this: Module, value: unknown): void {
        Object.defineProperty(this, name, { value, writable: true, configurable: true, enumerable: true });
      };
    for (const name of ["require", "load", "_compile"] as const) {
      const method = this.prototype[name];
      Object.defineProperty(this.prototype, name, { get: () => method, set: own(name) });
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
  readonly extensions: Extensions;
  /** Those that are the parents of preloaded modules, and have yet to run. */
  readonly announced = new Map<string, Module>();
  main: Module | undefined;
  private rootModule: Module | undefined;

  constructor(readonly modules: CommonJsOwner) {
    this.extensions = createExtensions(modules.host);
  }

  require(specifier: string, parent: Module | undefined, importer: Importer): unknown {
    checkSpecifier(specifier);
    const site = { importer, specifier };
    const { path, builtin } = this.modules.sources.resolve(site, "require");
    if (builtin) return this.modules.builtin(path);
    const cached = this.cache[path];
    if (cached === undefined) {
      const hook = hookFor(this.extensions, path);
      if (!hook) return this.load(this.modules.sources.unit(path, site), parent, site).exports;
      return this.loadWith({ path, folder: dirname(path) }, parent, (module) => hook(module, path)).exports;
    }
    if (parent?.children?.includes(cached) === false) parent.children.push(cached);
    return cached.exports;
  }

  load(unit: Unit, parent: Module | undefined, site: ImportSite): Module {
    return this.loadWith(unit, parent, (module) => {
      if (unit.shape === undefined) this.run(module, unit);
      else this.modules.graph.require(unit, module, site);
    });
  }

  private loadWith(file: ModuleFile, parent: Module | undefined, evaluate: (module: Module) => void): Module {
    const module = this.create(file, parent);
    this.cache[file.path] = module;
    try {
      evaluate(module);
      module.loaded = true;
    } finally {
      if (!module.loaded) {
        delete this.cache[file.path];
        const index = parent?.children?.indexOf(module) ?? -1;
        if (index >= 0) parent!.children.splice(index, 1);
      }
    }
    return module;
  }

  create(unit: ModuleFile, parent: Module | undefined): Module {
    const announced = this.announced.get(unit.path);
    if (announced && this.announced.delete(unit.path)) return announced;
    const isMain = this.main === undefined && unit.path === this.modules.mainPath;
    // Old programs take a missing `module.parent` to mean that they are the main one.
    const module = new Module(this, isMain ? "." : unit.path, unit.folder, isMain ? null : (parent ?? this.root()));
    module.filename = unit.path;
    if (isMain) this.main = module;
    return module;
  }

  run(module: Module, unit: Unit): unknown {
    const { runtime, sources } = this.modules;
    if (unit.factory === undefined) return (module.exports = sources.parseJson(unit));
    const wrapper = unit.factory(runtime.global, runtime.fuelCounter, runtime, new ModuleContext(this.modules, unit));
    return wrapper.call(module.exports, module.exports, this.requireFor(module, unit), module, unit.path, unit.folder);
  }

  requireFor(module: Module, importer: Importer): object {
    const require = (specifier: string): unknown => this.require(specifier, module, importer);
    const resolve = (specifier: string, options?: { paths?: string[] }): string =>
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
    const importers = folders?.map((folder) => ({ path: join(resolve(folder), "[paths]"), stored: false }));
    const last = importers === undefined ? importer : (importers.pop() ?? { path: "/[paths]", stored: false });
    for (const at of importers ?? []) {
      try {
        const { builtin, path } = from(at);
        return builtin ? specifier : path;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
      }
    }
    const { builtin, path } = from(last);
    return builtin ? specifier : path;
  }

  private searchPaths(specifier: string, { path }: Importer): string[] | null {
    if (isBuiltin(specifier)) return null;
    return isPathSpecifier(specifier) ? [dirname(path)] : nodeModulesPaths(dirname(path));
  }

  /** The parent of modules that no CommonJS module required. */
  private root(): Module {
    if (this.rootModule === undefined) {
      const path = this.modules.entry.path;
      this.rootModule = new Module(this, path, dirname(path), null);
      this.rootModule.filename = path;
    }
    return this.rootModule;
  }
}
