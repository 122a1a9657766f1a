/** Lists that are nearly always empty or hold one item, and change with every command. */

export const NONE: readonly never[] = [];

export const plus = <T>(items: readonly T[], item: T): readonly T[] => (items.length === 0 ? [item] : [...items, item]);

export const minus = <T>(items: readonly T[], item: T): readonly T[] =>
  items.length === 1 && items[0] === item ? NONE : items.filter((other) => other !== item);
