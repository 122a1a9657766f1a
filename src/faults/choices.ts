/** Answers to the questions that a disk asks when it crashes or is damaged: given, drawn, varied or made milder. */
import type { CrashQuestion } from "../types/outcome";
import type { Choices, CrashAnswers } from "../types/plan";
import { RandomSource, mix } from "../types/random";
import type { Choose, CrashChoices } from "../types/machine";

/** How likely an answer is to be the mildest, and the harshest. */
interface Mix {
  mild: number;
  harsh: number;
}

/** One mix is drawn for a whole image. */
const MIXES: readonly Mix[] = [
  { mild: 0, harsh: 1 },
  { mild: 0.8, harsh: 0.1 },
  { mild: 0.5, harsh: 0.2 },
  { mild: 0.4, harsh: 0.4 },
  { mild: 0.15, harsh: 0.15 },
];

/** Details matter where some things are lost and others kept, so their answers are seldom all alike. */
const DETAIL_MIXES: readonly Mix[] = [
  { mild: 0.4, harsh: 0.2 },
  { mild: 0.2, harsh: 0.2 },
  { mild: 0, harsh: 0 },
];

/** Answers a disk's questions from `choices`, and keeps the answers. */
export function answering(choices: Choices, mixes = MIXES): { choose: Choose; answers: () => number[] } {
  const given: number[] = [];
  const answer: Choose =
    choices === "harshest"
      ? (count) => count - 1
      : "seed" in choices
        ? drawing(choices.seed, mixes)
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

/** The same for the two lists of a power loss. */
export function answeringCrash({ image, details }: CrashAnswers): {
  choices: CrashChoices;
  answers: () => CrashAnswers;
  questions: readonly CrashQuestion[];
} {
  const implied: Choices = image === "harshest" ? image : "seed" in image ? { seed: mix(image.seed) } : [];
  const [main, finer] = [answering(image), answering(details ?? implied, DETAIL_MIXES)];
  const questions: CrashQuestion[] = [];
  const noting =
    (list: CrashQuestion["list"], choose: Choose): Choose =>
    (options) => (questions.push({ list, options }), choose(options));
  return {
    choices: { image: noting("image", main.choose), details: noting("details", finer.choose) },
    questions,
    answers: () => ({ image: main.answers(), ...(finer.answers().length > 0 && { details: finer.answers() }) }),
  };
}

function drawing(seed: number, mixes: readonly Mix[]): Choose {
  const random = RandomSource.seeded(seed);
  const { mild, harsh } = random.pick(mixes);
  return (count) => {
    const roll = random.fraction();
    return roll < mild ? 0 : roll < mild + harsh ? count - 1 : random.below(count);
  };
}

/** Each answer in turn is made the mildest, or left out. */
export function milderChoices(choices: Choices): number[][] {
  if (!Array.isArray(choices)) return [];
  const answers = choices as readonly number[];
  return answers.flatMap((answer, index) =>
    answer === 0 ? [] : [answers.with(index, 0), answers.toSpliced(index, 1)],
  );
}

const CHOICES_DRAWN = 2;

export function otherChoices(own: Choices, random: RandomSource): Choices[] {
  return [own, "harshest", ...Array.from({ length: CHOICES_DRAWN }, () => ({ seed: random.seed() }))];
}
