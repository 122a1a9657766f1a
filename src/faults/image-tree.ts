/**
 * Enumerates the disks that one power loss can leave. The disk's questions form a tree, since an answer decides what is
 * asked next, and only a crash shows them. Each leaf comes once. They come in order of their distance from the mildest
 * image, so that a caller who stops early has seen every question answered in several ways, and not only the first few.
 */
import type { CrashQuestion } from "../types/outcome";
import type { CrashAnswers } from "../types/plan";

/** The images that have the `earlier` answers, and another than the mildest for the next of `questions`. */
interface Branch {
  questions: readonly CrashQuestion[];
  /** Those of an image that has been seen. Missing ones are 0. */
  earlier: readonly number[];
  index: number;
  distance: number;
  options: Iterator<number, void>;
  taken: number;
}

/** From 1 to `count - 1`: the harshest, the other ends, and then the middles of ever smaller gaps. */
function* spread(count: number): Generator<number, void> {
  const [low, high] = [1, count - 2];
  yield count - 1;
  if (high >= low) yield low;
  if (high > low) yield high;
  const gaps: [number, number][] = [[low, high]];
  for (const [from, to] of gaps) {
    if (to - from < 2) continue;
    const middle = (from + to) >> 1;
    yield middle;
    gaps.push([from, middle], [middle, to]);
  }
}

/** Each answer that is not the mildest adds a step or two. A question with thousands of options adds one as they double. */
const distanceOf = ({ distance, taken }: Branch): number => distance + 2 + Math.floor(Math.log2(taken + 1));

function byList(answers: readonly number[], questions: readonly CrashQuestion[]): CrashAnswers {
  const of = (name: CrashQuestion["list"]): number[] => answers.filter((_, at) => questions[at]?.list === name);
  return { image: of("image"), details: of("details") };
}

/** Each image is to be answered with the questions that it made the disk ask. */
export function* everyImage(): Generator<CrashAnswers, void, readonly CrashQuestion[]> {
  const byDistance: Branch[][] = [];
  const queue = (branch: Branch): void => void (byDistance[distanceOf(branch)] ??= []).push(branch);
  const open = (earlier: readonly number[], distance: number, questions: readonly CrashQuestion[]): void => {
    for (const [index, { options }] of questions.entries()) {
      if (index >= earlier.length) queue({ questions, earlier, index, distance, options: spread(options), taken: 0 });
    }
  };
  open([], 0, yield byList([], []));
  for (let distance = 0; distance < byDistance.length; distance++) {
    for (const branch of byDistance[distance] ?? []) {
      const { questions, earlier, index, options } = branch;
      const option = options.next();
      if (option.done) continue;
      const answers = [...Array.from({ length: index }, (_, at) => earlier[at] ?? 0), option.value];
      open(answers, distance, yield byList(answers, questions));
      branch.taken += 1;
      queue(branch);
    }
  }
}
