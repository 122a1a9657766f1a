/**
 * Makes process starts cheap. Once a program has been started often, the modules that it loads first are loaded once
 * more, in a runtime that belongs to no process. Later processes take turns with it, and a checkpoint (src/heap) undoes all
 * that each has changed.
 *
 * No run can tell: the load has read nothing that differs between those processes, and has done nothing outside its own
 * heap (relay-kernel.ts). A program for which that does not hold is loaded afresh from its first such module on.
 */
import type { Kernel } from "../../sim/kernel";
import type { OperatingSystem } from "../../sim/os";
import type { Routine } from "../../sim/pump";
import { createRuntime } from "../runtime";
import type { Runtime, RuntimeOptions } from "../runtime";
import { findPrefix } from "./find-prefix";
import { PooledRuntime } from "./pooled-runtime";
import type { Recipe } from "./preloaded";
import type { StartFacts } from "./relay-kernel";
import { RuntimeSet } from "./runtime-set";
import type { Holder } from "./runtime-set";

/** Finding a prefix costs about as much as this many fresh starts. */
const STARTS_BEFORE_REUSE = 40;
const MAX_ENTRIES = 64;
/** For an entry whose modules read their arguments or environment. The last set holds only modules that do not. */
const MAX_SETS_OF_ENTRY = 4;

export interface StartOptions extends RuntimeOptions {
  storesAny(paths: readonly string[]): boolean;
  /** Decides once for a process, however often it is resumed. */
  once<T>(decide: () => T): T;
}

interface Entry {
  sets: RuntimeSet[];
  /** Starts that no set fitted, since the last search. */
  misses: number;
  searches: number;
}

export class RuntimePool {
  /** While false, every process loads its modules afresh. */
  enabled = false;
  /** How many processes have started on modules that were already loaded. */
  reuses = 0;
  /** For each entry that has been searched, what ended its prefix, if anything did. */
  readonly obstacles = new Map<string, string | undefined>();
  private doubted = false;
  private readonly entries = new Map<string, Entry>();
  private readonly wanted = new Map<Entry, Omit<Recipe, "prefix">>();

  get hasSearches(): boolean {
    return this.wanted.size > 0;
  }

  start(kernel: Kernel, options: StartOptions): Runtime {
    // Flags can load other modules first, and a worker thread is set up before its first module.
    if (!this.enabled || kernel.inherited?.execArgv.length || kernel.env.NODE_OPTIONS || kernel.inherited?.thread)
      return createRuntime(kernel, options);
    return new PooledRuntime(kernel, (holder) => this.acquire(holder, options));
  }

  /** Looks for the prefixes of the programs that have been started often. No process may be alive. */
  *search(): Routine {
    for (const [entry, recipe] of this.wanted) {
      const { found, obstacle } = yield* findPrefix(recipe);
      this.obstacles.set(recipe.entry, obstacle);
      entry.misses = 0;
      entry.searches = found ? entry.searches + 1 : MAX_SETS_OF_ENTRY;
      if (found) entry.sets.push(new RuntimeSet(found));
    }
    this.wanted.clear();
  }

  /** A run has gone otherwise on fresh modules. */
  doubt(): void {
    this.doubted = true;
  }

  /** False if a process may have seen the state of another. Then no result since the last audit counts. */
  audit(): boolean {
    const sets = [...this.entries.values()].flatMap((entry) => entry.sets);
    for (const set of sets) set.audit();
    return !this.doubted && !sets.some(({ leaked }) => leaked);
  }

  private acquire(holder: Holder, options: StartOptions): Runtime {
    const { kernel } = holder;
    const { argv, env, inherited } = kernel;
    const facts: StartFacts = { argv, env, inherited, cwd: kernel.cwd(), host: kernel.host };
    const set = options.once(() => this.choose(facts, kernel.os, options));
    if (!set) return createRuntime(kernel, options);
    const preloaded = set.take(holder);
    preloaded.serve(kernel, options);
    this.reuses += 1;
    return preloaded.runtime;
  }

  private choose(
    facts: StartFacts,
    os: OperatingSystem,
    { storesAny, loader, api, programs, counted }: StartOptions,
  ): RuntimeSet | undefined {
    const [file = "-", main] = [facts.argv[1], facts.inherited !== undefined];
    // A spec's file may also be started as a program.
    const key = `${os.name} ${main ? file : ""}`;
    if (!this.entries.has(key) && this.entries.size < MAX_ENTRIES)
      this.entries.set(key, { sets: [], misses: 0, searches: 0 });
    const entry = this.entries.get(key);
    const set = entry?.sets.find((each) => each.fits(facts));
    if (set || !entry) return set?.canServe(storesAny) ? set : undefined;
    if (++entry.misses === STARTS_BEFORE_REUSE && entry.searches < MAX_SETS_OF_ENTRY) {
      const { argv, env, host, ...others } = facts;
      const readable = entry.searches < MAX_SETS_OF_ENTRY - 1 ? facts : others;
      this.wanted.set(entry, { entry: file, main, os, facts: readable, options: { loader, api, programs, counted } });
    }
    return undefined;
  }
}
