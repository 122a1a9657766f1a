// The workload: walkers descend a binary tree, hashing each node into their value, which picks the next child.
import { KernelError, checkWholeNumber } from "./errors";
import { exportWords, importWords, type Words } from "./words";

export interface Shape {
  height: number;
  rounds: number;
  /** The number of walkers. */
  batch: number;
}

export const STANDARD_SHAPE: Readonly<Shape> = { height: 10, rounds: 16, batch: 256 };

/** Rounds, nodes, batch and height, then the addresses of the tree, the indices and the values. */
export const HEADER_WORDS = 7;
const MAX_HEIGHT_LEVELS = 24;
const MAX_ROUNDS = 2 ** 32 - 1;
const MAX_BATCH_WALKERS = 2 ** 24;
const INPUT_BITS = 30;

/** Each stage makes `(a first constant) join (a shift count)` of `a`. */
export const HASH_STAGES = [
  { first: "+", constant: 0x7ed55d16, join: "+", shift: "<<", count: 12 },
  { first: "^", constant: 0xc761c23c, join: "^", shift: ">>", count: 19 },
  { first: "+", constant: 0x165667b1, join: "+", shift: "<<", count: 5 },
  { first: "+", constant: 0xd3a2646c, join: "^", shift: "<<", count: 9 },
  { first: "+", constant: 0xfd7046c5, join: "+", shift: "<<", count: 3 },
  { first: "^", constant: 0xb55a4f09, join: "^", shift: ">>", count: 16 },
] as const;

const OPERATORS = {
  "+": (x: number, y: number) => x + y,
  "^": (x: number, y: number) => x ^ y,
  "<<": (x: number, y: number) => x << y,
  ">>": (x: number, y: number) => x >>> y,
};

export function hash(word: number): number {
  let a = word;
  for (const { first, constant, join, shift, count } of HASH_STAGES) {
    a = OPERATORS[join](OPERATORS[first](a, constant), OPERATORS[shift](a, count)) >>> 0;
  }
  return a;
}

export function checkShape({ height, rounds, batch }: Shape): void {
  checkWholeNumber("height", height, 0, MAX_HEIGHT_LEVELS);
  checkWholeNumber("rounds", rounds, 1, MAX_ROUNDS);
  checkWholeNumber("batch", batch, 1, MAX_BATCH_WALKERS);
}

/** A memory image with all walkers at the root. `random` gives the nodes, then the walkers' values, from [0, 1). */
export function buildImage(shape: Shape, random: () => number = Math.random): number[] {
  checkShape(shape);
  const { height, rounds, batch } = shape;
  const nodes = 2 ** (height + 1) - 1;
  const draw = (length: number): number[] => Array.from({ length }, () => Math.floor(random() * 2 ** INPUT_BITS));
  const header = [rounds, nodes, batch, height, HEADER_WORDS, HEADER_WORDS + nodes, HEADER_WORDS + nodes + batch];
  return header.concat(draw(nodes), new Array<number>(batch).fill(0), draw(batch));
}

/** The memory that a kernel should leave. Only the values are part of its score. */
export function walkTree(image: Words): number[] {
  const mem = exportWords(importWords("mem", image));
  const read = (address: number): number => {
    const word = mem[address];
    if (word !== undefined) return word;
    throw new KernelError("mem_out_of_range", `address ${address} is outside the ${mem.length} words of memory`);
  };
  const [rounds, nodes, batch, tree, indices, values] = [read(0), read(1), read(2), read(4), read(5), read(6)];
  for (let round = 0; round < rounds; round++) {
    for (let walker = 0; walker < batch; walker++) {
      const index = read(indices + walker);
      const value = hash(read(values + walker) ^ read(tree + index));
      const child = 2 * index + 1 + (value % 2);
      mem[indices + walker] = child < nodes ? child : 0;
      mem[values + walker] = value;
    }
  }
  return mem;
}
