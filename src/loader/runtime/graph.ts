/** The modules that one process has imported. A whole graph is resolved, compiled and linked before any of it runs. */
import { LayeredMap } from "../../heap/layered-map";
import type { Unit } from "../compile/unit";
import { LoadFailure } from "../problems";
import type { Resolution } from "../resolve/resolver";
import type { Module } from "./commonjs";
import { ValueRecord, type ModuleRecord } from "./record";
import { SourceRecord, type GraphOwner } from "./source-record";
import type { ImportSite } from "./sources";
import { BuiltinValue, CommonJsValue } from "./values";

type Fresh = Map<string, SourceRecord>;

export class Graph {
  /** How many modules have begun to evaluate. */
  entered = 0;
  hasTopLevelAwait = false;
  private readonly records = new LayeredMap<string, ModuleRecord>();
  private required: Set<ModuleRecord> | undefined;

  constructor(private readonly modules: GraphOwner) {}

  has(key: string): boolean {
    return this.records.get(key) !== undefined;
  }

  link(site: ImportSite, resolution = this.modules.sources.resolve(site, "import")): ModuleRecord {
    return this.records.get(resolution.key) ?? this.linking((fresh) => this.fetch(resolution, site, fresh));
  }

  /** `require` of an ES module. */
  require(unit: Unit, module: Module, site: ImportSite): void {
    const known = this.records.get(unit.path);
    // To its author a TypeScript file is CommonJS, which runs again once it has been deleted from `require.cache`.
    const reusable = known instanceof SourceRecord && !(unit.importsAsRequire && this.required?.has(known));
    const record = reusable ? known : this.linking((fresh) => this.add(unit, unit.path, fresh, module));
    const [awaiting] = this.hasTopLevelAwait ? record.awaiting() : [];
    if (awaiting !== undefined) {
      const failure = new LoadFailure({
        code: "ERR_REQUIRE_ASYNC_MODULE",
        message: `require() cannot be used on an ESM graph with top-level await, which ${awaiting.unit.path} has`,
        remedy: "Load it with import or import().",
        path: unit.path,
      });
      throw this.modules.sources.error(failure, site);
    }
    (this.required ??= new Set()).add(record);
    // A cycle that comes back through `require` sees the bindings that are set by then.
    if (unit.transpiled && unit.shape!.stars.length === 0) module.exports = record.required();
    void record.evaluate();
    module.exports = record.required();
  }

  private linking<Root>(fetch: (fresh: Fresh) => Root): Root {
    const fresh: Fresh = new Map();
    try {
      const root = fetch(fresh);
      for (const record of fresh.values()) record.bind();
      return root;
    } catch (error) {
      for (const key of fresh.keys()) this.records.delete(key);
      throw error;
    }
  }

  private fetch({ path, builtin, key }: Resolution, site: ImportSite, fresh: Fresh): ModuleRecord {
    let record = this.records.get(key);
    if (record !== undefined) return record;
    if (builtin) record = new ValueRecord(new BuiltinValue(this.modules, path));
    else {
      const unit = this.modules.sources.unit(path, site);
      if (unit.shape !== undefined) return this.add(unit, key, fresh, undefined);
      record = new ValueRecord(new CommonJsValue(this.modules, unit, key, site));
    }
    this.records.set(key, record);
    return record;
  }

  private add(unit: Unit, key: string, fresh: Fresh, required: Module | undefined): SourceRecord {
    const record = new SourceRecord(this.modules, unit, key, required);
    this.records.set(key, record);
    fresh.set(key, record);
    this.hasTopLevelAwait ||= unit.topLevelAwait;
    for (const { specifier, offset } of record.shape.requests) {
      const site = { importer: unit, specifier, offset };
      record.dependencies.push(this.fetch(this.modules.sources.resolve(site, "import"), site, fresh));
    }
    return record;
  }
}
