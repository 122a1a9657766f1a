/** An ES module in one process: its bindings, and its evaluation in the order that the language lays down. */
import { REPORTS_WRITES } from "../../heap/classify";
import { written } from "../../heap/write-barrier";
import { NONE } from "../../types/lists";
import type { Unit } from "../compile/unit";
import type { Imported, ModuleShape } from "../instrument/module-syntax";
import { LoadFailure } from "../problems";
import type { CommonJs, CommonJsOwner, Module } from "./commonjs";
import { ModuleContext } from "./context";
import { ModuleRecord, readerOf, ValueRecord, type Binding, type LateBinding, type Reader } from "./record";

/** What an ES module needs of its process. */
export interface GraphOwner extends CommonJsOwner {
  readonly commonJs: CommonJs;
  readonly graph: CommonJsOwner["graph"] & {
    readonly hasTopLevelAwait: boolean;
    entered: number;
    has(key: string): boolean;
  };
}

/** In a cycle, tsc's CommonJS finds no class yet, where an ES module would throw. Frameworks rely on that. */
const undefinedUntilSet =
  (read: Reader): Reader =>
  () => {
    try {
      return read();
    } catch (error) {
      if ((error as Error | undefined)?.name === "ReferenceError") return undefined;
      throw error;
    }
  };

export class SourceRecord extends ModuleRecord {
  /** One for each of `shape.requests`. */
  readonly dependencies: ModuleRecord[] = [];
  readonly shape: ModuleShape;
  finished = false;
  private readonly context: ModuleContext;
  /** Dropped once it has run, since a checkpoint cannot hold a generator. */
  private body: Generator | AsyncGenerator | undefined;
  /** Stands for `module.exports`, in a module that exports through it. */
  private readonly commonJs: ValueRecord | undefined;
  /** Dropped once it has run, so that a checkpoint has less to compare. */
  private late: [LateBinding, Imported][] | undefined;
  /** Settles when an async generator has reached its first `yield`. */
  private readonly primed: Promise<unknown> | undefined;
  private state: "linked" | "entered" | "left" = "linked";
  private pending: Promise<void> | undefined;
  private failure: { error: unknown } | undefined;
  private order = 0;
  /** The first module entered of the cycle that this is in. A cycle succeeds, fails and waits as one. */
  private cycleRoot: SourceRecord = this;
  private requiredNamespace: object | undefined;
  private namespaceReader: Reader | undefined;

  constructor(
    private readonly modules: GraphOwner,
    readonly unit: Unit,
    private readonly key: string,
    required: Module | undefined,
  ) {
    super();
    const { runtime, commonJs } = modules;
    this.shape = unit.shape!;
    this.context = new ModuleContext(modules, unit, key);
    const wrapper = unit.factory!(runtime.global, runtime.fuelCounter, runtime, this.context);
    if (unit.usesCommonJsVariables) {
      const module = required ?? commonJs.create(unit, undefined);
      this.body = wrapper(
        module.exports,
        commonJs.requireFor(module, unit),
        module,
        unit.path,
        unit.folder,
      ) as Generator;
      const { stored, source } = unit;
      const value = { load: () => undefined, current: () => module.exports, finished: () => this.finished };
      if (unit.exportsCommonJs) this.commonJs = new ValueRecord({ ...value, stored, source });
    } else {
      this.body = wrapper() as Generator;
    }
    const step: unknown = this.body.next();
    if (unit.topLevelAwait) this.primed = step as Promise<unknown>;
  }

  get stored(): boolean {
    return this.unit.stored;
  }

  /** Connects the imports, once every module of the graph has its dependencies. */
  bind(): void {
    const { transpiled, usedImports, hasMetadata } = this.unit;
    // Metadata uses a type as a value, if the compiler could not find its declaration.
    const mayBeType = ({ local }: { local: string }): boolean => hasMetadata || (transpiled && !usedImports.has(local));
    const readers = this.shape.imports.map((entry) => this.connect(entry, mayBeType(entry)));
    // TypeScript may re-export a type, of which nothing is left.
    if (!transpiled)
      for (const entry of this.shape.exports.values()) if (typeof entry !== "number") this.connect(entry, false);
    this.context.bind!(readers);
  }

  private connect(entry: Imported, mayBeType: boolean): Reader {
    const binding = this.follow(entry);
    if (binding === undefined || binding === "ambiguous") {
      if (mayBeType) return () => undefined;
      throw this.missing(entry, binding);
    }
    if (typeof binding !== "function" && !mayBeType) (this.late ??= []).push([binding, entry]);
    return this.unit.hasMetadata && this.unit.importsAsRequire
      ? undefinedUntilSet(readerOf(binding))
      : readerOf(binding);
  }

  private follow({ request, name }: Imported, seen?: Set<string>): Binding | "ambiguous" | undefined {
    const dependency = this.dependencies[request]!;
    const interop = this.unit.importsAsRequire;
    if (name !== undefined) return dependency.binding(name, interop, seen);
    if (dependency instanceof SourceRecord && dependency.commonJs === undefined) {
      return (written(dependency).namespaceReader ??= () => dependency.namespace());
    }
    return () => dependency.namespace(interop);
  }

  binding(name: string, interop: boolean, seen?: Set<string>): Binding | "ambiguous" | undefined {
    if (this.commonJs !== undefined) return this.commonJs.binding(name, interop);
    const entry = this.shape.exports.get(name);
    if (typeof entry === "number") return this.context.readers[entry];
    const visit = `${name}\0${this.key}`;
    if (seen?.has(visit)) return undefined;
    seen = (seen ?? new Set<string>()).add(visit);
    if (entry !== undefined) return this.follow(entry, seen);
    return name === "default" ? undefined : this.starBinding(name, seen);
  }

  private starBinding(name: string, seen: Set<string>): Binding | "ambiguous" | undefined {
    let found: Reader | undefined;
    const late: [ModuleRecord, LateBinding][] = [];
    for (const request of this.shape.stars) {
      const binding = this.follow({ request, name, offset: 0 }, seen);
      if (binding === "ambiguous" || (typeof binding === "function" && found && found !== binding)) return "ambiguous";
      if (typeof binding === "function") found = binding;
      else if (binding !== undefined) late.push([this.dependencies[request]!, binding]);
    }
    if (found !== undefined || late.length <= 1) return found ?? late[0]?.[1];
    let chosen: LateBinding | undefined;
    const choose = (): LateBinding | undefined => (chosen ??= late.find(([from]) => from.names().includes(name))?.[1]);
    return { read: () => choose()?.read(), settle: () => choose()?.settle() ?? late.some(([from]) => !from.finished) };
  }

  names(seen = new Set<ModuleRecord>()): string[] {
    if (this.commonJs !== undefined) return this.commonJs.names();
    if (seen.has(this)) return [];
    seen.add(this);
    const starred = this.shape.stars.flatMap((request) => this.dependencies[request]!.names(seen));
    return [...this.shape.exports.keys(), ...starred.filter((name) => name !== "default")];
  }

  override namespace(interop = false): object {
    return super.namespace(interop && this.commonJs !== undefined);
  }

  protected override get namesAreKnown(): boolean {
    return this.finished || (this.commonJs === undefined && this.shape.stars.length === 0);
  }

  exports(): unknown {
    return this.commonJs === undefined ? this.namespace() : this.commonJs.exports();
  }

  /** What `require` gives. */
  required(): unknown {
    if (this.commonJs !== undefined) return this.commonJs.exports();
    const { exports } = this.shape;
    if (exports.has("module.exports")) return Reflect.get(this.namespace(), "module.exports");
    if (!exports.has("default") && !this.unit.transpiled) return this.namespace();
    return (written(this).requiredNamespace ??= this.buildNamespace(false, true));
  }

  /** The modules with top-level await in this one's graph, among those that have not finished. */
  awaiting(seen = new Set<SourceRecord>()): SourceRecord[] {
    if (this.finished || seen.has(this)) return [];
    seen.add(this);
    const below = this.dependencies.flatMap((record) => (record instanceof SourceRecord ? record.awaiting(seen) : []));
    return this.unit.topLevelAwait ? [this, ...below] : below;
  }

  override start(): Promise<void> | undefined {
    const awaiting = this.modules.graph.hasTopLevelAwait ? this.awaiting() : [];
    if (awaiting.length === 0) return this.evaluate();
    // Until it is primed, an async generator would put off its body, and so change the order of evaluation.
    return Promise.all(awaiting.map(({ primed }) => primed)).then(() => this.evaluate());
  }

  evaluate(): Promise<void> | undefined {
    if (this.failure !== undefined) throw this.failure.error;
    if (this.state === "entered") return undefined;
    if (this.state === "left") {
      return this.cycleRoot === this || this.inOpenCycle() ? this.pending : this.cycleRoot.evaluate();
    }
    written(this).state = "entered";
    this.order = this.modules.graph.entered++;
    try {
      const waits: Promise<void>[] = [];
      for (const dependency of this.dependencies) {
        const wait = dependency.evaluate();
        if (wait !== undefined) waits.push(wait);
        if (!(dependency instanceof SourceRecord) || !dependency.inOpenCycle()) continue;
        if (dependency.cycleRoot.order < this.cycleRoot.order) this.cycleRoot = dependency.cycleRoot;
      }
      this.pending = waits.length === 0 ? this.run() : Promise.all(waits).then(() => this.run());
      // Whoever waits for it reports a failure; if a sibling throws first, nobody does.
      this.pending?.catch(() => undefined);
      return this.pending;
    } catch (error) {
      this.failure = { error };
      throw error;
    } finally {
      this.state = "left";
    }
  }

  private inOpenCycle(): boolean {
    return this.state === "entered" || (this.cycleRoot !== this && this.cycleRoot.inOpenCycle());
  }

  private run(): Promise<void> | undefined {
    for (const [binding, entry] of this.late ?? NONE) if (!binding.settle()) throw this.missing(entry);
    const step: unknown = this.body?.next();
    if (this.unit.topLevelAwait) return (step as Promise<unknown>).then(() => this.finish());
    return this.finish();
  }

  private finish(): undefined {
    this.finished = true;
    this.pending = this.body = this.late = undefined;
  }

  [REPORTS_WRITES](): void {}

  private missing({ request, name, offset }: Imported, why?: "ambiguous"): Error {
    const { specifier } = this.shape.requests[request]!;
    const dependency = this.dependencies[request]!;
    const fault = why ? "contains conflicting star exports for name" : "does not provide an export named";
    const failure = new LoadFailure({
      type: SyntaxError,
      message: `The requested module '${specifier}' ${fault} '${name}'`,
      remedy: why
        ? "Export it by name from the module that is meant."
        : "Correct the name, or export it from that module.",
    });
    const site = { importer: this.unit, specifier, offset };
    return this.modules.sources.error(failure, site, this.stored || dependency.stored);
  }
}
