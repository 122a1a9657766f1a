import type { Choices } from "../types/plan";
import { Dice } from "../types/random";
import type { Choose } from "../types/world";

/** How likely an answer is to be the mildest, and the harshest. One mix is drawn for a whole image. */
const MIXES = [
  { mild: 0, harsh: 1 },
  { mild: 0.8, harsh: 0.1 },
  { mild: 0.5, harsh: 0.2 },
  { mild: 0.4, harsh: 0.4 },
  { mild: 0.15, harsh: 0.15 },
] as const;

/** Answers a disk's questions from `choices`, and keeps the answers. */
export function answering(choices: Choices): { choose: Choose; answers: () => number[] } {
  const given: number[] = [];
  const answer: Choose =
    choices === "harshest"
      ? (count) => count - 1
      : "seed" in choices
        ? drawing(choices.seed)
        : (count) => Math.min(choices[given.length] ?? 0, count - 1);
  return {
    choose: (count) => {
      const value = answer(count);
      given.push(value);
      return value;
    },
    answers: () => given.slice(0, given.findLastIndex((value) => value !== 0) + 1),
  };
}

function drawing(seed: number): Choose {
  const dice = Dice.seeded(seed);
  const { mild, harsh } = dice.pick(MIXES);
  return (count) => {
    const roll = dice.fraction();
    return roll < mild ? 0 : roll < mild + harsh ? count - 1 : dice.below(count);
  };
}
