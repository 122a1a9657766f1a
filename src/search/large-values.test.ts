import * as fc from "fast-check";
import { RandomSource } from "../types/random";
import { LargeValues, boundedListsIn } from "./large-values";

function drawLarge<T>(arbitrary: fc.Arbitrary<T>, elements = Infinity): (T | undefined)[] {
  const large = new LargeValues(RandomSource.seeded(1), 1, elements);
  const [lists, random] = [boundedListsIn(arbitrary), new fc.Random(RandomSource.seeded(2))];
  return Array.from({ length: 12 }, () => large.generate(lists, () => arbitrary.generate(random, undefined))?.value);
}

test("a bound is reached inside records, options and maps, and the arbitrary is left as it was", () => {
  const arbitrary = fc
    .record({ body: fc.option(fc.uint8Array({ maxLength: 300 })) })
    .map(({ body }) => body?.length ?? 0);
  expect(Math.max(...(drawLarge(arbitrary) as number[]))).toBe(300);
  expect(Math.max(...fc.sample(arbitrary, { seed: 1 }))).toBe(10);
});

test("an arbitrary that names no bound is left alone", () => {
  expect([fc.string(), fc.array(fc.nat()), fc.uuid()].flatMap(boundedListsIn)).toEqual([]);
});

test("a filter that refuses long values still gets one that it takes", () => {
  const drawn = drawLarge(fc.string({ maxLength: 500 }).filter((text) => text.length < 20));
  expect(drawn.every((text) => text!.length < 20)).toBe(true);
});

test("a run's large values stop once they have used up their elements", () => {
  expect(drawLarge(fc.string({ maxLength: 500 }), 1).filter((text) => text !== undefined)).toHaveLength(1);
});
