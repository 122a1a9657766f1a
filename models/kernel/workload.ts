// The tree walk and the cost of its naive kernel, from their definitions.
import { fail, wrap } from "./interpreter";

export interface Shape {
  height: number;
  rounds: number;
  batch: number;
}

/** A stand-in for `Math.random` that the spec's two halves can both repeat. */
export function fractions(seed: number): () => number {
  let drawn = seed;
  return () => (++drawn * Math.SQRT2) % 1;
}

function hash(input: bigint): bigint {
  let a = input;
  a = wrap(a + 0x7ed55d16n + (a << 12n));
  a = wrap(a ^ 0xc761c23cn ^ (a >> 19n));
  a = wrap(a + 0x165667b1n + (a << 5n));
  a = wrap((a + 0xd3a2646cn) ^ (a << 9n));
  a = wrap(a + 0xfd7046c5n + (a << 3n));
  return wrap(a ^ 0xb55a4f09n ^ (a >> 16n));
}

export function expectedWalk({ height, rounds, batch }: Shape, random: () => number) {
  const draw = (length: number): number[] => Array.from({ length }, () => Math.floor(random() * 2 ** 30));
  const tree = draw(2 ** (height + 1) - 1);
  const values = draw(batch);
  const walkers = values.map((first) => {
    let [index, value] = [0, BigInt(first)];
    for (let round = 0; round < rounds; round++) {
      value = hash(value ^ BigInt(tree[index] ?? fail("mem_out_of_range")));
      index = value % 2n === 0n ? 2 * index + 1 : 2 * index + 2;
      if (index >= tree.length) index = 0;
    }
    return { index, value: Number(value) };
  });
  const fixed = [rounds, tree.length, batch, height, 7, 7 + tree.length, 7 + tree.length + batch, ...tree];
  const after = [...fixed, ...walkers.map(({ index }) => index), ...walkers.map(({ value }) => value)];
  const smallConstants = new Set([0, 1, 2, 12, 19, 5, 9, 3, 16, ...values.keys()]).size;
  const cycles = 16 + 6 + smallConstants + 36 * rounds * batch;
  return { image: [...fixed, ...values.map(() => 0), ...values], reference: after, kernel: after, cycles };
}
