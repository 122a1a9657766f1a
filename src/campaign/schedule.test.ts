import fc from "fast-check";
import { blocksOf, shareOf } from "./schedule";

test("shards make exactly the blocks of one machine, each once, and know their share", () => {
  const rangesOf = (runs: number, shard?: object) =>
    Array.from(blocksOf({ runs, shard } as any), ({ from, to }) => [from, to] as const);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 3000 }), fc.integer({ min: 1, max: 12 }), (runs, count) => {
      const shards = Array.from({ length: count }, (_, at) => ({ index: at + 1, count }));
      expect(shards.flatMap((shard) => rangesOf(runs, shard)).sort((a, b) => a[0] - b[0])).toEqual(rangesOf(runs));
      for (const shard of [undefined, ...shards])
        expect(shareOf(runs, shard)).toBe(rangesOf(runs, shard).reduce((sum, [from, to]) => sum + to - from, 0));
      expect(shareOf(runs)).toBe(runs);
    }),
    { seed: 1 },
  );
});
