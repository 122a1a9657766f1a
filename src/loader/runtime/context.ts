/** The object through which instrumented code reaches what belongs to its own module. */
import { dirname } from "node:path/posix";
import { REPORTS_WRITES } from "../../heap/classify";
import { active } from "../../heap/recording";
import { written } from "../../heap/write-barrier";
import { fileUrlOf } from "../../types/file-urls";
import type { Importer } from "../catalog";
import { isPathSpecifier } from "../resolve/resolver";
import { outwardUrl } from "./program-paths";
import type { ModuleRecord, Reader } from "./record";
import type { Runtime } from "./runtime";
import type { ImportSite, Sources } from "./sources";

/** What a module needs of its process. */
export interface ModuleOwner {
  readonly runtime: Runtime;
  readonly sources: Sources;
  readonly graph: { link(site: ImportSite): ModuleRecord };
  mainPath: string | undefined;
  marksOf(importer: Importer): Uint8Array;
}

const MAX_CACHED_URLS = 10_000;
const urls = new Map<string, string>();

/** `pathToFileURL` takes microseconds, which each start of a process would pay. */
function urlOf(path: string): string {
  if (urls.size > MAX_CACHED_URLS) urls.clear();
  if (!urls.has(path)) urls.set(path, fileUrlOf(path).href);
  return urls.get(path)!;
}

/** What one module's `import()`, `import.meta` and declarations are rewritten to. */
export class ModuleContext {
  readonly seen: Uint8Array;
  readers: Reader[] = [];
  bind: ((imports: Reader[]) => void) | undefined;
  private metaObject: object | undefined;

  /** `key` is the module's path with its query, if any. */
  constructor(
    private readonly modules: ModuleOwner,
    private readonly importer: Importer,
    private readonly key = importer.path,
  ) {
    this.seen = modules.marksOf(importer);
  }

  /** A block runs that is not marked as seen. */
  visit(block: number): void {
    if (block < this.seen.length) this.seen[block] = 1;
  }

  declare(readers: Reader[], bind: (imports: Reader[]) => void): void {
    this.readers = readers;
    this.bind = bind;
    active.recording?.capture(readers.length, 0, (index) => readers[index]?.());
  }

  async import(specifier: unknown): Promise<unknown> {
    const site = { importer: this.importer, specifier: `${specifier as string}` };
    this.modules.runtime.awaited(await undefined);
    const record = this.modules.graph.link(site);
    const pending = record.start();
    if (pending !== undefined) this.modules.runtime.awaited(await pending);
    return record.namespace(this.importer.importsAsRequire);
  }

  get meta(): object {
    const { path } = this.importer;
    const { paths } = this.modules.sources;
    return (written(this).metaObject ??= {
      __proto__: null,
      dirname: paths.outward(dirname(path)),
      filename: paths.outward(path),
      main: this.modules.mainPath === this.key,
      resolve: (specifier: unknown): string => outwardUrl(paths, this.resolve(`${specifier as string}`)),
      url: this.key.startsWith(path) ? outwardUrl(paths, urlOf(path)) + this.key.slice(path.length) : this.key,
    });
  }

  [REPORTS_WRITES](): void {}

  private resolve(specifier: string): string {
    try {
      const { path, builtin, key } = this.modules.sources.resolve({ importer: this.importer, specifier }, "import");
      if (builtin) return path === "powercut" ? path : key;
      return path.startsWith("data:") ? path : urlOf(path) + key.slice(path.length);
    } catch (error) {
      // A path or URL resolves whether or not anything is there.
      const isUrl = isPathSpecifier(specifier) || URL.canParse(specifier);
      if (!isUrl || (error as NodeJS.ErrnoException).code === undefined) throw error;
      return new URL(specifier, urlOf(this.importer.path)).href;
    }
  }
}
