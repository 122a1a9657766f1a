import { showDifference } from "./difference";

const state = (queue: string[], count: number, owner: string) => ({ title: "x".repeat(70), queue, count, owner });

test("with one allowed value, it names the first place that differs", () => {
  expect(showDifference([{ value: state(["a"], 1, "me") }], state(["b"], 1, "you"))).toEqual([
    "They first differ at .queue[0]: 'a' allowed, got 'b'.",
  ]);
});

test("with several, it passes over the places where the nearest one agrees", () => {
  const allowed = [
    { value: state([], 0, "me"), when: "if step 2 did not happen" },
    { value: state(["a"], 1, "me"), when: "if step 2 happened" },
  ];
  const note = "The nearest allowed value (if step 2 happened) first differs at .owner: 'me' allowed, got 'you'.";
  expect(showDifference(allowed, state(["a"], 1, "you"))).toEqual([note]);
  expect(showDifference(allowed.toReversed(), state(["a"], 1, "you"))).toEqual([note]);
});

test("short values need no note", () => {
  expect(showDifference([{ value: { a: 1 } }], { a: 2 })).toEqual([]);
});
