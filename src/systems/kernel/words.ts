import { KernelError, show } from "./errors";

/** Unsigned 32-bit integers. */
export type Words = readonly number[] | Uint32Array;

export function isWord(value: unknown): value is number {
  return typeof value === "number" && value >>> 0 === value;
}

/** A checked copy, in the signed form that the core works on. */
export function importWords(name: string, words: Words): Int32Array {
  if (!Array.isArray(words) && !(ArrayBuffer.isView(words) && "length" in words)) {
    throw new KernelError("bad_memory", `${name} must be a list of words, not ${show(words)}`);
  }
  const bad = words.findIndex((word: unknown) => !isWord(word));
  if (bad === -1) return new Int32Array(words);
  throw new KernelError("bad_memory", `${name}[${bad}] is ${show(words[bad])}: words are whole, from 0 to 4294967295`);
}

export function exportWords(words: Int32Array): number[] {
  // Faster than Array.from, which goes through an iterator.
  const list = new Array<number>(words.length);
  for (let address = 0; address < words.length; address++) list[address] = words[address]! >>> 0;
  return list;
}
