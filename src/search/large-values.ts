/**
 * Strings and arrays as long as their `maxLength` allows. fast-check stops at about ten elements unless it is given a `size`
 * too, and then seldom hits the bound itself. An arbitrary without a `maxLength` is left alone: it has named no bound.
 */
import type { RandomSource } from "../types/random";

/** fast-check's `ArrayArbitrary`, of which its strings, sets and dictionaries are made too. */
export interface BoundedList {
  minLength: number;
  maxLength: number;
  lengthArb: { generate(...args: unknown[]): { value: number } };
}

/** fast-check's `maxLength` where none was given. */
const UNBOUNDED_ELEMENTS = 0x7fffffff;
/** Up to here it reaches the bound by itself. */
const USUAL_ELEMENTS = 10;
const MAX_VALUE_ELEMENTS = 2 ** 17;
const MAX_OBJECTS_SEARCHED = 2000;

function isBoundedList(object: object): object is BoundedList {
  const { lengthArb, minLength = 0, maxLength = 0 } = object as Partial<BoundedList>;
  return lengthArb !== undefined && maxLength > Math.max(minLength, USUAL_ELEMENTS) && maxLength < UNBOUNDED_ELEMENTS;
}

/** Those that `arbitrary` is built from. What `.chain` builds as it goes cannot be seen. */
export function boundedListsIn(arbitrary: object): BoundedList[] {
  const found = new Set([arbitrary]);
  for (const object of found) {
    for (const { value } of Object.values(Object.getOwnPropertyDescriptors(object)) as { value?: unknown }[]) {
      if (typeof value === "object" && value && !ArrayBuffer.isView(value) && found.size < MAX_OBJECTS_SEARCHED)
        found.add(value);
    }
  }
  return [...found].filter(isBoundedList);
}

/** The large values of one run: this `share` of those that can be, until they have used up their `elements`. */
export class LargeValues {
  constructor(
    private readonly random: RandomSource,
    private readonly share: number,
    private elements: number,
  ) {}

  get spent(): boolean {
    return this.elements <= 0;
  }

  /** Calls `generate` with one of `lists` made long. Nothing, if this value is to be an ordinary one. */
  generate<T>(lists: readonly BoundedList[], generate: () => T): T | undefined {
    const { random } = this;
    if (lists.length === 0 || this.spent || !random.chance(this.share)) return undefined;
    const list = random.pick(lists);
    const { lengthArb, minLength, maxLength } = list;
    const most = Math.max(minLength, Math.min(maxLength, MAX_VALUE_ELEMENTS));
    list.lengthArb = {
      generate: () => {
        // Only once, or a filter that refuses long values would never be content.
        list.lengthArb = lengthArb;
        const value = random.chance(0.6) ? most : random.between(minLength, most);
        this.elements -= value;
        return { value };
      },
    };
    try {
      return generate();
    } finally {
      list.lengthArb = lengthArb;
    }
  }
}
