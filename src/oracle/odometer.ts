/** Walks through every sequence of answers to questions whose number and range may depend on the answers before. */
export class Odometer {
  private readonly digits: { value: number; count: number }[] = [];
  private position = 0;

  readonly choose = (count: number): number => (this.digits[this.position++] ??= { value: 0, count }).value;

  /** Moves to the next sequence. False after the last. */
  advance(): boolean {
    this.position = 0;
    for (let last = this.digits.at(-1); last; this.digits.pop(), last = this.digits.at(-1)) {
      if (++last.value < last.count) return true;
    }
    return false;
  }
}
