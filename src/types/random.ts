/** A small, fast generator for the engine's own decisions (sfc32). The code under test gets seedrandom. */

function stir(hash: number, value: number): number {
  hash = Math.imul(hash ^ value, 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** Mixes whole numbers into one unsigned 32-bit seed. */
export function mix(...parts: readonly number[]): number {
  let hash = 0x9e3779b9;
  for (const part of parts) {
    hash = stir(stir(hash, part | 0), Math.floor(part / 2 ** 32));
  }
  return hash >>> 0;
}

const WARM_UP_DRAWS = 8;

export class RandomSource {
  private constructor(
    private a: number,
    private b: number,
    private c: number,
    private count: number,
  ) {}

  static seeded(...parts: readonly number[]): RandomSource {
    const random = new RandomSource(mix(1, ...parts) | 0, mix(2, ...parts) | 0, mix(3, ...parts) | 0, 1);
    for (let draw = 0; draw < WARM_UP_DRAWS; draw++) random.next();
    return random;
  }

  /** A signed 32-bit integer. With `clone` and `getState`, this is what fast-check asks of a generator. */
  next(): number {
    const result = (this.a + this.b + this.count++) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + result) | 0;
    return result;
  }

  clone(): RandomSource {
    return new RandomSource(this.a, this.b, this.c, this.count);
  }

  getState(): readonly number[] {
    return [this.a, this.b, this.c, this.count];
  }

  /** An unsigned 32-bit integer, to seed something else. */
  seed(): number {
    return this.next() >>> 0;
  }

  fraction(): number {
    return (this.next() >>> 0) / 2 ** 32;
  }

  below(count: number): number {
    return Math.floor(this.fraction() * count);
  }

  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** `options` must not be empty. */
  pick<T>(options: readonly T[]): T {
    return options[this.below(options.length)] as T;
  }

  /** `options` must not be empty. */
  weighted<T>(options: readonly T[], weightOf: (option: T) => number): T {
    return options[this.weightedIndex(options.map(weightOf))] as T;
  }

  weightedIndex(weights: readonly number[]): number {
    let total = 0;
    for (const weight of weights) total += weight;
    let rest = this.fraction() * total;
    let index = 0;
    while (index < weights.length - 1 && (rest -= weights[index] as number) >= 0) index++;
    return index;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result: T[] = [];
    for (const item of items) result.splice(this.below(result.length + 1), 0, item);
    return result;
  }
}
