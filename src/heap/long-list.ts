/**
 * A typed array or a long array at a checkpoint. Listing its keys would make a string for every element, so its elements
 * are left to `contents.ts`, and all that is checked here is that it has no other property.
 */
import { isDeepStrictEqual, types } from "node:util";

const MIN_LONG_ELEMENTS = 64;

const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array.prototype) as object;

/** The same elements without the named properties, which a deep comparison finds without listing the elements. */
function bare(list: unknown[] | NodeJS.TypedArray): object {
  if (Array.isArray(list)) return Array.prototype.concat.call([], list);
  const name = Reflect.get(TYPED_ARRAY, Symbol.toStringTag, list) as "Uint8Array";
  return new globalThis[name](list.buffer as ArrayBuffer, list.byteOffset, list.length);
}

export const hasOnlyElements = (list: object): boolean =>
  isDeepStrictEqual(list, Object.setPrototypeOf(bare(list as unknown[]), Object.getPrototypeOf(list) as object));

export const isLongList = (object: object): boolean =>
  (types.isTypedArray(object) || Array.isArray(object)) &&
  object.length >= MIN_LONG_ELEMENTS &&
  hasOnlyElements(object);
