import fc from "fast-check";
import { patternOf } from "./pattern";

const [A, B, C] = ["3f9a1c77e0b2", "b81d04ce5a69", "70e2f6a3d415"];
const [D, E, F] = ["c4a7e19b3f08", "5d60b2f8a1ce", "e93c7d05b6a4"];

test.each([
  [{ text: "a", at: 300 }, "fits"],
  [{ text: "b", at: 100 }, "differs"],
  [{ text: "a", at: null }, "differs"],
  [{ text: "a", at: NaN }, "differs"],
  [{ text: "a" }, "differs"],
  [{ text: "a", at: 100, more: 1 }, "differs"],
])("beside a time, %j %s", (view, fit) => {
  expect(patternOf([100, 200].map((at) => ({ text: "a", at })))(view)).toBe(fit);
});

test.each([
  ['{"v":1,"at":"2026-01-05T09:00:00.9Z"}', "fits"],
  ['{"v":0,"at":"2026-01-05T09:00:00.1Z"}', "differs"],
  ['{"v":1,"at":"2026-', "differs"],
  ["", "differs"],
])("the text %j %s", (view, fit) => {
  const samples = ["2026-01-05T09:00:00.1Z", "2027-04-16T11:28:33.5Z"].map((at) => JSON.stringify({ v: 1, at }));
  expect(patternOf(samples)(view)).toBe(fit);
});

test("the fixed parts of a word that holds an id still count", () => {
  expect([`note-1-${C}.txt`, `note-2-${C}.txt`].map(patternOf([`note-1-${A}.txt`, `note-1-${B}.txt`]))).toEqual([
    "fits",
    "differs",
  ]);
});

test("texts with different numbers of words bind their common ends", () => {
  expect(["<d e f>", "<d", "d>", ""].map(patternOf(["<a b>", "<c>"]))).toEqual([
    "fits",
    "differs",
    "differs",
    "differs",
  ]);
});

test("random text keeps its size, and is not zeros", () => {
  const pattern = patternOf([A + B + C, D + E + F]);
  expect([C + A + B, C + A, C + A + "\0".repeat(12)].map(pattern)).toEqual(["fits", "differs", "differs"]);
});

test("a time that has lost its last digits is none", () => {
  expect([1_767_603_699_000, 1_767_603].map(patternOf([1_767_603_600_000, 1_767_603_601_013]))).toEqual([
    "fits",
    "differs",
  ]);
});

test("random bytes that agree in one place by chance bind only their length", () => {
  expect([Buffer.of(3, 4), Buffer.of(3)].map(patternOf([Buffer.of(1, 7), Buffer.of(2, 7)]))).toEqual([
    "fits",
    "differs",
  ]);
});

test("a list keeps its order unless the samples do not", () => {
  const list = (texts: string, ids: string[]) => [...texts].map((text, at) => ({ text, id: ids[at] }));
  const view = list("yx", [E, F]);
  expect(patternOf([list("xy", [A, B]), list("xy", [C, D])])(view)).toBe("differs");
  expect(patternOf([list("xy", [A, B]), list("yx", [C, D])])(view)).toBe("fits");
  expect(patternOf([list("xy", [A, B]), list("yx", [C, D])])(list("xx", [E, F]))).toBe("differs");
});

test("an id that occurs twice must be renamed alike", () => {
  const pattern = patternOf([A, B].map((id) => ({ head: id, records: { [id]: 1 } })));
  expect([C, D].map((id) => pattern({ head: C, records: { [id]: 1 } }))).toEqual(["fits", "differs"]);
});

test("samples of different shapes decide nothing", () => {
  expect([[1, 2, 3], "text"].map(patternOf([[1], [1, 2]]))).toEqual(["unclear", "differs"]);
});

test("values under random keys fit under any keys, and no change to them does", () => {
  const values = fc.array(fc.string({ unit: fc.constantFrom(..."xyz ") }), { minLength: 1, maxLength: 6 });
  const keys = fc.noBias(fc.uniqueArray(fc.uuid({ version: 4 }), { minLength: 54, maxLength: 54 }));
  const property = fc.property(values, keys, (texts, ids) => {
    const under = (run: number, each: string[]) =>
      Object.fromEntries(each.map((text, at) => [ids[6 * run + at], text]));
    const pattern = patternOf([0, 1, 2, 3, 4, 5, 6, 7].map((run) => under(run, run % 2 ? texts.toReversed() : texts)));
    const views = [texts, texts.slice(1), texts.with(0, `${texts[0]}q`)];
    expect(views.map((each) => pattern(under(8, each)))).toEqual(["fits", "differs", "differs"]);
  });
  fc.assert(property, { seed: 1, numRuns: 100, endOnFailure: true });
});
