/** What a `ValueRecord` can stand for. Their state is in fields, where a checkpoint finds it. */
import type { Unit } from "../compile/unit";
import type { Module } from "./commonjs";
import type { GraphOwner } from "./source-record";
import type { Value } from "./record";
import type { ImportSite } from "./sources";

export class BuiltinValue implements Value {
  readonly stored = false;
  private exports: unknown;

  constructor(
    private readonly modules: GraphOwner,
    private readonly name: string,
  ) {}

  load(): void {}

  current(): unknown {
    return (this.exports ??= this.modules.builtin(this.name));
  }

  finished(): boolean {
    return true;
  }
}

/** A CommonJS module, or JSON. */
export class CommonJsValue implements Value {
  readonly stored: boolean;
  readonly source: string;
  private module: Pick<Module, "exports" | "loaded"> | undefined;
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly modules: GraphOwner,
    private readonly unit: Unit,
    private readonly key: string,
    private readonly site: ImportSite,
  ) {
    ({ stored: this.stored, source: this.source } = unit);
  }

  load(): void {
    if (this.failure !== undefined) throw this.failure.error;
    const { unit } = this;
    const { commonJs, sources } = this.modules;
    try {
      // JSON imported with a query is read anew; CommonJS is not.
      if (unit.factory === undefined && this.key !== unit.path)
        this.module ??= { exports: sources.parseJson(unit), loaded: true };
      this.module ??= commonJs.cache[commonJs.paths.outward(unit.path)] ?? commonJs.load(unit, undefined, this.site);
    } catch (error) {
      this.failure = { error };
      throw error;
    }
  }

  current(): unknown {
    const { cache, paths } = this.modules.commonJs;
    return (this.module ?? cache[paths.outward(this.unit.path)])?.exports;
  }

  finished(): boolean {
    return this.module !== undefined && this.module.loaded !== false;
  }
}
