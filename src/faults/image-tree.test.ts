import type { CrashQuestion } from "../types/outcome";
import type { CrashChoices } from "../types/machine";
import { answeringCrash } from "./choices";
import { everyImage } from "./image-tree";

function imagesOf(disk: (choices: CrashChoices) => string, most = Infinity): string[] {
  const images: string[] = [];
  const tree = everyImage();
  let questions: readonly CrashQuestion[];
  for (let next = tree.next(); !next.done && images.length < most; next = tree.next(questions)) {
    const crash = answeringCrash(next.value);
    images.push(disk(crash.choices));
    questions = crash.questions;
  }
  return images;
}

test("each leaf comes once, also where an answer decides what is asked next", () => {
  const images = imagesOf(({ image, details }) => {
    const mode = image(3);
    return [mode, mode === 1 ? details(7) : "", mode === 2 ? image(2) : "", details(2)].join();
  });
  expect(images[0]).toBe("0,,,0");
  expect(new Set(images).size).toBe(images.length);
  expect(images).toHaveLength((1 + 7 + 2) * 2);
});

test("a few images answer every question, however wide the first is", () => {
  const images = imagesOf(({ image }) => [image(10_000), ...Array.from({ length: 20 }, () => image(2))].join(), 32);
  const answers = (question: number) => new Set(images.map((image) => image.split(",")[question]));
  for (let question = 1; question <= 20; question++) expect(answers(question).size).toBe(2);
  expect([...answers(0)]).toEqual(expect.arrayContaining(["0", "1", "9998", "9999"]));
});
