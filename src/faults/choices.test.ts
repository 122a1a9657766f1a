import type { CrashAnswers } from "../types/plan";
import { answeringCrash } from "./choices";

/** Asks each list four questions, in turns. */
function ask(given: CrashAnswers): CrashAnswers {
  const { choices, answers } = answeringCrash(given);
  for (let turn = 0; turn < 4; turn++) for (const choose of [choices.details, choices.image]) choose(10);
  return answers();
}

test("details that are left out are mild for a listed image, and follow any other", () => {
  expect(ask({ image: [1, 2] })).toEqual({ image: [1, 2] });
  expect(ask({ image: "harshest" })).toEqual({ image: [9, 9, 9, 9], details: [9, 9, 9, 9] });
  expect(ask({ image: { seed: 1 } }).details?.length).toBeGreaterThan(0);
});

test("details never change the answers of the image, and the answers given repeat the crash", () => {
  for (let seed = 0; seed < 20; seed++) {
    const given = ask({ image: { seed } });
    expect(ask({ image: { seed }, details: [] })).toEqual({ image: given.image });
    expect(ask(given)).toEqual(given);
  }
});
