import { Catalog } from "./catalog";
import type { ModuleHost, ModuleSystem, Patch } from "./contract";
import { framesOf, type Frame } from "./frames";
import { ProcessModules } from "./runtime/process-modules";

/** Resolves and compiles each file once, and instantiates modules afresh for each simulated process. */
export class Loader {
  private readonly catalog: Catalog;

  /** `onFile` is called once for each real file, when it is first loaded. */
  constructor(options: { patch?: Patch; onFile?: (realPath: string) => void } = {}) {
    this.catalog = new Catalog(options.patch, options.onFile);
  }

  instantiate(host: ModuleHost): ModuleSystem {
    return new ProcessModules(this.catalog, host);
  }

  /** The frames of a V8 stack text that lie in loaded code, innermost first, at their true source lines. */
  framesOf(stack: string): Frame[] {
    return framesOf(stack, this.catalog);
  }

  get loadedFiles(): ReadonlySet<string> {
    return this.catalog.loadedFiles;
  }
}
