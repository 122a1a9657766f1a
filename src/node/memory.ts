/** The heap. A process never sees the garbage collector at work, nor what was left in memory that it allocates. */
import { deserialize, serialize } from "node:v8";
import { restorable } from "../heap/recording";
import { requireFunction } from "./errors";
import { partlySimulated } from "./unsupported";
import { SERIALIZER_COST, metered } from "./metering";
import { HEAP_LIMIT_BYTES, MEMORY_USAGE } from "./process/facts";
import type { Factory, Scope } from "./scope";

/** Never lets go of its target, which the language allows. */
export class WeakRef {
  readonly #target: object;

  constructor(target: object) {
    // A WeakSet throws for the same targets as a WeakRef.
    new WeakSet().add(target);
    this.#target = target;
  }

  deref(): object {
    return this.#target;
  }

  get [Symbol.toStringTag](): string {
    return "WeakRef";
  }
}

/** Never calls back, which the language allows. */
export class FinalizationRegistry {
  readonly #tokens = new WeakSet<object>();

  constructor(cleanup: unknown) {
    requireFunction(cleanup, "cleanup");
  }

  register(_target: object, _held: unknown, token?: object): void {
    if (token !== undefined) this.#tokens.add(token);
  }

  unregister(token: object): boolean {
    return this.#tokens.delete(token);
  }

  get [Symbol.toStringTag](): string {
    return "FinalizationRegistry";
  }
}

const registerNothing = (): void => undefined;

/**
 * Node's `Request` and `Response` use the host's registry. It would call back whenever the collector happens to run, and
 * it holds a request's signal, whose listeners hold the request: a process that dies during a `fetch` would never be freed.
 */
export function withholdFinalizers({ realm }: Scope): void {
  realm.localize(globalThis.FinalizationRegistry.prototype, "register", registerNothing);
}

/** A class of the host that would register finalizers. */
export const withoutFinalizers =
  (name: "Request" | "Response"): Factory =>
  (scope) => {
    scope.get(withholdFinalizers);
    return globalThis[name];
  };

/** Not zero, or code that forgets to clear an uninitialized buffer would pass. */
const UNINITIALIZED_BYTE = 0xa5;

const { allocUnsafe, allocUnsafeSlow } = Buffer;
const allocFilled = (size: number): Buffer => allocUnsafe(size).fill(UNINITIALIZED_BYTE);
const allocFilledSlow = (size: number): Buffer => allocUnsafeSlow(size).fill(UNINITIALIZED_BYTE);

export function createBuffer({ realm }: Scope): typeof Buffer {
  realm.localize(Buffer, "allocUnsafe", allocFilled);
  realm.localize(Buffer, "allocUnsafeSlow", allocFilledSlow);
  return Buffer;
}

const PURE = `DefaultDeserializer DefaultSerializer Deserializer Serializer
  isStringOneByteRepresentation`.split(/\s+/);

/** Of the flags that a process may set, only this one can be seen from JavaScript. */
export const v8Flags = (): { exposesGc: boolean } => restorable({ exposesGc: false });

const space = (name: string, size: number, used: number): object => ({
  space_name: name,
  space_size: size,
  space_used_size: used,
  space_available_size: size - used,
  physical_space_size: size,
});

export const createV8 = partlySimulated("v8", PURE, (scope) => ({
  serialize: metered(scope.kernel, serialize, SERIALIZER_COST),
  deserialize: metered(scope.kernel, deserialize, SERIALIZER_COST),
  setFlagsFromString: (flags: string) => void (scope.get(v8Flags).exposesGc ||= /--expose[-_]gc/.test(flags)),
  cachedDataVersionTag: () => 1,
  takeCoverage(): void {},
  stopCoverage(): void {},
  setHeapSnapshotNearHeapLimit(): void {},
  getHeapSpaceStatistics: () => [
    space("new_space", 0, 0),
    space("old_space", MEMORY_USAGE.heapTotal, MEMORY_USAGE.heapUsed),
  ],
  getHeapCodeStatistics: () => ({
    code_and_metadata_size: 0,
    bytecode_and_metadata_size: 0,
    external_script_source_size: 0,
    cpu_profiler_metadata_size: 0,
  }),
  startupSnapshot: { isBuildingSnapshot: () => false },
  getHeapStatistics: () => ({
    total_heap_size: MEMORY_USAGE.heapTotal,
    total_physical_size: MEMORY_USAGE.heapTotal,
    total_available_size: HEAP_LIMIT_BYTES - MEMORY_USAGE.heapUsed,
    used_heap_size: MEMORY_USAGE.heapUsed,
    heap_size_limit: HEAP_LIMIT_BYTES,
    external_memory: MEMORY_USAGE.external,
  }),
}));
