/**
 * What code under test sees of Node: one global object and one set of builtin modules for each simulated process.
 *
 * A builtin is of one of three kinds (builtins.ts). A pure one is a copy of the host's. A simulated one reaches the disk,
 * the clock and other processes only through the process's `Kernel`. Any other is unsupported: using it stops the run, so
 * nothing reaches the real machine by accident. Each part is built when the process first uses it (scope.ts).
 */
import { EventEmitter } from "node:events";
import { LayeredMap } from "../heap/layered-map";
import { exported } from "../heap/recording";
import { installWriteBarrier } from "../heap/write-barrier";
import type { Loader, ModuleSystem, StoredView } from "../loader";
import type { Kernel, Program } from "../sim/kernel";
import { findBuiltin } from "./builtins";
import { createGlobal } from "./global";
import { Intrinsics } from "./intrinsics";
import { PolyfillWatch } from "./polyfills";
import { Lifecycle } from "./process/lifecycle";
import { isFatal } from "./process/signals";
import { runMain } from "./process/main";
import { Realm } from "./realm";
import type { Factory, Members, Scope } from "./scope";
import { guardClasses } from "./shared-classes";

export interface Runtime extends Program {
  readonly modules: ModuleSystem;
  /** The signals and other events of `process` that have listeners. */
  readonly handledEvents: readonly PropertyKey[] | undefined;
}

export interface RuntimeOptions extends StoredView {
  loader: Loader;
  /** Makes what "powercut" resolves to. */
  api: Factory<object>;
  programs?: Scope["programs"];
  /** Whether the blocks that it runs count as covered. */
  counted?: boolean;
}

const watches = new WeakMap<Loader, PolyfillWatch>();

export function watchFor(loader: Loader): PolyfillWatch {
  let watch = watches.get(loader);
  if (watch === undefined) {
    // First, or the replacements would be taken for polyfills.
    installWriteBarrier();
    watches.set(loader, (watch = new PolyfillWatch()));
  }
  return watch;
}

class NodeRuntime implements Runtime, Scope {
  readonly realm = new Realm();
  readonly lifecycle: Lifecycle;
  readonly global: Members;
  readonly modules: ModuleSystem;
  readonly programs: Scope["programs"];
  readonly ended: () => void;
  private readonly parts = new LayeredMap<Factory, unknown>();

  constructor(
    readonly kernel: Kernel,
    { loader, api, readStored, followLinks, counted, programs = {} }: RuntimeOptions,
  ) {
    this.programs = programs;
    this.lifecycle = new Lifecycle(kernel, loader);
    this.global = exported(createGlobal(this));
    this.modules = loader.instantiate({
      fuelCounter: kernel.fuelCounter,
      paths: kernel.os.paths,
      counted,
      global: this.global,
      builtin: (name: string) => (name === "powercut" ? this.get(api) : this.builtin(name)),
      readStored,
      followLinks,
      missAddon: (name: string) => kernel.noteMissing({ kind: "addon", name }),
      refuse: (feature: string, remedy?: string) => kernel.refuse(feature, remedy),
    });

    this.ended = watchFor(loader).guard(this.realm);
    this.realm.add(new Intrinsics(this));
  }

  get handledEvents(): readonly PropertyKey[] | undefined {
    const { process } = this.lifecycle;
    return process && EventEmitter.prototype.eventNames.call(process);
  }

  get<T>(factory: Factory<T>): T {
    let part = this.parts.get(factory) as T | undefined;
    if (part === undefined) this.parts.set(factory, (part = factory(this)));
    return part;
  }

  builtin(name: string): unknown {
    const factory = findBuiltin(name);
    return factory && exported(guardClasses(factory, this.get(factory)));
  }

  enter(): void {
    this.realm.enter();
  }

  leave(): void {
    this.realm.leave();
  }

  uncaught(...report: Parameters<Program["uncaught"]>): void {
    this.lifecycle.uncaught(...report);
  }

  runMain(): void {
    runMain(this);
  }

  beforeExit(): void {
    this.lifecycle.beforeExit();
  }

  finish(): number {
    return this.lifecycle.finish();
  }

  diesOf(name: NodeJS.Signals): boolean {
    return isFatal(name) && !this.lifecycle.catches(name);
  }

  signal(name: NodeJS.Signals): void {
    this.lifecycle.signal(name);
  }
}

/** Cheap enough for every process of every run: each global and builtin is built when it is first used. */
export function createRuntime(kernel: Kernel, options: RuntimeOptions): Runtime & Scope {
  return new NodeRuntime(kernel, options);
}
