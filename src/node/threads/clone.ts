/**
 * Messages between threads. The host's `structuredClone` copies a value as it is sent, and again each time that it is received,
 * since a thread that is resumed receives it anew. Ports and shared buffers are then swapped for the receiver's own.
 */
import { types } from "node:util";
import { withCode } from "../errors";
import { CLONE_COST } from "../metering";
import type { Members, Scope } from "../scope";
import { NODE_MAJOR } from "../version";
import { watchPlainWrites } from "./plain-writes";

/** How deep in a message `process.env` is looked for. */
const ENV_LEVELS = 4;

export interface Body {
  readonly value: unknown;
  /** What stands for each transferred port inside `value`. */
  readonly ports: readonly object[];
  /** The number of the memory that each shared buffer inside `value` stands for. */
  readonly memories: ReadonlyMap<SharedArrayBuffer, number>;
}

export const cloneError = (message: string): DOMException => new DOMException(message, "DataCloneError");

/** The ports that the message being copied may hold. */
let transferred: readonly object[] | undefined;

/** A port calls this from a getter, which is the only way to see that the host is copying it. */
export function meetPort(port: object): void {
  if (!transferred || transferred.includes(port)) return;
  const message = "Object that needs transfer was found in message but not listed in transferList";
  throw NODE_MAJOR > 20
    ? cloneError(message)
    : withCode(new TypeError(message), "ERR_MISSING_TRANSFERABLE_IN_TRANSFER_LIST");
}

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

/** Puts what `swap` gives in the place of each object below `root`, which is a copy and so holds only data. */
function swapAll(root: object, swap: (object: object) => object): void {
  const swapped = new Map<object, object>([[root, root]]);
  const visit = (value: unknown): unknown => {
    if (!isObject(value)) return value;
    if (!swapped.has(value)) swapped.set(value, swap(value));
    return swapped.get(value);
  };
  for (const [object, replacement] of swapped) {
    if (object !== replacement || ArrayBuffer.isView(object)) continue;
    if (types.isMap(object) || types.isSet(object)) {
      const entries = [...object.entries()];
      object.clear();
      for (const [key, value] of entries) {
        if (types.isMap(object)) object.set(visit(key), visit(value));
        else object.add(visit(key));
      }
      continue;
    }
    for (const key of types.isNativeError(object) ? ["cause"] : Object.keys(object)) {
      const value = (object as Members)[key];
      if (isObject(value) && visit(value) !== value) Object.defineProperty(object, key, { value: visit(value) });
    }
  }
}

/** Node can copy `process.env`, which here is a proxy. */
function withPlainEnv(value: unknown, env: unknown, levels: number): unknown {
  if (value === env) return { ...(env as object) };
  if (levels === 0 || !isObject(value) || types.isProxy(value)) return value;
  if (Array.isArray(value)) return value.map((item) => withPlainEnv(item, env, levels - 1));
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withPlainEnv(item, env, levels - 1)]));
}

function copyOf(
  scope: Scope,
  value: unknown,
  ports: readonly object[],
  transfer: ArrayBuffer[],
): Omit<Body, "memories"> {
  const outer = transferred;
  transferred = ports;
  try {
    return structuredClone({ value, ports }, { transfer });
  } catch (error) {
    if (!isObject(error) || (error as Error).name !== "DataCloneError") throw error;
    const { env } = scope.builtin("process") as Members;
    return structuredClone({ value: withPlainEnv(value, env, ENV_LEVELS), ports }, { transfer });
  } finally {
    transferred = outer;
  }
}

/** `buffers` are detached. */
export function pack(scope: Scope, value: unknown, ports: readonly object[] = [], buffers: ArrayBuffer[] = []): Body {
  const { kernel } = scope;
  const copy = copyOf(scope, value, ports, buffers);
  kernel.spendWork(CLONE_COST([], copy.value));
  const memories = new Map<SharedArrayBuffer, number>();
  swapAll(copy, (object) => {
    const buffer = ArrayBuffer.isView(object) ? object.buffer : object;
    if (Reflect.get(object, Symbol.toStringTag) === "WebAssembly.Memory")
      kernel.refuse("sharing a WebAssembly.Memory between threads");
    if (!types.isSharedArrayBuffer(buffer)) return object;
    if (Reflect.get(buffer, "growable"))
      kernel.refuse("sharing a SharedArrayBuffer that can grow", "Give it its full size at once.");
    if (buffer.byteLength > 0) memories.set(buffer, kernel.threads.share(buffer));
    return object;
  });
  if (memories.size > 0) scope.get(watchPlainWrites);
  return { ...copy, memories };
}

type ViewClass = new (buffer: SharedArrayBuffer, offset: number, length: number) => object;

/** `ports` are the receiver's, in the order in which they were sent. */
export function unpack(scope: Scope, body: Body, ports: readonly object[] = []): unknown {
  if (!isObject(body.value)) return body.value;
  const copy = structuredClone({ value: body.value, ports: body.ports, memories: body.memories });
  const own = new Map<object, object>(copy.ports.map((port, index) => [port, ports[index] as object]));
  for (const [buffer, id] of copy.memories) own.set(buffer, scope.kernel.threads.map(id, buffer.byteLength));
  if (copy.memories.size > 0) scope.get(watchPlainWrites);
  if (own.size === 0) return copy.value;
  const root = { value: copy.value };
  swapAll(root, (object) => {
    if (!ArrayBuffer.isView(object) || !own.has(object.buffer)) return own.get(object) ?? object;
    const length = types.isTypedArray(object) ? object.length : object.byteLength;
    return new (object.constructor as ViewClass)(
      own.get(object.buffer) as SharedArrayBuffer,
      object.byteOffset,
      length,
    );
  });
  return root.value;
}
