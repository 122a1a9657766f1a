/**
 * The modules of one simulated process. All that is mutable about them hangs from here, and dies with it.
 *
 * CommonJS (commonjs.ts) and ES modules (graph.ts) can each load the other, so both reach their sibling through this object.
 */
import type { FuelCounter } from "../../sim/kernel";
import type { Catalog, Importer } from "../catalog";
import type { CoverageMap } from "../coverage-map";
import { Unit } from "../compile/unit";
import type { Evaluator, ModuleHost, ModuleSystem, Prefix } from "../contract";
import type { Resolution } from "../resolve/resolver";
import { CommonJs } from "./commonjs";
import { ModuleContext } from "./context";
import { evaluateGlobally, HOST_COMPILERS } from "./dynamic-code";
import { Graph } from "./graph";
import { createModuleBuiltin } from "./module-builtin";
import { preload } from "./preload";
import { Runtime } from "./runtime";
import { ENTRY, Sources } from "./sources";

const NO_MARKS = new Uint8Array(0);

export class ProcessModules implements ModuleSystem {
  readonly runtime: Runtime;
  readonly sources: Sources;
  readonly commonJs: CommonJs;
  readonly graph: Graph;
  readonly coverage: CoverageMap;
  /** The first file loaded. Code that belongs to no file resolves from there. */
  entry: Importer = ENTRY;
  mainPath: string | undefined;
  private moduleObject: object | undefined;

  constructor(
    catalog: Catalog,
    readonly host: ModuleHost,
  ) {
    if (catalog.patch?.globals) Object.assign(host.global, catalog.patch.globals);
    this.runtime = new Runtime(host.global, host.fuelCounter, () => new ModuleContext(this, this.entry));
    this.coverage = catalog.coverage;
    this.sources = new Sources(catalog, host);
    this.commonJs = new CommonJs(this);
    this.graph = new Graph(this);
  }

  load(
    path: string,
    options?: { main?: boolean; text?: string },
  ): { exports: unknown } | Promise<{ exports: unknown }> {
    if (options?.text !== undefined) this.sources.give(path, options.text);
    const site = { importer: ENTRY, specifier: path };
    const record = this.graph.link(site, this.resolveEntry(path, options?.main));
    const result = (): { exports: unknown } => ({ exports: record.exports() });
    return record.start()?.then(result) ?? result();
  }

  preload(path: string, main: boolean, prefix: Prefix): number {
    this.resolveEntry(path, main);
    return preload(this, path, prefix);
  }

  useConditions(names: readonly string[]): void {
    this.sources.conditions = names;
  }

  get exported(): unknown[] {
    return Object.values(this.commonJs.cache).map((module) => module?.exports);
  }

  get hasUntrackedWrites(): boolean {
    return this.runtime.hasUntrackedWrites;
  }

  /** Where a module marks the blocks that it has run. One that is not counted finds them all marked. */
  marksOf(importer: Importer): Uint8Array {
    if (!(importer instanceof Unit) || importer.stored) return NO_MARKS;
    return this.host.counted ? this.coverage.marksOf(importer) : new Uint8Array(importer.blocks.length).fill(1);
  }

  get moduleBuiltin(): object {
    return (this.moduleObject ??= createModuleBuiltin(this.commonJs));
  }

  get Function(): FunctionConstructor {
    return this.runtime.own(HOST_COMPILERS[0]) as FunctionConstructor;
  }

  evaluate(source: string, kind?: "script"): unknown {
    return evaluateGlobally(source, this.runtime, kind);
  }

  evaluatorFor(global: object, fuelCounter: FuelCounter): Evaluator {
    const runtime = new Runtime(global, fuelCounter, this.runtime.context);
    return {
      Function: runtime.own(HOST_COMPILERS[0]) as FunctionConstructor,
      evaluate: (source, kind) => evaluateGlobally(source, runtime, kind),
    };
  }

  get mainModule(): object | undefined {
    return this.commonJs.main;
  }

  builtin(name: string): unknown {
    return name === "module" ? this.moduleBuiltin : this.host.builtin(name);
  }

  private resolveEntry(specifier: string, main = false): Resolution {
    const resolution = this.sources.resolve({ importer: ENTRY, specifier }, "require");
    if (this.entry === ENTRY) this.entry = { path: resolution.path, stored: false };
    if (main) this.mainPath = resolution.path;
    return resolution;
  }
}
