/** State that an object keeps apart from its named properties. Builtins change it unseen, so it is compared at every restore. */
import { TextDecoder, types } from "node:util";

export interface Contents {
  /** The values that it holds. */
  readonly values: readonly unknown[];
  /** Puts it back as it was, if it has changed. Throws if it cannot. */
  restore(): void;
}

const BYTES_PER_PROPERTY = 16;

const { get: sizeOfMap } = Object.getOwnPropertyDescriptor(Map.prototype, "size") as { get: () => number };
const { get: sizeOfSet } = Object.getOwnPropertyDescriptor(Set.prototype, "size") as { get: () => number };

class Elements implements Contents {
  readonly values: readonly unknown[];

  constructor(private readonly array: unknown[]) {
    this.values = Array.prototype.concat.call([], array);
  }

  restore(): void {
    const { array, values } = this;
    if (array.length !== values.length) array.length = values.length;
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (Object.is(array[index], value) && (value !== undefined || index in array === index in values)) continue;
      if (index in values) array[index] = value;
      else delete array[index];
    }
  }
}

/** Through the builtins' own methods, since a subclass may have replaced them. */
class Entries implements Contents {
  /** Keys and values in turn. */
  readonly values: unknown[] = [];
  private readonly isMap: boolean;

  constructor(private readonly collection: object) {
    this.isMap = types.isMap(collection);
    for (const entry of this.entries()) this.values.push(...entry);
  }

  restore(): void {
    if (this.isUnchanged()) return;
    const { collection, values, isMap } = this;
    const { clear, add } = isMap ? { clear: Map.prototype.clear, add: Map.prototype.set } : Set.prototype;
    clear.call(collection);
    for (let index = 0; index < values.length; index += 2)
      Reflect.apply(add, collection, [values[index], values[index + 1]]);
  }

  private entries(): Iterable<[unknown, unknown]> {
    return (this.isMap ? Map : Set).prototype.entries.call(this.collection);
  }

  private isUnchanged(): boolean {
    const { values } = this;
    if ((this.isMap ? sizeOfMap : sizeOfSet).call(this.collection) * 2 !== values.length) return false;
    let index = 0;
    for (const [key, value] of this.entries()) {
      if (!Object.is(key, values[index++]) || !Object.is(value, values[index++])) return false;
    }
    return true;
  }
}

function bytesIn(object: ArrayBufferLike | ArrayBufferView): Contents {
  // The rest of Buffer's pool belongs to others.
  const pooled = Buffer.isBuffer(object) && object.buffer.byteLength === Buffer.poolSize;
  const buffer = ArrayBuffer.isView(object) ? object.buffer : object;
  const bytes = pooled ? Buffer.from(buffer, object.byteOffset, object.byteLength) : Buffer.from(buffer);
  const saved = Buffer.from(bytes);
  const { byteLength } = buffer;
  return {
    values: [],
    restore(): void {
      if (buffer.byteLength !== byteLength) throw new RangeError("the buffer was resized or transferred");
      if (!saved.equals(bytes)) bytes.set(saved);
    },
  };
}

function single<T>(read: () => T, write: (value: T) => void): Contents {
  const saved = read();
  return { values: [], restore: () => void (Object.is(read(), saved) || write(saved)) };
}

function hrefOf(url: URL): Contents {
  const { href } = url;
  // The setter also resets the list behind `searchParams`.
  return { values: [url.searchParams], restore: () => void (url.href === href || (url.href = href)) };
}

/** Decoding nothing drops the half of a character that it may be holding. */
const flushing = (decoder: TextDecoder): Contents => ({ values: [], restore: () => void decoder.decode() });

/** What its contents cost at each restore, in the time that one property takes. */
export function sizeOf(object: object): number {
  if (Array.isArray(object)) return object.length;
  if (ArrayBuffer.isView(object)) return object.buffer.byteLength / BYTES_PER_PROPERTY;
  return types.isAnyArrayBuffer(object) ? object.byteLength / BYTES_PER_PROPERTY : 0;
}

export function contentsOf(object: object): Contents | undefined {
  if (Array.isArray(object)) return Object.isFrozen(object) ? undefined : new Elements(object);
  if (types.isMap(object) || types.isSet(object)) return new Entries(object);
  if (ArrayBuffer.isView(object) || types.isAnyArrayBuffer(object)) return bytesIn(object);
  if (types.isDate(object)) {
    const { getTime, setTime } = Date.prototype;
    return single(getTime.bind(object), setTime.bind(object));
  }
  if (types.isRegExp(object)) {
    const read = (): number => object.lastIndex;
    return object.global || object.sticky ? single(read, (index) => (object.lastIndex = index)) : undefined;
  }
  const prototype: unknown = Object.getPrototypeOf(object);
  if (prototype === URL.prototype) return hrefOf(object as URL);
  return prototype === TextDecoder.prototype ? flushing(object as TextDecoder) : undefined;
}
