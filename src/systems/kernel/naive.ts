// The baseline kernel for the tree walk: scalar, fully unrolled, one slot in each bundle.
import { checkWholeNumber } from "./errors";
import type { Bundle } from "./isa";
import { unpacked, type Operation } from "./operations";
import { HASH_STAGES, HEADER_WORDS, checkShape, type Shape } from "./tree-walk";

/** Each walker's number takes a word of scratch, beside 20 other words. */
const MAX_NAIVE_WALKERS = 1516;
/** Rounds times walkers. Each unrolls into 36 bundles. */
const MAX_NAIVE_VISITS = 100_000;

// Scratch begins with a copy of the header. Working words follow, and then the constants.
const [NODES, TREE, INDICES, VALUES] = [1, 4, 5, 6];
const [INDEX, VALUE, NODE, ADDRESS, LEFT, RIGHT, STRIDE, FIRST_CONSTANT] = [7, 8, 9, 10, 11, 12, 13, 14];

export function buildNaiveKernel(shape: Shape): Bundle[] {
  return unpacked(naiveOperations(shape));
}

/** The slots of the naive kernel, in order, as `schedule` takes them. */
export function naiveOperations(shape: Shape): Operation[] {
  checkShape(shape);
  checkWholeNumber("the naive kernel's batch", shape.batch, 1, MAX_NAIVE_WALKERS);
  checkWholeNumber("the naive kernel's rounds times batch", shape.rounds * shape.batch, 1, MAX_NAIVE_VISITS);
  const builder = new Builder();
  for (let word = 0; word < HEADER_WORDS; word++) {
    builder.add("load", ["const", ADDRESS, word]);
    builder.add("load", ["load", word, ADDRESS]);
  }
  builder.add("flow", ["pause"]);
  for (let round = 0; round < shape.rounds; round++) {
    for (let walker = 0; walker < shape.batch; walker++) builder.visit(walker);
  }
  builder.add("flow", ["pause"]);
  return builder.operations;
}

class Builder {
  readonly operations: Operation[] = [];
  private readonly constants = new Map<number, number>();

  add(...operation: Operation): void {
    this.operations.push(operation);
  }

  /** One round of one walker. */
  visit(walker: number): void {
    const [zero, one, two, place] = [this.constant(0), this.constant(1), this.constant(2), this.constant(walker)];
    this.load(INDEX, INDICES, place);
    this.load(VALUE, VALUES, place);
    this.load(NODE, TREE, INDEX);
    this.add("alu", ["^", VALUE, VALUE, NODE]);
    for (const { first, constant, join, shift, count } of HASH_STAGES) {
      this.add("alu", [first, LEFT, VALUE, this.constant(constant)]);
      this.add("alu", [shift, RIGHT, VALUE, this.constant(count)]);
      this.add("alu", [join, VALUE, LEFT, RIGHT]);
    }
    this.add("alu", ["%", LEFT, VALUE, two]);
    this.add("alu", ["==", LEFT, LEFT, zero]);
    this.add("flow", ["select", STRIDE, LEFT, one, two]);
    this.add("alu", ["*", INDEX, INDEX, two]);
    this.add("alu", ["+", INDEX, INDEX, STRIDE]);
    this.add("alu", ["<", LEFT, INDEX, NODES]);
    this.add("flow", ["select", INDEX, LEFT, INDEX, zero]);
    this.store(INDEX, INDICES, place);
    this.store(VALUE, VALUES, place);
  }

  private load(word: number, base: number, offset: number): void {
    this.add("alu", ["+", ADDRESS, base, offset]);
    this.add("load", ["load", word, ADDRESS]);
  }

  private store(word: number, base: number, offset: number): void {
    this.add("alu", ["+", ADDRESS, base, offset]);
    this.add("store", ["store", ADDRESS, word]);
  }

  /** The address of a constant, which is loaded when it is first needed. */
  private constant(word: number): number {
    let address = this.constants.get(word);
    if (address === undefined) {
      address = FIRST_CONSTANT + this.constants.size;
      this.constants.set(word, address);
      this.add("load", ["const", address, word]);
    }
    return address;
  }
}
