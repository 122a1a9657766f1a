/** The spec inside one simulated process: its own copy of the file, and the system that `open` returned. */
import type { Disk } from "../sim/disk";
import type { Events } from "../sim/events";
import type { Instance } from "../sim/instance";
import { DEAD } from "../sim/kernel";
import type { Program } from "../sim/kernel";
import type { Runtime } from "../node";
import { definitionIn } from "../spec/definition";
import type { Definition } from "../spec/definition";
import { JUDGE_API } from "../spec/inside";
import { UsageError } from "../types/errors";
import type { Source } from "./source";

export type Settled = { value: unknown } | { thrown: unknown };

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | null | undefined)?.then === "function";

/** Calls `done` in the same task if `action` is synchronous. A process that dies first never settles. */
export function settle(action: () => unknown, done: (settled: Settled) => void): void {
  let value: unknown;
  try {
    value = action();
    if (isThenable(value)) {
      return void Promise.resolve(value).then(
        (result) => done({ value: result }),
        (thrown: unknown) => thrown !== DEAD && done({ thrown }),
      );
    }
  } catch (thrown) {
    return thrown === DEAD ? undefined : done({ thrown });
  }
  done({ value });
}

export class Harness implements Program {
  system: unknown;
  /** Set once the file has loaded. */
  definition: Definition | undefined;
  private readonly runtime: Runtime;

  constructor(
    readonly kernel: Instance,
    private readonly source: Source,
    { api, programs }: { api: typeof JUDGE_API; programs: Readonly<Record<string, string>> },
    disk: Disk,
    events: Events,
  ) {
    const readStored = (path: string): string | undefined => {
      const bytes = disk.isStored(path) ? disk.contents(path) : undefined;
      if (bytes) events.emit("readQuietly", path);
      return bytes && Buffer.from(bytes).toString();
    };
    this.runtime = source.runtimes.start(kernel, {
      loader: source.loader,
      api,
      programs,
      counted: api !== JUDGE_API,
      readStored: (path) => kernel.input(() => readStored(path)),
      followLinks: (path) => kernel.input(() => disk.followLinks(path)),
      storesAny: (paths) => disk.storesAny(paths),
      once: (decide) => kernel.input(decide),
    });
  }

  /** Loads the spec's file if need be, then calls `use`. `D` is the kind that the judge found there. */
  withSpec<D extends Definition>(use: (definition: D) => unknown): unknown {
    if (this.definition) return use(this.definition as D);
    const proceed = ({ exports }: { exports: unknown }): unknown => {
      this.definition = definitionIn(exports);
      if (this.definition) return use(this.definition as D);
      throw new UsageError(
        "the file exports no spec",
        'End it with "export default defineModel({ ... })", or defineScenario; in CommonJS, assign that to module.exports.',
        this.source.file,
      );
    };
    const loaded = this.runtime.modules.load(this.source.entry, { text: this.source.text });
    return loaded instanceof Promise ? loaded.then(proceed) : proceed(loaded);
  }

  ended(): void {
    this.runtime.ended?.();
  }

  enter(): void {
    this.runtime.enter();
  }

  leave(): void {
    this.runtime.leave();
  }

  uncaught(error: unknown, origin: "uncaughtException" | "unhandledRejection", promise?: Promise<unknown>): void {
    this.runtime.uncaught(error, origin, promise);
  }

  runMain(): void {
    this.runtime.runMain();
  }

  beforeExit(): void {
    this.runtime.beforeExit();
  }

  finish(): number {
    return this.runtime.finish();
  }

  diesOf(name: NodeJS.Signals): boolean {
    return this.runtime.diesOf(name);
  }

  signal(name: NodeJS.Signals): void {
    this.runtime.signal(name);
  }
}
